/* What a driver says of itself and of its database. */
#ifndef ROUX_ODBC_DRIVER_H
#define ROUX_ODBC_DRIVER_H

#include "connectors/odbc/session.h"

/* It lives as long as the session. */
const char *roux_odbc_info(RouxOdbc *self, SQLUSMALLINT which);
/* Fills the session's dialect, capabilities and guarantees. */
bool roux_odbc_ask_driver(RouxOdbc *self, RouxError **err);

#endif
