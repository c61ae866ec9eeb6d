/* Sending batches to a table, many rows to a call. */
#ifndef ROUX_ODBC_INSERT_H
#define ROUX_ODBC_INSERT_H

#include "connectors/odbc/session.h"

typedef struct RouxOdbcInserter RouxOdbcInserter;

/* The arguments must outlive it. */
RouxOdbcInserter *roux_odbc_inserter_new(RouxOdbc *odbc, const char *table_sql,
                                         const RouxSchema *schema);
/* After a failure some of the rows may be there, so the caller rolls back. */
bool roux_odbc_insert(RouxOdbcInserter *self, const RouxBatch *batch, RouxError **err);
void roux_odbc_inserter_free(RouxOdbcInserter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxOdbcInserter, roux_odbc_inserter_free)

#endif
