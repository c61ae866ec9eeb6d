#ifndef ROUX_ODBC_PUBLISH_H
#define ROUX_ODBC_PUBLISH_H

#include "connectors/odbc/session.h"

bool roux_odbc_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows, size_t n,
                       RouxError **err);
bool roux_odbc_amend(RouxConn *conn, const RouxPlace *place, RouxError **err);
bool roux_odbc_drop(RouxConn *conn, const RouxPlace *place, bool is_view, RouxError **err);

#endif
