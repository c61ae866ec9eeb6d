/* The rows of a statement that has run, fetched in blocks and handed out one by one. */
#ifndef ROUX_ODBC_CURSOR_H
#define ROUX_ODBC_CURSOR_H

#include "base/table_json.h"
#include "connectors/odbc/session.h"

/* How one column is fetched. */
typedef struct {
    RouxKind kind;    /* a boolean, an integer, a double, a blob, or text in UTF-8 */
    size_t max_bytes; /* of a blob or a text; 0: unknown */
} RouxOdbcFetch;

typedef struct RouxOdbcCursor RouxOdbcCursor;

RouxOdbcCursor *roux_odbc_cursor_take(RouxOdbc *odbc, SQLHSTMT statement,
                                      const RouxOdbcFetch *columns, size_t n_columns);
/* `*row` has a value for each column, and is valid until the next call. */
RouxRead roux_odbc_cursor_next(RouxOdbcCursor *self, const RouxValue **row, RouxError **err);
void roux_odbc_cursor_free(RouxOdbcCursor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxOdbcCursor, roux_odbc_cursor_free)

/* A small result, as a JSON list of rows, each a list of texts and nulls. These pass a NULL
 * statement through. */
json_t *roux_odbc_collect_take(RouxOdbc *odbc, SQLHSTMT statement, RouxError **err);
json_t *roux_odbc_fetch_take(RouxOdbc *odbc, char *sql, RouxError **err);

#endif
