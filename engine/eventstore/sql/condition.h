/* A condition on the events of one table, as it would follow WHERE. */
#ifndef ROUX_EVENTSTORE_SQL_CONDITION_H
#define ROUX_EVENTSTORE_SQL_CONDITION_H

#include "eventstore/query/expr.h"
#include "eventstore/store/table.h"

typedef struct RouxEventCondition RouxEventCondition;

/* `table` gives the spelling of fields, and need not outlive the call; a name that it lacks gets a
 * notice, or is refused if it seems a typo. It may be NULL, as may `udfs`. An error carries the
 * text and the position. */
RouxEventCondition *roux_event_condition_parse(const char *text, const RouxEventTable *table,
                                               const RouxUdf *const *udfs, int64_t now_us,
                                               RouxMonitor *monitor, RouxError **err);
void roux_event_condition_free(RouxEventCondition *condition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxEventCondition, roux_event_condition_free)

/* It lasts as long as the condition. */
const RouxExpr *roux_event_condition_expr(const RouxEventCondition *condition);

#endif
