#include "eventstore/query/leaf.h"

#include "base/plain_locale.h"
#include "base/processors.h"

void roux_leaf_init(RouxLeaf *leaf, const RouxEventTable *table, const RouxEventPlan *plan,
                    RouxBudget *budget, RouxMonitor *monitor)
{
    size_t n_wanted = plan->limit < 0 ? SIZE_MAX : (size_t)plan->limit + (size_t)plan->offset;
    *leaf = (RouxLeaf){roux_scan_new(table, plan->filter, monitor),
                       .rows = {.n_outputs = plan->n_outputs, n_wanted, budget},
                       .most_rows = SIZE_MAX, .is_done = true};
    if (plan->n_keys || plan->n_aggregates)
        leaf->grouping = roux_grouping_new(plan, leaf->scan, budget);
    else
        leaf->listing = roux_event_listing_new(plan, leaf->scan, &leaf->rows);
}

void roux_leaf_clear(RouxLeaf *leaf)
{
    roux_sorter_clear(&leaf->rows);
    g_clear_pointer(&leaf->grouping, roux_grouping_free);
    g_clear_pointer(&leaf->listing, roux_event_listing_free);
    g_clear_pointer(&leaf->scan, roux_scan_free);
    g_clear_pointer(&leaf->error, roux_error_free);
}

void roux_leaf_give(RouxLeaf *leaf, const size_t *blocks, size_t n)
{
    leaf->scan->blocks = blocks;
    leaf->scan->n_blocks = n;
    leaf->is_done = n == 0;
}

static void *work(void *data)
{
    ROUX_USE_PLAIN_LOCALE();
    RouxLeaf *leaf = data;
    while (!leaf->is_done && leaf->rows.n < leaf->most_rows && !*leaf->has_failed) {
        RouxRead read = roux_scan_next(leaf->scan, &leaf->error);
        leaf->is_done = read == ROUX_READ_END;
        if (read == ROUX_READ_BATCH && leaf->grouping)
            roux_grouping_add(leaf->grouping, &leaf->error);
        else if (read == ROUX_READ_BATCH)
            roux_event_listing_add(leaf->listing, &leaf->error);
        if (leaf->error)
            *leaf->has_failed = true;
    }
    return NULL;
}

bool roux_leaves_run(RouxLeaf *leaves, size_t n, RouxError **err)
{
    atomic_bool has_failed = false;
    bool has_thread[ROUX_MAX_PROCESSORS] = {0};
    for (size_t i = 0; i < n; i++) {
        leaves[i].has_failed = &has_failed;
        has_thread[i] = i > 0 && !leaves[i].is_done &&
                        pthread_create(&leaves[i].thread, NULL, work, &leaves[i]) == 0;
    }
    for (size_t i = 0; i < n; i++)
        if (!has_thread[i])
            work(&leaves[i]);
    for (size_t i = 0; i < n; i++) {
        if (has_thread[i])
            pthread_join(leaves[i].thread, NULL);
        leaves[i].has_failed = NULL;
    }
    for (size_t i = 0; i < n; i++)
        if (leaves[i].error)
            return roux_error_take(err, g_steal_pointer(&leaves[i].error));
    return true;
}
