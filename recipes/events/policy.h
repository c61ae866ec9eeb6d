/* Applying the options retain, max_size and thin. */
#ifndef ROUX_RECIPES_EVENTS_POLICY_H
#define ROUX_RECIPES_EVENTS_POLICY_H

#include "flow/retention.h"

/* Why it should be applied again; NULL if there is no need. `memo` may be NULL. */
const char *roux_event_policy_due(const RouxEventPolicy *policy, const RouxEventTable *table,
                                  const json_t *memo, int64_t now_us);
bool roux_event_policy_stage(const RouxEventPolicy *policy, RouxEventWriter *writer, int64_t now_us,
                             RouxMonitor *monitor, RouxRetained *outcome, RouxError **err);
/* Gives a notice for each kind of row that was dropped. */
void roux_event_policy_tell(const RouxRetained *outcome, RouxMonitor *monitor);
/* Both of those, and notes in the memo how far thinning has come. */
bool roux_event_policy_apply(const RouxEventPolicy *policy, RouxEventWriter *writer, json_t *memo,
                             int64_t now_us, RouxMonitor *monitor, RouxError **err);

#endif
