#ifndef ROUX_ODBC_CONNECT_H
#define ROUX_ODBC_CONNECT_H

#include "connectors/odbc/session.h"

const RouxDialect *roux_odbc_guess_dialect(const char *url);
bool roux_odbc_lacks_logins(const char *url);
RouxConn *roux_odbc_open(const RouxConnSettings *settings, bool create, RouxMonitor *monitor,
                         RouxError **err);
void roux_odbc_close(RouxConn *conn);

#endif
