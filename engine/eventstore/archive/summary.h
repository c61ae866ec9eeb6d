/* The warehouse groups the archived rows so finely that a plan cannot tell those of a group apart,
 * other than by the counts, sums and extremes of some numbers. Each group then becomes a few
 * weighted events, its stand-ins, which have those same counts, sums and extremes. So what an
 * aggregate or a function means stays with the query engine. */
#ifndef ROUX_EVENTSTORE_ARCHIVE_SUMMARY_H
#define ROUX_EVENTSTORE_ARCHIVE_SUMMARY_H

#include "eventstore/archive/fetched.h"
#include "eventstore/archive/where.h"
#include "eventstore/query/plan.h"

/* In a stand-in: the stored rows that it stands for besides itself, for each unit of its weight. */
#define ROUX_UNSEEN_FIELD "\x01roux: unseen rows"

typedef struct RouxSummary RouxSummary;

/* NULL if the plan needs the rows themselves. `*obstacle` then names the reason, if it groups. */
RouxSummary *roux_summary_new(const RouxArchiveSql *sql, const RouxEventPlan *plan,
                              const char **obstacle);
void roux_summary_free(RouxSummary *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxSummary, roux_summary_free)

char *roux_summary_query(const RouxSummary *self);
/* Adds the stand-ins for one row of that query. */
bool roux_summary_expand(RouxSummary *self, const RouxBatch *batch, size_t row,
                         RouxFetched *fetched, RouxError **err);

#endif
