/* One thread's share of a query that groups or aggregates. */
#ifndef ROUX_EVENTSTORE_QUERY_GROUPING_H
#define ROUX_EVENTSTORE_QUERY_GROUPING_H

#include "eventstore/query/scan.h"
#include "eventstore/query/sorter.h"

typedef struct RouxGrouping RouxGrouping;

/* It becomes the scan's owner. */
RouxGrouping *roux_grouping_new(const RouxEventPlan *plan, RouxScan *scan, RouxBudget *budget);
void roux_grouping_free(RouxGrouping *self);

/* Takes in the scan's pass. */
bool roux_grouping_add(RouxGrouping *self, RouxError **err);
bool roux_grouping_merge(RouxGrouping *self, const RouxGrouping *theirs, RouxError **err);
void roux_grouping_save(const RouxGrouping *self, GString *out);
/* Merges one that was saved. */
void roux_grouping_absorb(RouxGrouping *self, RouxWire *in);
/* Sets up `rows`, which lasts no longer than this, with a row for each group that HAVING lets by.
 */
bool roux_grouping_finish(RouxGrouping *self, RouxSorter *rows, RouxError **err);

#endif
