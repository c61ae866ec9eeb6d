/* From SQL as a user writes it, with dataset names and parameters, to a statement on a
 * connection; and from the database's errors back to the user's text. */
#ifndef ROUX_BUILD_STATEMENT_H
#define ROUX_BUILD_STATEMENT_H

#include "build/session.h"

typedef struct {
    const RouxConnection *connection;
    RouxConn *conn; /* NULL if it is only for show */
    const char *text;
    char *narrowed; /* a query around the text, to be run in its place; may be NULL */
    bool is_query;
    bool is_guarded;         /* so no hint may suggest a name that its role cannot read */
    const RouxDataset *file; /* the first file that it reads; may be NULL */
    const RouxUdf *udf;      /* the first that it calls; may be NULL */

    char *user_sql, *user_file;
    long user_line;
    RouxRewrite *rewrite;
    GPtrArray *other_tables; /* the bare names in it that are not datasets */
    const RouxFlow *flow;
} RouxBound;

static inline const char *roux_bound_sql(const RouxBound *bound)
{
    return bound->narrowed ? bound->narrowed : bound->text;
}

typedef enum {
    ROUX_BIND_WATCHED,   /* the tables that it reads count towards freshness */
    ROUX_BIND_UNWATCHED, /* a side effect */
    ROUX_BIND_FOR_SHOW,  /* touches no database */
} RouxBinding;

/* The statements (RouxStatement) of a query's text. */
GPtrArray *roux_session_scan(RouxSession *session, const RouxQuery *query, RouxError **err);
/* Fails unless there is just one. */
const RouxStatement *roux_only_statement(const GPtrArray *statements, const RouxQuery *query,
                                         RouxError **err);
/* Binds one of them, and loads the files that it names. A NULL statement means the only one. */
RouxBound *roux_session_bind(RouxSession *session, const RouxQuery *query,
                             const RouxStatement *statement, RouxBinding binding, RouxError **err);
void roux_bound_free(RouxBound *bound);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxBound, roux_bound_free)

/* Fails if the udf cannot be called like that, on the statement's connection. */
bool roux_bound_check_call(const RouxBound *bound, const RouxCallRef *call, const RouxUdf *udf,
                           RouxError **err);

/* The name of the temporary table into which binding loads a file. */
char *roux_file_table(const RouxDialect *dialect, const RouxDataset *file);

/* Moves an error in the bound text to the user's own SQL, file and line. Returns false. */
bool roux_bound_blame(const RouxBound *bound, RouxError **err);
/* The columns of a query, which reads no row to find them. */
RouxSchema *roux_bound_columns(const RouxBound *bound, RouxError **err);
/* Runs it. Passes NULL through. The reader may be unsettled. */
RouxReader *roux_session_run_take(RouxSession *session, RouxBound *bound, RouxError **err);
/* Binds and runs a statement that a person has typed. `statement` must not be NULL. */
RouxReader *roux_session_ask(RouxSession *session, const RouxQuery *query,
                             const RouxStatement *statement, RouxError **err);

#endif
