/* samples() counts stored rows, and a stand-in is one row for many. */
#ifndef ROUX_EVENTSTORE_ARCHIVE_SAMPLES_H
#define ROUX_EVENTSTORE_ARCHIVE_SAMPLES_H

#include "eventstore/sql/tree.h"

/* The same plan, in which each samples() gains the rows that stand-ins leave unseen. */
const RouxEventPlan *roux_plan_count_unseen(RouxTree *tree, const RouxEventPlan *plan);

#endif
