/* Tables that only one connection sees. Each is a query that takes the place of its name. */
#ifndef ROUX_TRINO_TEMPORARY_H
#define ROUX_TRINO_TEMPORARY_H

#include "connectors/trino/conn.h"

typedef struct {
    RouxTrino *trino;
    char *query;     /* holds a few rows itself, or reads the next */
    char *table_sql; /* a scratch table; may be NULL */
} RouxTrinoTemporary;

bool roux_trino_load_temporary(RouxConn *conn, const char *name, RouxReader *rows, RouxError **err);
/* Also drops its table. */
void roux_trino_temporary_free(void *temporary);

#endif
