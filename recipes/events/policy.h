/* The options retain, max_size and thin. */
#ifndef ROUX_RECIPES_EVENTS_POLICY_H
#define ROUX_RECIPES_EVENTS_POLICY_H

#include "eventstore/archive/move.h"
#include "roux/recipe.h"

typedef struct {
    RouxRetention retention;   /* without a clock or a sparer */
    const char *keep;          /* the condition of the rows that are not thinned; may be NULL */
    RouxArchiveTarget archive; /* whoever applies the policy sets its lender */
} RouxEventPolicy;

bool roux_event_policy_read(const RouxRecipe *recipe, RouxEventPolicy *policy, RouxError **err);
/* Why it should be applied again; NULL if there is no need. */
const char *roux_event_policy_due(const RouxEventPolicy *policy, const RouxEventTable *table,
                                  const json_t *memo, int64_t now_us);
/* Stages the changes, says what they are, and notes in the memo how far thinning has come. */
bool roux_event_policy_apply(const RouxEventPolicy *policy, RouxEventWriter *writer, json_t *memo,
                             int64_t now_us, RouxMonitor *monitor, RouxError **err);

#endif
