/* The PostgreSQL connector, for postgresql:// and postgres:// URLs.
 *
 * session.h talks to the server without ever blocking, and connect.h opens a session. query.h
 * reads rows and copy.h writes them. A build goes through lock.h, stage.h and publish.h, which
 * learns from target.h what it is about to replace, and replaces it through refill.h or swap.h. */
#ifndef ROUX_POSTGRES_H
#define ROUX_POSTGRES_H

#include "roux/connector.h"

/* The advisory lock for the key $1. The ODBC connector takes the same one. */
#define ROUX_PG_LOCK_KEY "(('x' || $1)::bit(64)::bigint)"

extern const RouxConnector roux_postgres_connector;
extern const RouxDialect roux_postgres_dialect;

#endif
