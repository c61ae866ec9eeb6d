/* Making room: dropping old events, and thinning them. */
#ifndef ROUX_EVENTSTORE_STORE_RETENTION_H
#define ROUX_EVENTSTORE_STORE_RETENTION_H

#include "eventstore/store/writer.h"

/* Sets `spared[row]`, which comes zeroed, for the rows of a block that thinning must keep as they
 * are. */
typedef bool (*RouxSparer)(void *data, const RouxEventTable *table, size_t block, uint8_t *spared,
                           RouxError **err);

/* Is shown the rows of a block that are about to go by age or for size. Thinning shows none. */
typedef bool (*RouxTaker)(void *data, const RouxEventTable *table, size_t block,
                          const uint8_t *leaving, RouxError **err);

/* A zero turns that part off. */
typedef struct {
    int64_t now_us;
    int64_t retain_us; /* older events are dropped */
    int64_t max_bytes; /* the oldest are dropped until the table fits */
    /* Of older events, one in `thin_rate` is kept, with its sample_rate multiplied by that. No
     * event is thinned twice by one setting. */
    int64_t thin_after_us, thin_rate;
    size_t max_thinned_blocks; /* in one call */
    RouxSparer spare;          /* may be NULL */
    void *data;
    RouxTaker take; /* may be NULL */
    void *taker;
} RouxRetention;

typedef struct {
    int64_t n_expired, n_evicted, n_thinned; /* rows removed by age, for size, and by thinning */
    bool is_archived;   /* those that went by age or for size were handed to `take` */
    bool is_changed;    /* as it may be though no row went, by their weights */
    bool is_unfinished; /* it stopped at `max_thinned_blocks`, and has not yet looked at size */
} RouxRetained;

/* Stages the changes, which also cover the rows that are staged. */
bool roux_retention_apply(RouxEventWriter *writer, const RouxRetention *retention,
                          RouxRetained *outcome, RouxError **err);

#endif
