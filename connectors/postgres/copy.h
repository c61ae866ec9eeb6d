/* Filling tables by COPY. Tables are named in SQL, and a transaction must be open. Frozen rows
 * are visible to every snapshot, however old. */
#ifndef ROUX_POSTGRES_COPY_H
#define ROUX_POSTGRES_COPY_H

#include "connectors/postgres/session.h"

/* Makes the table, and fills it with frozen rows. */
bool roux_pg_load(RouxPg *pg, const char *table, RouxReader *rows, int64_t *n_rows,
                  RouxError **err);
/* Freezes a table's rows, by taking them out and putting them back. */
bool roux_pg_freeze(RouxPg *pg, const char *table, RouxError **err);

#endif
