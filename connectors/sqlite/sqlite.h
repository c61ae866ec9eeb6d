/* The SQLite connector, for `sqlite:PATH`.
 *
 * The lock is a write transaction, and that transaction is the stage: a table is replaced under
 * its final name, which other connections cannot see until the commit that publishes it. */
#ifndef ROUX_CONNECTORS_SQLITE_H
#define ROUX_CONNECTORS_SQLITE_H

#include "roux/connector.h"

extern const RouxConnector roux_sqlite_connector;
extern const RouxDialect roux_sqlite_dialect;

#endif
