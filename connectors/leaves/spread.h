/* leaves/ is the client of an event store whose tables are spread over leaf processes.
 *
 *   message  what passes to and from a leaf, whose own side is in engine/server/leaf/
 *   calls    sending several such messages at once
 *   spread   a table, from what each leaf says of its part
 *   holders  which folders had such parts, so that a lost one is missed
 *   scatter  a query, through aggregators
 *   send     a batch of events, to one leaf */
#ifndef ROUX_CONNECTORS_LEAVES_SPREAD_H
#define ROUX_CONNECTORS_LEAVES_SPREAD_H

#include "connection/fleet.h"
#include "eventstore/store/summary.h"

/* It has the fields of all the leaves and no blocks, and its queries go to the leaves that answer
 * now. `dir` keeps what each said last, for when it does not. */
RouxEventTable *roux_spread_table_open(const RouxFleet *fleet, const char *dir, const char *name,
                                       RouxMonitor *monitor, RouxError **err);
/* The share of its rows that were within reach when it was opened. */
double roux_spread_table_coverage(const RouxEventTable *table);
/* In order. A leaf that does not answer is named in a notice. */
char **roux_spread_tables_list(const RouxFleet *fleet, RouxMonitor *monitor);
/* Fails unless every leaf answers. */
RouxTableSummary *roux_spread_table_summarise(const RouxFleet *fleet, const RouxEventTable *table,
                                              RouxMonitor *monitor, RouxError **err);

#endif
