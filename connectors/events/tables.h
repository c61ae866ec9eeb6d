/* A connection's tables, whether they are in its folder or on its leaves. */
#ifndef ROUX_CONNECTORS_EVENTS_TABLES_H
#define ROUX_CONNECTORS_EVENTS_TABLES_H

#include "eventstore/store/table.h"
#include "roux/connector.h"

/* As roux_event_table_open. */
RouxEventTable *roux_events_open_table(const RouxConnSettings *settings, const char *name,
                                       RouxMonitor *monitor, RouxError **err);
/* As roux_event_store_list. */
char **roux_events_table_names(const RouxConnSettings *settings, RouxMonitor *monitor);

#endif
