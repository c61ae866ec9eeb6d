/* Rows that wait to be given out, perhaps in order. If only the first few are wanted, the rest are
 * dropped on the way. */
#ifndef ROUX_EVENTSTORE_QUERY_SORTER_H
#define ROUX_EVENTSTORE_QUERY_SORTER_H

#include "eventstore/query/budget.h"
#include "eventstore/query/plan.h"
#include "eventstore/query/wire.h"

/* A row is its keys, which no two rows share, and then its outputs. The first five members are set
 * by the owner, and the rest start zeroed. */
typedef struct {
    size_t n_keys;
    const RouxSortKey *keys; /* only their directions are used */
    size_t n_outputs;
    size_t n_wanted; /* SIZE_MAX: all */
    RouxBudget *budget;

    size_t n;
    RouxLane data;
    RouxTexts texts;
    bool is_full;   /* its first `n_wanted` rows are in order, so the last is the one to beat */
    RouxLane order; /* once it is sorted */
} RouxSorter;

/* The keys of the row to beat; NULL if any row is still wanted. */
const RouxDatum *roux_sorter_bar(const RouxSorter *self);
/* Whether a row with this first key can be dropped at once. */
bool roux_sorter_refuses(const RouxSorter *self, RouxDatum first_key);
/* Copies the row. Fails on a fault. */
bool roux_sorter_add(RouxSorter *self, const RouxDatum *row, RouxError **err);
bool roux_sorter_adopt(RouxSorter *self, const RouxSorter *other, RouxError **err);
/* Then nothing more is added. */
bool roux_sorter_sort(RouxSorter *self, RouxError **err);
const RouxDatum *roux_sorter_outputs(const RouxSorter *self, size_t index);
/* Those that are wanted, of one that is sorted. */
void roux_sorter_save(const RouxSorter *self, GString *out);
/* Adds the rows of one that was saved. */
void roux_sorter_absorb(RouxSorter *self, RouxWire *in);
/* It can then be used again. */
void roux_sorter_clear(RouxSorter *self);

#endif
