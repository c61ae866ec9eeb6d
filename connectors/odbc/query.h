#ifndef ROUX_ODBC_QUERY_H
#define ROUX_ODBC_QUERY_H

#include "connectors/odbc/session.h"

RouxReader *roux_odbc_query(RouxConn *conn, const char *sql, RouxError **err);
/* The one statement of `sql`, without the comments and the semicolon around it. */
char *roux_odbc_only_statement(const RouxOdbc *self, const char *sql, bool *is_query,
                               RouxError **err);

#endif
