/* One statement on its way through Trino's protocol: a POST, then a GET for each page. */
#ifndef ROUX_TRINO_STATEMENT_H
#define ROUX_TRINO_STATEMENT_H

#include "connectors/trino/conn.h"
#include "connectors/trino/page.h"

typedef enum {
    ROUX_TRINO_OWN,         /* Roux's; a second run is harmless, or is found out */
    ROUX_TRINO_USERS_QUERY, /* holds the user's SELECT, so an error shows the SQL */
    ROUX_TRINO_USERS_OTHER, /* the same, and it may write, so it must never be sent twice */
} RouxTrinoAuthor;

typedef struct {
    RouxTrino *trino;
    char *shown_sql; /* may be NULL */
    char *next_url;  /* NULL once the last page has come */
    GString *answer;
    RouxTrinoPage page; /* the latest */
    json_t *columns;    /* [{"name": …, "type": …}]; NULL until they are known */
    bool is_update;     /* its rows only count those that it wrote */
    int64_t n_written;
} RouxTrinoStatement;

/* Returns once its columns are known, or it has ended. An update has always ended. */
RouxTrinoStatement *roux_trino_start(RouxTrino *trino, const char *sql, RouxTrinoAuthor author,
                                     RouxError **err);
/* Gets the next page, of which there must be one. */
bool roux_trino_advance(RouxTrinoStatement *self, RouxError **err);
bool roux_trino_finish(RouxTrinoStatement *self, RouxError **err);
/* Cancels it, unless it has ended. */
void roux_trino_statement_free(RouxTrinoStatement *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxTrinoStatement, roux_trino_statement_free)

/* These run Roux's own statements to their end. */
bool roux_trino_run(RouxTrino *trino, const char *sql, RouxError **err);
/* A few rows, as a list of lists. */
json_t *roux_trino_fetch(RouxTrino *trino, const char *sql, RouxError **err);
/* The one integer that the query gives; -1 on failure. */
int64_t roux_trino_count(RouxTrino *trino, const char *sql, RouxError **err);
/* Runs even after a cancel, but not for long. */
bool roux_trino_clean_up(RouxTrino *trino, const char *sql, RouxError **err);
/* Ends the transaction that the user has left open, if any. */
void roux_trino_roll_back(RouxTrino *trino);

/* A text in a fetched row; "" for NULL. */
static inline const char *roux_trino_cell(const json_t *row, size_t column)
{
    const char *text = json_string_value(json_array_get(row, column));
    return text ? text : "";
}

#endif
