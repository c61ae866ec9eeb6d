/* samples() counts stored rows, and a stand-in is one row for many. */
#ifndef ROUX_EVENTSTORE_ARCHIVE_SAMPLES_H
#define ROUX_EVENTSTORE_ARCHIVE_SAMPLES_H

#include "eventstore/query/plan.h"

/* The same plan, in which each samples() gains the rows that stand-ins leave unseen. It borrows
 * from `plan`, and `memory` is as for roux_expr_new. */
const RouxEventPlan *roux_plan_count_unseen(GPtrArray *memory, const RouxEventPlan *plan);

#endif
