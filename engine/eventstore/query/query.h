/* query/ runs a plan. Blocks are skipped by their least and greatest values, and the rest are
 * shared out among threads, whose partial results are merged.
 *
 *   plan.h      what is asked, in the expressions of expr.h; scalar.h says what those mean
 *   leaf.h      one thread's share: a scan.h that feeds a listing.h or a grouping.h
 *   zone.h      which blocks a scan can skip
 *   step.h      an expression made ready for one block, over the loops of kernels.h
 *   groups.h    a row's group; accumulator.h has the aggregates of each
 *   sorter.h    the rows of the result
 *   partial.h   the same across processes, in the bytes of wire.h
 *
 * A query is used by one thread at a time. */
#ifndef ROUX_EVENTSTORE_QUERY_QUERY_H
#define ROUX_EVENTSTORE_QUERY_QUERY_H

#include "eventstore/query/plan.h"
#include "eventstore/store/table.h"

enum {
    ROUX_MAX_GROUPS = 10000000,
    ROUX_QUERY_MAX_MB = 4096, /* for groups, distinct values and rows that wait to be sorted */
};

typedef struct {
    int64_t rows_scanned, rows_matched;
    int64_t blocks_scanned, blocks_skipped;
    int64_t rows_lost; /* that are damaged, and might have matched */
    int64_t rows_in_table;
    bool is_sampled; /* of raw rows: one that matched has a sample_rate other than 1 */
} RouxScanStats;

/* The share of the table's rows that an answer takes into account, from 0 to 1. */
double roux_scan_coverage(const RouxScanStats *stats);

typedef struct RouxEventQuery RouxEventQuery;

/* The table and the plan must outlive it. It does no work yet. */
RouxEventQuery *roux_event_query_new(const RouxEventTable *table, const RouxEventPlan *plan,
                                     RouxMonitor *monitor);
void roux_event_query_free(RouxEventQuery *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxEventQuery, roux_event_query_free)

typedef struct {
    size_t n_rows;
    const RouxDatum *data; /* row by row, one for each output; none is a fault */
} RouxEventRows;

/* The rows are valid until the next call. Each damaged block is named in a notice, and left out. */
RouxRead roux_event_query_next(RouxEventQuery *query, RouxEventRows *rows, RouxError **err);
/* So far. */
RouxScanStats roux_event_query_stats(const RouxEventQuery *query);

/* Sets `matches[row]` for the rows of one block where a condition holds. Fails on damage. */
bool roux_event_block_match(const RouxEventTable *table, size_t block, const RouxExpr *condition,
                            uint8_t *matches, RouxError **err);

#endif
