#include <math.h>
#include <string.h>

#include "eventstore/query/accumulator.h"
#include "eventstore/query/binder.h"

#define Z_95 1.959964

typedef struct {
    RouxAccumulator base;
    RouxNumbers numbers;
    /* The rows without a value. Few have none, so this costs less than a count of its own. */
    RouxTally missing;
    RouxLane wholes;   /* __int128: exact */
    RouxLane reals;    /* double */
    RouxLane is_real;  /* uint8_t: the sum is a double */
    RouxLane variance; /* double */
} Totals;

static bool only_counts(const RouxAccumulator *base)
{
    RouxAggregateKind kind = base->aggregate->kind;
    return kind == ROUX_AGGREGATE_COUNT || kind == ROUX_AGGREGATE_SAMPLES ||
           kind == ROUX_AGGREGATE_MARGIN_OF_COUNT;
}

/* 1 where it has a value, and elsewhere NULL. */
static RouxQueryStep *presence_of(RouxBinder *binder, RouxQueryStep *argument)
{
    static const RouxExpr is = {.op = ROUX_OP_IS, .n_args = 2};
    static const RouxExpr choice = {.op = ROUX_OP_CASE, .n_args = 3};
    RouxQueryStep **steps = roux_binder_alloc(binder, 5, sizeof(RouxQueryStep *));
    steps[0] = argument;
    steps[1] = steps[3] = roux_step_constant(binder, (RouxDatum){0});
    steps[2] = roux_step_apply(binder, &is, steps, is.n_args);
    steps[4] = roux_step_constant(binder, roux_datum_i64(ROUX_DATUM_INTEGER, 1));
    return roux_step_apply(binder, &choice, steps + 2, choice.n_args);
}

static void bind(RouxAccumulator *base, RouxBinder *binder, RouxQueryStep *argument)
{
    bool is_number = argument->words && argument->kind <= ROUX_DATUM_DOUBLE;
    ((Totals *)base)->numbers = roux_numbers_bind(
        binder, only_counts(base) && !is_number ? presence_of(binder, argument) : argument);
}

static void add_wholes(const RouxNumbers *numbers, const RouxFeed *feed, __int128 *sums)
{
    size_t n = feed->pass->n;
    const uint32_t *groups = feed->groups;
    const int64_t *words = numbers->words, *weights = feed->whole_weights;
    const uint8_t *valid = numbers->words_valid;
    if (!weights && numbers->are_small && feed->n_groups <= MIN(ROUX_FEW_GROUPS, n / 4)) {
        int64_t short_sums[ROUX_FEW_GROUPS];
        memset(short_sums, 0, feed->n_groups * sizeof *short_sums);
        roux_kernel_sum(n, groups, feed->n_groups, words, valid, short_sums);
        for (size_t group = 0; group < feed->n_groups; group++)
            sums[group] += short_sums[group];
    } else if (!weights && !valid) {
        for (size_t i = 0; i < n; i++)
            sums[groups[i]] += words[i];
    } else {
        for (size_t i = 0; i < n; i++)
            sums[groups[i]] +=
                (__int128)(!valid || valid[i] ? words[i] : 0) * (weights ? weights[i] : 1);
    }
}

/* `valid` says which rows to add; the integers too, if their weights are not whole. */
static bool add_reals(Totals *self, const RouxFeed *feed, const uint8_t *valid, RouxError **err)
{
    RouxBudget *budget = self->base.budget;
    double *sums = roux_lane_fit(&self->reals, feed->n_groups, sizeof *sums, budget, err);
    uint8_t *is_real = sums ? roux_lane_fit(&self->is_real, feed->n_groups, 1, budget, err) : NULL;
    if (!is_real)
        return false;
    const uint32_t *groups = feed->groups;
    size_t n = feed->pass->n;
    double room[ROUX_CHUNK_ROWS], weighted[ROUX_CHUNK_ROWS];
    const double *terms = roux_numbers_as_doubles(&self->numbers, n, room);
    if (feed->weights) {
        uint8_t unwanted[ROUX_CHUNK_ROWS] = {0};
        roux_kernel_doubles(ROUX_OP_MULTIPLY, n, terms, feed->weights, weighted, unwanted);
        terms = weighted;
    }
    for (size_t i = 0; i < n; i++) {
        bool counts = !valid || valid[i];
        sums[groups[i]] += counts ? terms[i] : 0;
        is_real[groups[i]] |= counts;
    }
    return true;
}

static bool add_sums(Totals *self, const RouxFeed *feed, RouxError **err)
{
    const RouxNumbers *numbers = &self->numbers;
    if (feed->weights && !feed->whole_weights)
        return add_reals(self, feed, numbers->valid, err);
    if (numbers->words) {
        __int128 *sums =
            roux_lane_fit(&self->wholes, feed->n_groups, sizeof *sums, self->base.budget, err);
        if (!sums)
            return false;
        add_wholes(numbers, feed, sums);
    }
    return !numbers->reals || add_reals(self, feed, numbers->reals_valid, err);
}

/* Horvitz and Thompson's estimate, for rows that were each kept with a chance of 1 in their weight.
 */
static bool add_variance(Totals *self, const RouxFeed *feed, RouxError **err)
{
    double *sums =
        roux_lane_fit(&self->variance, feed->n_groups, sizeof *sums, self->base.budget, err);
    double room[ROUX_CHUNK_ROWS];
    const double *values = only_counts(&self->base)
                               ? NULL
                               : roux_numbers_as_doubles(&self->numbers, feed->pass->n, room);
    for (size_t i = 0; sums && i < feed->pass->n; i++) {
        double value = values ? values[i] : 1, weight = feed->weights[i];
        if (!self->numbers.valid || self->numbers.valid[i])
            sums[feed->groups[i]] += weight * (weight - 1) * value * value;
    }
    return sums != NULL;
}

static bool add(RouxAccumulator *base, const RouxFeed *feed, RouxError **err)
{
    Totals *self = (Totals *)base;
    RouxAggregateKind kind = base->aggregate->kind;
    bool is_margin = kind == ROUX_AGGREGATE_MARGIN_OF_COUNT || kind == ROUX_AGGREGATE_MARGIN_OF_SUM;
    const RouxQueryStep *step = self->numbers.step;
    if (only_counts(base) && !is_margin && step->words && !step->valid)
        return true;
    if (!roux_numbers_run(&self->numbers, feed->pass, &base->n_passed_over, err))
        return false;
    const uint8_t *valid = self->numbers.valid;
    if (valid && !memchr(valid, 0, feed->pass->n) && !self->numbers.unpacked)
        valid = self->numbers.valid = self->numbers.words_valid = self->numbers.reals_valid = NULL;
    if (valid && !roux_tally_add(&self->missing, feed, valid, base->budget, err))
        return false;
    if (!self->numbers.words && !self->numbers.reals)
        return true;
    if (is_margin)
        return !feed->weights || add_variance(self, feed, err);
    return only_counts(base) || add_sums(self, feed, err);
}

static bool merge(RouxAccumulator *base, const RouxAccumulator *other, const RouxMerge *how,
                  RouxError **err)
{
    Totals *self = (Totals *)base;
    const Totals *theirs = (const Totals *)other;
    if (theirs->wholes.items) {
        __uint128_t *sums =
            roux_lane_fit(&self->wholes, how->n_groups, sizeof *sums, how->budget, err);
        if (!sums)
            return false;
        for (size_t i = 0; i < how->n_theirs; i++)
            sums[how->numbers[i]] += ROUX_LANE_AT(theirs->wholes, __uint128_t, i);
    }
    if (theirs->is_real.items) {
        uint8_t *is_real = roux_lane_fit(&self->is_real, how->n_groups, 1, how->budget, err);
        if (!is_real)
            return false;
        for (size_t i = 0; i < how->n_theirs; i++)
            is_real[how->numbers[i]] |= ROUX_LANE_AT(theirs->is_real, uint8_t, i);
    }
    return roux_tally_merge(&self->missing, &theirs->missing, how, err) &&
           roux_merge_doubles(&self->reals, &theirs->reals, how, err) &&
           roux_merge_doubles(&self->variance, &theirs->variance, how, err);
}

static RouxDatum sum_of(const Totals *self, size_t group, double weight, RouxScalars *scalars)
{
    __int128 whole = ROUX_LANE_AT(self->wholes, __int128, group);
    bool is_mean = self->base.aggregate->kind == ROUX_AGGREGATE_AVG;
    if (is_mean || ROUX_LANE_AT(self->is_real, uint8_t, group)) {
        double sum = (double)whole + ROUX_LANE_AT(self->reals, double, group);
        return isnan(sum) ? (RouxDatum){0} : roux_datum_f64(is_mean ? sum / weight : sum);
    }
    return whole == (int64_t)whole
               ? roux_datum_i64(ROUX_DATUM_INTEGER, (int64_t)whole)
               : roux_scalar_fault(scalars,
                                   "integer overflow in a sum; multiply its values by 1.0");
}

static RouxDatum result(const RouxAccumulator *base, size_t group, RouxScalars *scalars)
{
    const Totals *self = (const Totals *)base;
    int64_t n = ROUX_LANE_AT(base->rows->counts, int64_t, group) -
                ROUX_LANE_AT(self->missing.counts, int64_t, group);
    double excess = n ? ROUX_LANE_AT(base->rows->excess, double, group) -
                            ROUX_LANE_AT(self->missing.excess, double, group)
                      : 0;
    double variance = ROUX_LANE_AT(self->variance, double, group);
    switch (base->aggregate->kind) {
    case ROUX_AGGREGATE_SAMPLES:
    case ROUX_AGGREGATE_COUNT:
        return excess == 0 || base->aggregate->kind == ROUX_AGGREGATE_SAMPLES
                   ? roux_datum_i64(ROUX_DATUM_INTEGER, n)
                   : roux_weight_to_datum((double)n + excess);
    case ROUX_AGGREGATE_MARGIN_OF_COUNT:
    case ROUX_AGGREGATE_MARGIN_OF_SUM:
        return (n || only_counts(base)) && !isnan(variance) ? roux_datum_f64(Z_95 * sqrt(variance))
                                                            : (RouxDatum){0};
    default:
        return n ? sum_of(self, group, (double)n + excess, scalars) : (RouxDatum){0};
    }
}

static void clear(RouxAccumulator *base)
{
    Totals *self = (Totals *)base;
    roux_tally_clear(&self->missing, base->budget);
    roux_lane_clear(&self->wholes, base->budget);
    roux_lane_clear(&self->reals, base->budget);
    roux_lane_clear(&self->is_real, base->budget);
    roux_lane_clear(&self->variance, base->budget);
}

static void save(const RouxAccumulator *base, size_t n_groups, GString *out)
{
    const Totals *self = (const Totals *)base;
    roux_tally_save(&self->missing, n_groups, out);
    roux_wire_put_lane(out, &self->wholes, n_groups, sizeof(__int128));
    roux_wire_put_lane(out, &self->reals, n_groups, sizeof(double));
    roux_wire_put_lane(out, &self->is_real, n_groups, 1);
    roux_wire_put_lane(out, &self->variance, n_groups, sizeof(double));
}

static void load(RouxAccumulator *base, size_t n_groups, RouxWire *in)
{
    Totals *self = (Totals *)base;
    roux_tally_load(&self->missing, n_groups, in, base->budget);
    roux_wire_get_lane(in, &self->wholes, n_groups, sizeof(__int128), base->budget);
    roux_wire_get_lane(in, &self->reals, n_groups, sizeof(double), base->budget);
    roux_wire_get_lane(in, &self->is_real, n_groups, 1, base->budget);
    roux_wire_get_lane(in, &self->variance, n_groups, sizeof(double), base->budget);
    for (size_t i = 0; i < n_groups; i++)
        roux_wire_expect(in, !(ROUX_LANE_AT(self->variance, double, i) < 0) &&
                                 ROUX_LANE_AT(self->missing.counts, int64_t, i) <=
                                     ROUX_LANE_AT(base->rows->counts, int64_t, i));
}

const RouxAccumulatorType roux_totals = {sizeof(Totals), bind,  add,  merge, NULL,
                                         result,         clear, save, load};
