/* The partial state of one aggregate, for each of a thread's groups. States can be merged.
 *
 *   accumulator.c  what the kinds share: counting rows, and reading numbers
 *   totals.c       counts, sums, averages and their margins
 *   extremes.c     min and max
 *   bags.c         percentiles, histograms and exact distinct counts
 *   distinct.c     approximate distinct counts */
#ifndef ROUX_EVENTSTORE_QUERY_ACCUMULATOR_H
#define ROUX_EVENTSTORE_QUERY_ACCUMULATOR_H

#include "eventstore/query/budget.h"
#include "eventstore/query/plan.h"
#include "eventstore/query/step.h"
#include "eventstore/query/wire.h"

/* The rows of one pass. */
typedef struct {
    const RouxPass *pass;
    size_t n_groups;
    const uint32_t *groups;
    const double *weights;        /* NULL: each is 1 */
    const int64_t *whole_weights; /* the same, if they are whole; otherwise NULL */
} RouxFeed;

/* How many rows each group has, and what they weigh. Zeroed, it is empty. */
typedef struct {
    RouxLane counts; /* int64_t */
    RouxLane excess; /* double: the weight above the count */
} RouxTally;

/* Counts every row or, given `valid`, those for which it is 0. */
bool roux_tally_add(RouxTally *tally, const RouxFeed *feed, const uint8_t *valid,
                    RouxBudget *budget, RouxError **err);
void roux_tally_clear(RouxTally *tally, RouxBudget *budget);
void roux_tally_save(const RouxTally *tally, size_t n_groups, GString *out);
void roux_tally_load(RouxTally *tally, size_t n_groups, RouxWire *in, RouxBudget *budget);

/* Another thread's groups, and the number that each has among this one's. */
typedef struct {
    size_t n_theirs, n_groups;
    const uint32_t *numbers;
    RouxBudget *budget;
} RouxMerge;

bool roux_tally_merge(RouxTally *tally, const RouxTally *theirs, const RouxMerge *merge,
                      RouxError **err);
/* Adds one lane of doubles to another. */
bool roux_merge_doubles(RouxLane *lane, const RouxLane *theirs, const RouxMerge *merge,
                        RouxError **err);

typedef struct RouxAccumulator RouxAccumulator;

typedef struct {
    size_t size;
    void (*bind)(RouxAccumulator *, RouxBinder *, RouxQueryStep *argument);
    bool (*add)(RouxAccumulator *, const RouxFeed *, RouxError **);
    bool (*merge)(RouxAccumulator *, const RouxAccumulator *theirs, const RouxMerge *,
                  RouxError **);
    /* Optional: called once, before the first result. */
    bool (*finish)(RouxAccumulator *, size_t n_groups, RouxError **);
    /* May be a fault. Its bytes last at least as long as the scalars' results. */
    RouxDatum (*result)(const RouxAccumulator *, size_t group, RouxScalars *);
    void (*clear)(RouxAccumulator *);
    void (*save)(const RouxAccumulator *, size_t n_groups, GString *out);
    /* Into a new one, which borrows from the input and is then only fit to be merged from. */
    void (*load)(RouxAccumulator *, size_t n_groups, RouxWire *in);
} RouxAccumulatorType;

/* Each kind embeds this first, and starts zeroed. */
struct RouxAccumulator {
    const RouxAccumulatorType *type;
    const RouxAggregate *aggregate;
    RouxBudget *budget;
    const RouxTally *rows; /* all of each group's; only totals may use it */
    int64_t n_passed_over; /* values that were no numbers */
};

extern const RouxAccumulatorType roux_totals, roux_extremes, roux_bags, roux_distinct_sketches;

RouxAccumulator *roux_accumulator_new(const RouxAggregate *aggregate, const RouxTally *rows,
                                      RouxBudget *budget);
void roux_accumulator_free(RouxAccumulator *self);
void roux_accumulator_bind(RouxAccumulator *self, RouxBinder *binder);

/* A step's values as integers and as doubles, of which a row has at most one. */
typedef struct {
    RouxQueryStep *step;
    const int64_t *words;                             /* NULL if there are none */
    const double *reals;                              /* the same */
    const uint8_t *words_valid, *reals_valid, *valid; /* NULL: every row; the last is for either */
    bool are_small; /* within 2^51 of zero, so no sum of a chunk overflows */
    struct RouxUnpacked *unpacked;
} RouxNumbers;

RouxNumbers roux_numbers_bind(RouxBinder *binder, RouxQueryStep *step);
/* Fails on a fault. */
bool roux_numbers_run(RouxNumbers *numbers, const RouxPass *pass, int64_t *n_passed_over,
                      RouxError **err);
/* All of them, of which there must be some; in `room` if they have to be converted. */
const double *roux_numbers_as_doubles(const RouxNumbers *numbers, size_t n, double *room);

/* An integer if it is whole, as a count of sampled rows nearly always is. */
RouxDatum roux_weight_to_datum(double weight);

#endif
