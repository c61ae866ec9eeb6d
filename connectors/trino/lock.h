/* The outputs that a connection is writing. Builds on one machine take turns at each. Builds on
 * several do not, and need not: each fills its own stage, and the last swap wins. */
#ifndef ROUX_TRINO_LOCK_H
#define ROUX_TRINO_LOCK_H

#include "connectors/trino/catalog.h"

typedef struct {
    RouxTrinoKind kind; /* ROUX_TRINO_NOTHING: there is no stage */
    char *name;         /* also its mark, in the label and in the ledger */
    char *table_sql;
    char *label;
    char *view_query;
} RouxTrinoStaged;

typedef struct {
    char *schema, *name; /* in lower case */
    char *table_sql;
    bool was_seen;      /* since it was locked */
    RouxTrinoKind kind; /* of what stood there then */
    RouxTrinoStaged staged;
} RouxTrinoOutput;

bool roux_trino_lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err);
void roux_trino_unlock(RouxConn *conn);

/* In lower case; "" if neither the place nor the connection has one. */
char *roux_trino_schema_of(const RouxTrino *trino, const RouxPlace *place);
/* What to hand to roux_machine_lock_acquire for a table. */
char *roux_trino_lock_key(const RouxTrino *trino, const char *table_sql);
/* NULL unless the place is locked. */
RouxTrinoOutput *roux_trino_output(const RouxTrino *trino, const RouxPlace *place);
void roux_trino_output_free(void *data);
/* Drops the stage, if there is one, and zeroes it. */
void roux_trino_staged_discard(RouxTrino *trino, RouxTrinoStaged *staged);
bool roux_trino_check_no_transaction(const RouxTrino *trino, RouxError **err);

#endif
