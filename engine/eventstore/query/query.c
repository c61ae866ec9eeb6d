#include "eventstore/query/query.h"

#include <string.h>

#include "base/processors.h"
#include "base/text.h"
#include "eventstore/query/leaf.h"
#include "eventstore/query/partial.h"

enum {
    BATCH_VALUES = 1 << 14,   /* that are given out at a time */
    HELD_VALUES = 1 << 17,    /* by a leaf whose rows stream */
    MAX_BLOCKS_PER_TURN = 16, /* for such a leaf */
};

struct RouxEventQuery {
    const RouxEventTable *table;
    const RouxEventPlan *plan;
    RouxMonitor *monitor;
    RouxBudget budget;
    RouxLeaf *leaves;
    size_t n_leaves;
    size_t *blocks; /* those that the filter's times do not rule out */
    size_t n_blocks;
    RouxScanStats remote; /* of the states that it has absorbed, and those that it missed */

    /* Rows that stream come in turns, in which each leaf has the next few blocks. */
    size_t n_blocks_given, blocks_per_turn;
    size_t leaf; /* whose rows are being given out */
    size_t next_row;
    int64_t n_to_skip, n_to_give;
    RouxDatum *batch;
};

double roux_scan_coverage(const RouxScanStats *stats)
{
    return stats->rows_lost ? 1 - (double)stats->rows_lost / (double)stats->rows_in_table : 1;
}

RouxEventQuery *roux_event_query_new(const RouxEventTable *table, const RouxEventPlan *plan,
                                     RouxMonitor *monitor)
{
    RouxEventQuery *query = g_new(RouxEventQuery, 1);
    *query = (RouxEventQuery){table,
                              plan,
                              monitor,
                              .blocks_per_turn = 1,
                              .n_to_skip = plan->offset,
                              .n_to_give = plan->limit < 0 ? INT64_MAX : plan->limit};
    return query;
}

void roux_event_query_free(RouxEventQuery *query)
{
    if (!query)
        return;
    for (size_t i = 0; i < query->n_leaves; i++)
        roux_leaf_clear(&query->leaves[i]);
    g_free(query->leaves);
    g_free(query->blocks);
    g_free(query->batch);
    g_free(query);
}

RouxScanStats roux_event_query_stats(const RouxEventQuery *query)
{
    const RouxEventTable *table = query->table;
    /* How much a damaged record held may itself be lost. */
    int64_t n_lost = MAX(table->n_lost_rows, table->damage && table->damage[0]);
    RouxScanStats all = query->remote;
    all.rows_lost += n_lost;
    all.rows_in_table += n_lost + table->n_rows;
    for (size_t i = 0; i < query->n_leaves; i++) {
        const RouxScanStats *part = &query->leaves[i].scan->stats;
        all.rows_scanned += part->rows_scanned;
        all.rows_matched += part->rows_matched;
        all.blocks_scanned += part->blocks_scanned;
        all.blocks_skipped += part->blocks_skipped;
        all.rows_lost += part->rows_lost;
        all.is_sampled |= part->is_sampled;
    }
    return all;
}

static bool streams(const RouxEventPlan *plan)
{
    return !plan->n_keys && !plan->n_aggregates && !plan->n_sort_keys;
}

static bool run_leaves(RouxEventQuery *query, RouxLeaf *leaves, size_t n, RouxError **err)
{
    bool ran = roux_leaves_run(leaves, n, err);
    for (size_t i = 0; i < n; i++) {
        GPtrArray *damage = leaves[i].scan->damage;
        for (size_t j = 0; j < damage->len; j++)
            roux_monitor_notice(query->monitor, "%s", (const char *)damage->pdata[j]);
        g_ptr_array_set_size(damage, 0);
    }
    return ran;
}

static void set_up_leaves(RouxEventQuery *query)
{
    const RouxEventTable *table = query->table;
    const RouxEventPlan *plan = query->plan;
    size_t most = roux_processor_count();
    query->leaves = g_new(RouxLeaf, most);
    query->blocks = g_new(size_t, table->n_blocks + 1);
    roux_leaf_init(query->leaves, table, plan, &query->budget, query->monitor);
    /* The newest first, if it is the greatest values that are wanted: they are often times. */
    bool backwards = query->leaves->listing && plan->n_sort_keys && plan->sort_keys->descending;
    for (size_t i = 0; i < table->n_blocks; i++) {
        size_t block = backwards ? table->n_blocks - 1 - i : i;
        if (!roux_scan_skips(query->leaves->scan, block))
            query->blocks[query->n_blocks++] = block;
    }
    for (query->n_leaves = 1; query->n_leaves < MIN(most, query->n_blocks); query->n_leaves++)
        roux_leaf_init(&query->leaves[query->n_leaves], table, plan, &query->budget,
                       query->monitor);
    for (const char *const *damage = table->damage; damage && *damage; damage++)
        roux_monitor_notice(query->monitor, "%s", *damage);
}

/* Each block goes to the leaf with the fewest rows so far. The shares do not depend on timing, so
 * neither does the order in which doubles are added. */
static void share_out(RouxEventQuery *query)
{
    size_t n = query->n_leaves, *shared = g_new(size_t, query->n_blocks + 1), n_shared = 0;
    g_autofree size_t *loads = g_new0(size_t, n), *owners = g_new(size_t, query->n_blocks + 1);
    for (size_t i = 0; i < query->n_blocks; i++) {
        owners[i] = 0;
        for (size_t leaf = 1; leaf < n; leaf++)
            owners[i] = loads[leaf] < loads[owners[i]] ? leaf : owners[i];
        loads[owners[i]] += query->table->blocks[query->blocks[i]].n_rows;
    }
    for (size_t leaf = 0; leaf < n; leaf++) {
        size_t first = n_shared;
        for (size_t i = 0; i < query->n_blocks; i++)
            if (owners[i] == leaf)
                shared[n_shared++] = query->blocks[i];
        roux_leaf_give(&query->leaves[leaf], shared + first, n_shared - first);
    }
    g_free(query->blocks);
    query->blocks = shared;
}

/* Leaves all that is found with the first leaf. */
static bool scan_and_merge(RouxEventQuery *query, RouxError **err)
{
    RouxLeaf *root = query->leaves;
    share_out(query);
    if (!run_leaves(query, query->leaves, query->n_leaves, err))
        return false;
    for (RouxLeaf *leaf = root + 1; leaf < root + query->n_leaves; leaf++) {
        if (!(root->grouping ? roux_grouping_merge(root->grouping, leaf->grouping, err)
                             : roux_sorter_adopt(&root->rows, &leaf->rows, err)))
            return false;
        g_clear_pointer(&leaf->grouping, roux_grouping_free);
        roux_sorter_clear(&leaf->rows);
    }
    return true;
}

/* Leaves all of the result, in order, with the first leaf. */
static bool gather(RouxEventQuery *query, RouxError **err)
{
    RouxLeaf *root = query->leaves;
    return scan_and_merge(query, err) &&
           (!root->grouping || roux_grouping_finish(root->grouping, &root->rows, err)) &&
           roux_sorter_sort(&root->rows, err);
}

/* The first turns are short, as a LIMIT may soon be met. */
static bool start_turn(RouxEventQuery *query, RouxError **err)
{
    size_t most_rows = MAX(HELD_VALUES / MAX(query->plan->n_outputs, 1), 1);
    for (RouxLeaf *leaf = query->leaves; leaf < query->leaves + query->n_leaves; leaf++) {
        size_t n = MIN(query->blocks_per_turn, query->n_blocks - query->n_blocks_given);
        roux_leaf_give(leaf, query->blocks + query->n_blocks_given, n);
        leaf->most_rows = MIN(most_rows, leaf->rows.n_wanted);
        query->n_blocks_given += n;
    }
    query->blocks_per_turn = MIN(2 * query->blocks_per_turn, MAX_BLOCKS_PER_TURN);
    query->leaf = 0;
    return run_leaves(query, query->leaves, query->n_leaves, err);
}

/* Finds more rows, once those of the current leaf have been given out. */
static RouxRead stream_on(RouxEventQuery *query, RouxError **err)
{
    RouxLeaf *leaf = &query->leaves[query->leaf];
    roux_sorter_clear(&leaf->rows);
    query->next_row = 0;
    if (!leaf->is_done)
        return run_leaves(query, leaf, 1, err) ? ROUX_READ_BATCH : ROUX_READ_FAILED;
    if (query->leaf + 1 < query->n_leaves) {
        query->leaf++;
        return ROUX_READ_BATCH;
    }
    if (query->n_blocks_given == query->n_blocks)
        return ROUX_READ_END;
    return start_turn(query, err) ? ROUX_READ_BATCH : ROUX_READ_FAILED;
}

static void give_rows(RouxEventQuery *query, const RouxSorter *held, RouxEventRows *rows)
{
    size_t width = query->plan->n_outputs, most = MAX(BATCH_VALUES / MAX(width, 1), 1);
    size_t n = MIN(MIN(held->n - query->next_row, most), (size_t)query->n_to_give);
    query->batch = g_renew(RouxDatum, query->batch, n * width + 1);
    for (size_t i = 0; width && i < n; i++)
        memcpy(query->batch + i * width, roux_sorter_outputs(held, query->next_row + i),
               width * sizeof(RouxDatum));
    query->next_row += n;
    query->n_to_give -= (int64_t)n;
    *rows = (RouxEventRows){n, query->batch};
}

RouxRead roux_event_query_next(RouxEventQuery *query, RouxEventRows *rows, RouxError **err)
{
    if (!query->leaves && query->n_to_give) {
        set_up_leaves(query);
        const RouxRemoteRows *remote = query->table->remote;
        if (remote && !remote->gather(remote, query->plan, query, query->monitor, err))
            return ROUX_READ_FAILED;
        if (!(streams(query->plan) ? start_turn(query, err) : gather(query, err)))
            return ROUX_READ_FAILED;
    }
    while (query->n_to_give) {
        const RouxSorter *held = &query->leaves[query->leaf].rows;
        size_t n_skipped = MIN((size_t)query->n_to_skip, held->n - query->next_row);
        query->n_to_skip -= (int64_t)n_skipped;
        query->next_row += n_skipped;
        if (query->next_row < held->n) {
            give_rows(query, held, rows);
            return ROUX_READ_BATCH;
        }
        RouxRead read = streams(query->plan) ? stream_on(query, err) : ROUX_READ_END;
        if (read != ROUX_READ_BATCH)
            return read;
    }
    return ROUX_READ_END;
}

/* Partial states */

bool roux_event_query_absorb(RouxEventQuery *query, const char *bytes, size_t length,
                             RouxError **err)
{
    if (!query->leaves)
        set_up_leaves(query);
    RouxWire in = {bytes, length, NULL};
    roux_wire_expect(&in, roux_wire_get(&in, UINT64_MAX) == ROUX_WIRE_VERSION);
    RouxScanStats *all = &query->remote;
    int64_t *const counts[] = {&all->rows_scanned,   &all->rows_matched, &all->blocks_scanned,
                               &all->blocks_skipped, &all->rows_lost,    &all->rows_in_table};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        *counts[i] += (int64_t)roux_wire_get(&in, ROUX_WIRE_MAX_COUNT);
    all->is_sampled |= roux_wire_get(&in, true);
    roux_wire_expect(&in, all->rows_lost <= all->rows_in_table);
    if (query->leaves->grouping)
        roux_grouping_absorb(query->leaves->grouping, &in);
    else
        roux_sorter_absorb(&query->leaves->rows, &in);
    return roux_wire_finish(&in, err);
}

void roux_event_query_miss(RouxEventQuery *query, int64_t n_rows)
{
    query->remote.rows_lost += n_rows;
    query->remote.rows_in_table += n_rows;
}

static bool refuse_rows(RouxError **err)
{
    g_autofree char *most = roux_count_text(ROUX_MAX_PARTIAL_VALUES);
    roux_error_set(err, ROUX_ERROR_LIMIT,
                   "the query is past the limit of %s raw values from a leaf or an aggregator",
                   most);
    return roux_error_hint(err, "Filter or aggregate the events, or add a LIMIT.");
}

bool roux_event_query_save(RouxEventQuery *query, GString *out, RouxError **err)
{
    if (!query->leaves)
        set_up_leaves(query);
    RouxLeaf *root = query->leaves;
    size_t n_wanted = root->rows.n_wanted;
    size_t most = ROUX_MAX_PARTIAL_VALUES / MAX(root->rows.n_keys + root->rows.n_outputs, 1);
    /* A thread stops once it has enough rows, or too many. */
    for (size_t i = 0; root->listing && i < query->n_leaves; i++)
        query->leaves[i].most_rows = n_wanted > most        ? most + 1
                                     : streams(query->plan) ? n_wanted
                                                            : SIZE_MAX;
    if (!scan_and_merge(query, err))
        return false;
    if (root->listing && n_wanted > most && (root->rows.n > most || root->rows.is_full))
        return refuse_rows(err);
    if (!roux_sorter_sort(&root->rows, err))
        return false;
    RouxScanStats all = roux_event_query_stats(query);
    const int64_t numbers[] = {ROUX_WIRE_VERSION,  all.rows_scanned,   all.rows_matched,
                               all.blocks_scanned, all.blocks_skipped, all.rows_lost,
                               all.rows_in_table,  all.is_sampled};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        roux_wire_put(out, (uint64_t)numbers[i]);
    if (root->grouping)
        roux_grouping_save(root->grouping, out);
    else
        roux_sorter_save(&root->rows, out);
    return true;
}
