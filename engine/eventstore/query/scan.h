/* One thread's walk through some of a table's blocks, giving the rows that pass a filter. */
#ifndef ROUX_EVENTSTORE_QUERY_SCAN_H
#define ROUX_EVENTSTORE_QUERY_SCAN_H

#include "eventstore/query/query.h"
#include "eventstore/query/step.h"

typedef struct {
    const RouxEventTable *table;
    RouxMonitor *monitor;
    GPtrArray *conditions; /* RouxExpr: all must hold */
    /* Gives one more for the next block, or NULL. May be NULL itself. */
    const RouxExpr *(*find_bound)(void *data);
    /* Binds the owner's steps, once a row of the block has passed. May be NULL. */
    void (*bind)(void *data, RouxBinder *binder);
    void *data;

    const size_t *blocks; /* the owner sets these to the blocks that are still to come */
    size_t n_blocks;

    size_t block; /* that `pass` is in */
    RouxPass pass;
    RouxQueryStep *weights;       /* doubles; NULL if every row of the block weighs 1 */
    RouxQueryStep *whole_weights; /* may be NULL even so */
    RouxScanStats stats;
    GPtrArray *damage; /* a sentence for each block that was left out */

    RouxScalars scalars;
    RouxBinder *binder;
    const RouxExpr *bound;
    GArray *tests;
    size_t n_rows, next_row;
    bool is_bound;
    uint16_t rows[ROUX_CHUNK_ROWS + 1], among[ROUX_CHUNK_ROWS + 1];
} RouxScan;

/* `filter` may be NULL. */
RouxScan *roux_scan_new(const RouxEventTable *table, const RouxExpr *filter, RouxMonitor *monitor);
void roux_scan_free(RouxScan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxScan, roux_scan_free)

/* Whether the filter rules a block out by its times alone. */
bool roux_scan_skips(RouxScan *scan, size_t block);
/* Moves `pass` on. After the end, it can be given more blocks. */
RouxRead roux_scan_next(RouxScan *scan, RouxError **err);
/* A row's place in its block. */
static inline size_t roux_pass_row(const RouxPass *pass, size_t index)
{
    return pass->chunk * ROUX_CHUNK_ROWS + (pass->rows ? pass->rows[index] : index);
}

#endif
