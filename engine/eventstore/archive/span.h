/* Answering a plan from an event table and its archive as one. What the plan needs of the archive
 * is fetched into blocks, which the query engine reads together with the live ones. */
#ifndef ROUX_EVENTSTORE_ARCHIVE_SPAN_H
#define ROUX_EVENTSTORE_ARCHIVE_SPAN_H

#include "eventstore/archive/archive.h"
#include "eventstore/query/plan.h"

/* Whether a filter, which may be NULL, leaves in some of the archived times. */
bool roux_archive_is_reached(const RouxEventTable *table, const RouxExpr *filter);

/* What to run in place of a plan and its table. It borrows from the plan. */
typedef struct {
    RouxEventTable *table;
    const RouxEventPlan *plan;
    GPtrArray *memory;
} RouxArchiveSpan;

/* Whether the answer may depend on archived events. It may scan the live ones to tell. */
bool roux_archive_is_needed(const RouxEventTable *table, const RouxEventPlan *plan,
                            RouxMonitor *monitor);
/* For a plan that needs the archive. `lender` may be NULL, which is an error. */
RouxArchiveSpan *roux_archive_span_new(const RouxEventTable *table, const RouxEventPlan *plan,
                                       const RouxLender *lender, RouxMonitor *monitor,
                                       RouxError **err);
void roux_archive_span_free(RouxArchiveSpan *span);

#endif
