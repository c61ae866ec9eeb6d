/* A driver's calls block, so a second thread watches the monitor and cancels them. */
#ifndef ROUX_ODBC_WATCHDOG_H
#define ROUX_ODBC_WATCHDOG_H

#include <sql.h>

#include "base/base.h"

typedef struct RouxWatchdog RouxWatchdog;

RouxWatchdog *roux_watchdog_new(void);
void roux_watchdog_free(RouxWatchdog *self);

/* From now on, cancels `statement` if the monitor says to stop. */
void roux_watchdog_arm(RouxWatchdog *self, SQLHSTMT statement, const RouxMonitor *monitor);
/* Once this returns, no cancel is under way. */
void roux_watchdog_disarm(RouxWatchdog *self);

#endif
