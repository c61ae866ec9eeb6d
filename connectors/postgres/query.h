/* The user's statements, and their rows as a stream. */
#ifndef ROUX_POSTGRES_QUERY_H
#define ROUX_POSTGRES_QUERY_H

#include "connectors/postgres/session.h"

RouxReader *roux_pg_query(RouxConn *conn, const char *sql, RouxError **err);

#endif
