/* common/ holds what several connectors need. This is how builds take turns at a table. */
#ifndef ROUX_COMMON_TURNS_H
#define ROUX_COMMON_TURNS_H

#include "base/monitor.h"

/* So many calls of roux_monitor_pause take about a second, after which the user is told why. */
enum { ROUX_TRIES_BEFORE_NOTICE = 25 };

/* 16 hex digits that stand for a table, as SQL names it, in the database's own locks. */
char *roux_table_lock_key(const char *table_sql);

/* roux_monitor_pause, with that notice. */
bool roux_pause_for_turn(RouxMonitor *monitor, int attempt, RouxError **err);

#endif
