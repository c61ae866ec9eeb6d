/* Making tables, and filling them with rows. */
#ifndef ROUX_ODBC_LOAD_H
#define ROUX_ODBC_LOAD_H

#include "connectors/odbc/session.h"

/* Fails, naming the column, on a type that the database lacks. */
bool roux_odbc_create_table(RouxOdbc *self, const char *table_sql, const RouxSchema *schema,
                            RouxError **err);
/* Into an empty table with the reader's columns. */
bool roux_odbc_load(RouxOdbc *self, const char *table_sql, RouxReader *rows, int64_t *n_rows,
                    RouxError **err);
bool roux_odbc_load_temporary(RouxConn *conn, const char *name, RouxReader *rows, RouxError **err);

#endif
