/* Applying a table's policy outside a build, in turns between which other writers have the table.
 */
#ifndef ROUX_RECIPES_EVENTS_RETAIN_H
#define ROUX_RECIPES_EVENTS_RETAIN_H

#include "flow/retention.h"

/* Adds what it drops to `*outcome`, also if it then fails. A table that is yet to be made is left
 * so. */
bool roux_events_retain(const RouxFlow *flow, const RouxDataset *dataset, int64_t now_us,
                        RouxMonitor *monitor, RouxRetained *outcome, RouxError **err);
/* The same for a table in a folder. */
bool roux_events_retain_here(const char *dir, const char *name, RouxEventPolicy policy,
                             int64_t now_us, RouxMonitor *monitor, RouxRetained *outcome,
                             RouxError **err);

#endif
