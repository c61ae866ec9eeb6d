/* Events in SQLite: their values, and the functions that the SQL of emit.h calls. */
#ifndef ROUX_EVENTSTORE_SQL_FUNCTIONS_H
#define ROUX_EVENTSTORE_SQL_FUNCTIONS_H

#include <sqlite3.h>

#include "base/monitor.h"
#include "eventstore/datum.h"

/* Notices go to whatever `*monitor` is at the time. */
void roux_event_functions_register(sqlite3 *db, RouxMonitor **monitor);
/* A boolean is 0 or 1, an interval seconds, and a time or a list text, for which it uses `scratch`.
 */
void roux_datum_give(sqlite3_context *context, RouxDatum datum, GString *scratch);

#endif
