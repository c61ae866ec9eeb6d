/* Whether this login may run a query, and whether another would get the same rows. */
#ifndef ROUX_POSTGRES_INSPECT_H
#define ROUX_POSTGRES_INSPECT_H

#include "base/base.h"
#include "roux/connector.h"

/* Any connection to PostgreSQL, within a transaction or savepoint that is then rolled back. */
typedef struct {
    RouxConn *conn;
    /* One statement's rows, each a JSON list of texts and nulls. */
    json_t *(*fetch)(RouxConn *, const char *sql, RouxError **);
} RouxPgAsker;

bool roux_pg_inspect_through(RouxPgAsker asker, const char *sql, unsigned extras,
                             RouxInspection *found, RouxError **err);

bool roux_pg_inspect_query(RouxConn *conn, const char *sql, unsigned extras, RouxInspection *found,
                           RouxError **err);

#endif
