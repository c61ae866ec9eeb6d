/* odbc/ reaches any database that has a unixODBC driver.
 *
 *   vendor.h     what differs between databases, as data; driver.c asks the driver for the rest
 *   connect.c    opening, from a connection string that keywords.c takes apart
 *   session.c    statements and transactions; watchdog.c cancels them, and failure.c reports
 *   query.c      rows out, through describe.c, cursor.c and decode.c; load.c, rows in
 *   stage.c      writing, between lock.c and publish.c, with catalog.c and ledger.c */
#ifndef ROUX_ODBC_ODBC_H
#define ROUX_ODBC_ODBC_H

#include "roux/connector.h"

#define ROUX_ODBC_PREFIX "odbc:"

extern const RouxConnector roux_odbc_connector;

#endif
