/* A leaf scans its share of a table's blocks, on a thread of its own, into a partial result. */
#ifndef ROUX_EVENTSTORE_QUERY_LEAF_H
#define ROUX_EVENTSTORE_QUERY_LEAF_H

#include <pthread.h>

#include "eventstore/query/grouping.h"
#include "eventstore/query/listing.h"

typedef struct {
    RouxScan *scan;
    RouxGrouping *grouping;    /* it has one of */
    RouxEventListing *listing; /* these two */
    RouxSorter rows;
    size_t most_rows; /* it pauses when it holds this many */
    bool is_done;     /* with the blocks that it has been given */
    RouxError *error;
    atomic_bool *has_failed; /* shared, so that one failure stops all */
    pthread_t thread;
} RouxLeaf;

void roux_leaf_init(RouxLeaf *leaf, const RouxEventTable *table, const RouxEventPlan *plan,
                    RouxBudget *budget, RouxMonitor *monitor);
void roux_leaf_clear(RouxLeaf *leaf);
void roux_leaf_give(RouxLeaf *leaf, const size_t *blocks, size_t n);
/* Runs them side by side, until each is done or pauses. */
bool roux_leaves_run(RouxLeaf *leaves, size_t n, RouxError **err);

#endif
