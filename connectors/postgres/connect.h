/* Opening a session whose results do not depend on the server's settings. */
#ifndef ROUX_POSTGRES_CONNECT_H
#define ROUX_POSTGRES_CONNECT_H

#include "connectors/postgres/session.h"

RouxConn *roux_pg_open(const RouxConnSettings *settings, bool create, RouxMonitor *monitor,
                       RouxError **err);
void roux_pg_close(RouxConn *conn);

#endif
