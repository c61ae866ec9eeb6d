/* Publishing stages in one transaction, each by the quickest way that loses nothing and shows no
 * reader an empty table. */
#ifndef ROUX_POSTGRES_PUBLISH_H
#define ROUX_POSTGRES_PUBLISH_H

#include "connectors/postgres/session.h"

bool roux_pg_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows, size_t n,
                     RouxError **err);

#endif
