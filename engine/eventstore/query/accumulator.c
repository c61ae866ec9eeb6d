#include "eventstore/query/accumulator.h"

#include <math.h>

#include "eventstore/query/binder.h"

RouxAccumulator *roux_accumulator_new(const RouxAggregate *aggregate, const RouxTally *rows,
                                      RouxBudget *budget)
{
    static const RouxAccumulatorType *const types[] = {
        [ROUX_AGGREGATE_COUNT] = &roux_totals,
        [ROUX_AGGREGATE_SUM] = &roux_totals,
        [ROUX_AGGREGATE_AVG] = &roux_totals,
        [ROUX_AGGREGATE_PERCENTILE] = &roux_bags,
        [ROUX_AGGREGATE_HISTOGRAM] = &roux_bags,
        [ROUX_AGGREGATE_MARGIN_OF_COUNT] = &roux_totals,
        [ROUX_AGGREGATE_MARGIN_OF_SUM] = &roux_totals,
        [ROUX_AGGREGATE_SAMPLES] = &roux_totals,
        [ROUX_AGGREGATE_MIN] = &roux_extremes,
        [ROUX_AGGREGATE_MAX] = &roux_extremes,
        [ROUX_AGGREGATE_COUNT_DISTINCT] = &roux_bags,
        [ROUX_AGGREGATE_APPROX_COUNT_DISTINCT] = &roux_distinct_sketches,
    };
    RouxAccumulator *self = g_malloc0(types[aggregate->kind]->size);
    *self = (RouxAccumulator){types[aggregate->kind], aggregate, budget, rows, 0};
    return self;
}

void roux_accumulator_free(RouxAccumulator *self)
{
    if (!self)
        return;
    self->type->clear(self);
    g_free(self);
}

/* A FILTER makes the argument NULL where it does not hold. */
void roux_accumulator_bind(RouxAccumulator *self, RouxBinder *binder)
{
    static const RouxExpr one = {.op = ROUX_OP_CONSTANT, .value = {ROUX_DATUM_INTEGER, .i64 = 1}};
    static const RouxExpr null = {.op = ROUX_OP_CONSTANT};
    const RouxAggregate *aggregate = self->aggregate;
    const RouxExpr *argument = aggregate->argument ? aggregate->argument : &one;
    if (aggregate->filter) {
        RouxExpr *filtered = roux_binder_alloc(binder, 1, sizeof *filtered);
        *filtered =
            (RouxExpr){ROUX_OP_CASE, 3, .args = roux_binder_alloc(binder, 3, sizeof(void *))};
        filtered->args[0] = aggregate->filter;
        filtered->args[1] = argument;
        filtered->args[2] = &null;
        argument = filtered;
    }
    self->type->bind(self, binder, roux_step_bind(binder, argument));
}

RouxDatum roux_weight_to_datum(double weight)
{
    double whole = round(weight);
    return fabs(weight - whole) < 1e-6 && fabs(whole) < 0x1p63
               ? roux_datum_i64(ROUX_DATUM_INTEGER, (int64_t)whole)
               : roux_datum_f64(weight);
}

/* Tallies */

bool roux_tally_add(RouxTally *tally, const RouxFeed *feed, const uint8_t *valid,
                    RouxBudget *budget, RouxError **err)
{
    int64_t *counts = roux_lane_fit(&tally->counts, feed->n_groups, sizeof *counts, budget, err);
    if (!counts)
        return false;
    size_t n = feed->pass->n;
    roux_kernel_count(n, feed->groups, feed->n_groups, valid, counts);
    if (!feed->weights)
        return true;
    double *excess = roux_lane_fit(&tally->excess, feed->n_groups, sizeof *excess, budget, err);
    for (size_t i = 0; excess && i < n; i++)
        excess[feed->groups[i]] += valid && valid[i] ? 0 : feed->weights[i] - 1;
    return excess != NULL;
}

bool roux_merge_doubles(RouxLane *lane, const RouxLane *theirs, const RouxMerge *merge,
                        RouxError **err)
{
    if (!theirs->items)
        return true;
    double *sums = roux_lane_fit(lane, merge->n_groups, sizeof *sums, merge->budget, err);
    for (size_t i = 0; sums && i < merge->n_theirs; i++)
        sums[merge->numbers[i]] += ROUX_LANE_AT(*theirs, double, i);
    return sums != NULL;
}

bool roux_tally_merge(RouxTally *tally, const RouxTally *theirs, const RouxMerge *merge,
                      RouxError **err)
{
    if (!theirs->counts.items)
        return true;
    int64_t *counts =
        roux_lane_fit(&tally->counts, merge->n_groups, sizeof *counts, merge->budget, err);
    for (size_t i = 0; counts && i < merge->n_theirs; i++)
        counts[merge->numbers[i]] += ROUX_LANE_AT(theirs->counts, int64_t, i);
    return counts && roux_merge_doubles(&tally->excess, &theirs->excess, merge, err);
}

void roux_tally_clear(RouxTally *tally, RouxBudget *budget)
{
    roux_lane_clear(&tally->counts, budget);
    roux_lane_clear(&tally->excess, budget);
}

void roux_tally_save(const RouxTally *tally, size_t n_groups, GString *out)
{
    roux_wire_put_lane(out, &tally->counts, n_groups, sizeof(int64_t));
    roux_wire_put_lane(out, &tally->excess, n_groups, sizeof(double));
}

void roux_tally_load(RouxTally *tally, size_t n_groups, RouxWire *in, RouxBudget *budget)
{
    size_t n = roux_wire_get_lane(in, &tally->counts, n_groups, sizeof(int64_t), budget);
    for (size_t i = 0; i < n; i++)
        roux_wire_expect(in, ROUX_LANE_AT(tally->counts, uint64_t, i) <= ROUX_WIRE_MAX_COUNT);
    n = roux_wire_get_lane(in, &tally->excess, n_groups, sizeof(double), budget);
    for (size_t i = 0; i < n; i++)
        roux_wire_expect(in, ROUX_LANE_AT(tally->excess, double, i) >= 0);
}

/* Numbers */

struct RouxUnpacked {
    int64_t words[ROUX_CHUNK_ROWS];
    double reals[ROUX_CHUNK_ROWS];
    uint8_t words_valid[ROUX_CHUNK_ROWS], reals_valid[ROUX_CHUNK_ROWS], valid[ROUX_CHUNK_ROWS];
};

RouxNumbers roux_numbers_bind(RouxBinder *binder, RouxQueryStep *step)
{
    const int64_t small = INT64_C(1) << 51;
    RouxQueryStep *whole = roux_step_as_integers(binder, step);
    if (whole && whole->kind <= ROUX_DATUM_INTEGER)
        return (RouxNumbers){whole, .are_small = whole->min > -small && whole->max < small};
    RouxQueryStep *real = roux_step_as_doubles(binder, step);
    if (real && !real->is_rounded)
        return (RouxNumbers){.step = real};
    return (RouxNumbers){roux_step_as_data(binder, step),
                         .unpacked = roux_binder_alloc(binder, 1, sizeof(struct RouxUnpacked))};
}

static bool unpack(RouxNumbers *numbers, size_t n, int64_t *n_passed_over, RouxError **err)
{
    struct RouxUnpacked *to = numbers->unpacked;
    *numbers = (RouxNumbers){numbers->step, .words_valid = to->words_valid, to->reals_valid,
                             to->valid, .unpacked = to};
    for (size_t i = 0; i < n; i++) {
        RouxDatum value = numbers->step->data[i], number = roux_scalar_number(value);
        if (number.kind == ROUX_DATUM_FAULT)
            return roux_scalar_raise(number, err);
        *n_passed_over += value.kind && !number.kind;
        to->words_valid[i] = number.kind == ROUX_DATUM_INTEGER;
        to->reals_valid[i] = number.kind == ROUX_DATUM_DOUBLE;
        to->valid[i] = number.kind != ROUX_DATUM_NULL;
        to->words[i] = number.i64;
        to->reals[i] = number.f64;
        numbers->words = to->words_valid[i] ? to->words : numbers->words;
        numbers->reals = to->reals_valid[i] ? to->reals : numbers->reals;
    }
    return true;
}

bool roux_numbers_run(RouxNumbers *numbers, const RouxPass *pass, int64_t *n_passed_over,
                      RouxError **err)
{
    RouxQueryStep *step = numbers->step;
    roux_step_run(step, pass);
    if (numbers->unpacked)
        return unpack(numbers, pass->n, n_passed_over, err);
    numbers->words = step->form == ROUX_FORM_INTEGERS ? step->words : NULL;
    numbers->reals = step->form == ROUX_FORM_DOUBLES ? step->reals : NULL;
    numbers->valid = numbers->words_valid = numbers->reals_valid = step->valid;
    return true;
}

const double *roux_numbers_as_doubles(const RouxNumbers *numbers, size_t n, double *room)
{
    if (numbers->reals && !numbers->words)
        return numbers->reals;
    roux_kernel_to_doubles(n, numbers->words, numbers->are_small, 1, room);
    for (size_t i = 0; numbers->reals && i < n; i++)
        room[i] = numbers->reals_valid[i] ? numbers->reals[i] : room[i];
    return room;
}
