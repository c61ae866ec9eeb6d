/* The memory of one query, which its threads share. What draws on it fails past ROUX_QUERY_MAX_MB.
 */
#ifndef ROUX_EVENTSTORE_QUERY_BUDGET_H
#define ROUX_EVENTSTORE_QUERY_BUDGET_H

#include <stdatomic.h>

#include "eventstore/datum.h"

typedef struct {
    atomic_size_t n_bytes;
} RouxBudget;

/* An array that grows with zeros. Zeroed, it is empty. */
typedef struct {
    void *items;
    size_t n_bytes;
} RouxLane;

void *roux_lane_grow(RouxLane *lane, size_t n_bytes, RouxBudget *budget, RouxError **err);
/* Gives its items, of which there are then at least `n`; NULL on failure. */
static inline void *roux_lane_fit(RouxLane *lane, size_t n, size_t size, RouxBudget *budget,
                                  RouxError **err)
{
    return lane->items && n * size <= lane->n_bytes ? lane->items
                                                    : roux_lane_grow(lane, n * size, budget, err);
}
void roux_lane_clear(RouxLane *lane, RouxBudget *budget);

/* An item, which is zero past the lane's end. */
#define ROUX_LANE_AT(lane, type, index)                                                            \
    ((index) < (lane).n_bytes / sizeof(type) ? ((const type *)(lane).items)[index] : (type){0})

/* Copies of texts. Zeroed, it is empty. */
typedef struct {
    GStringChunk *chunks;
    size_t n_bytes, n_paid;
} RouxTexts;

/* Points the datum at a copy of its bytes, if it has any. */
bool roux_texts_keep(RouxTexts *texts, RouxDatum *datum, RouxBudget *budget, RouxError **err);
void roux_texts_clear(RouxTexts *texts, RouxBudget *budget);

#endif
