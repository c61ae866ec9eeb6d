/* Sending rows. Trino takes no parameters and no stream, and analyses each value of a VALUES list
 * as an expression. So rows travel as one JSON literal a statement, which the workers unpack. */
#ifndef ROUX_TRINO_LOAD_H
#define ROUX_TRINO_LOAD_H

#include "connectors/trino/conn.h"

typedef struct RouxTrinoLoad RouxTrinoLoad;

/* Borrows the reader. Fails, naming the column, on a type that Trino cannot hold. */
RouxTrinoLoad *roux_trino_load_new(RouxTrino *trino, RouxReader *rows, RouxError **err);
void roux_trino_load_free(RouxTrinoLoad *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxTrinoLoad, roux_trino_load_free)

/* A SELECT that gives all the rows, if there are few; otherwise NULL. */
const char *roux_trino_load_as_query(const RouxTrinoLoad *self);
/* Makes a table of the rows, and gives their number, or -1. `comment` may be NULL. */
int64_t roux_trino_load_into(RouxTrinoLoad *self, const char *table_sql, const char *comment,
                             RouxError **err);

/* Fails, naming the column, on a type that the connection's catalog cannot store. */
bool roux_trino_check_storable(const RouxTrino *trino, const RouxSchema *schema, RouxError **err);

#endif
