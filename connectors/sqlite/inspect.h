/* Which tables and columns a query uses. */
#ifndef ROUX_CONNECTORS_SQLITE_INSPECT_H
#define ROUX_CONNECTORS_SQLITE_INSPECT_H

#include "roux/connector.h"

/* It only asks questions in SQL, so it serves any connection to a SQLite database. */
bool roux_sqlite_inspect_query(RouxConn *conn, const char *sql, unsigned extras,
                               RouxInspection *found, RouxError **err);

#endif
