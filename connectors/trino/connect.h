/* Opening a connection, and closing it. */
#ifndef ROUX_TRINO_CONNECT_H
#define ROUX_TRINO_CONNECT_H

#include "roux/connector.h"

RouxConn *roux_trino_open(const RouxConnSettings *settings, bool create, RouxMonitor *monitor,
                          RouxError **err);
void roux_trino_close(RouxConn *conn);

#endif
