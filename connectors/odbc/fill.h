/* Making a table of a query's rows, which stay in the database unless only Roux can type them. */
#ifndef ROUX_ODBC_FILL_H
#define ROUX_ODBC_FILL_H

#include "connectors/odbc/session.h"

/* `types`, which may be NULL, are as in a RouxStageRequest. Gives the table's columns. After a
 * failure the table may be there. */
RouxSchema *roux_odbc_fill(RouxOdbc *self, const char *table_sql, const char *query,
                           const RouxSchema *types, int64_t *n_rows, RouxError **err);

#endif
