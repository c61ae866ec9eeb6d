/* Inspecting a query, on the databases whose own connectors can do so in plain SQL. */
#ifndef ROUX_ODBC_INSPECT_H
#define ROUX_ODBC_INSPECT_H

#include "connectors/odbc/session.h"

bool roux_odbc_inspect_query(RouxConn *conn, const char *sql, unsigned extras,
                             RouxInspection *found, RouxError **err);
bool roux_odbc_inspect_postgres(RouxConn *conn, const char *sql, unsigned extras,
                                RouxInspection *found, RouxError **err);

#endif
