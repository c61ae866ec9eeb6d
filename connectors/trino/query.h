/* Running a statement of the user's. */
#ifndef ROUX_TRINO_QUERY_H
#define ROUX_TRINO_QUERY_H

#include "roux/connector.h"

RouxReader *roux_trino_query(RouxConn *conn, const char *sql, RouxError **err);

#endif
