#include "eventstore/query/accumulator.h"
#include "eventstore/query/binder.h"

#define SIGN (UINT64_C(1) << 63)

/* A number is held as a rank: an unsigned word that is greater the better it is, and never 0. */
typedef struct {
    RouxAccumulator base;
    RouxQueryStep *step;
    RouxLane ranks[ROUX_N_DATUM_KINDS]; /* uint64_t */
    RouxLane others;                    /* RouxDatum */
    RouxTexts texts;
} Extremes;

static uint64_t direction_of(const RouxAccumulator *base)
{
    return base->aggregate->kind == ROUX_AGGREGATE_MIN ? UINT64_MAX : 0;
}

static void bind(RouxAccumulator *base, RouxBinder *binder, RouxQueryStep *argument)
{
    RouxQueryStep *step = roux_step_as_integers(binder, argument);
    step = step ? step : roux_step_as_doubles(binder, argument);
    bool has_ranks = step && !step->is_rounded && step->min != INT64_MIN && step->max != INT64_MAX;
    ((Extremes *)base)->step = has_ranks ? step : roux_step_as_data(binder, argument);
}

static bool is_better(const RouxAccumulator *base, RouxDatum value, RouxDatum best)
{
    if (!value.kind || !best.kind)
        return value.kind != ROUX_DATUM_NULL;
    int order = roux_datum_compare(value, best);
    return direction_of(base) ? order < 0 : order > 0;
}

static bool offer(Extremes *self, RouxDatum *best, RouxDatum value, RouxError **err)
{
    if (value.kind == ROUX_DATUM_FAULT)
        return roux_scalar_raise(value, err);
    if (!is_better(&self->base, value, *best))
        return true;
    *best = value;
    return roux_texts_keep(&self->texts, best, self->base.budget, err);
}

static void add_ranks(const RouxQueryStep *step, const RouxFeed *feed, uint64_t flip,
                      uint64_t *best)
{
    size_t n = feed->pass->n;
    uint64_t ranks[ROUX_CHUNK_ROWS];
    roux_kernel_rank(n, step->words, step->kind == ROUX_DATUM_DOUBLE, flip, step->valid, ranks);
    roux_kernel_greatest(n, feed->groups, feed->n_groups, ranks, best);
}

static bool can_improve(const Extremes *self, const RouxFeed *feed)
{
    const RouxQueryStep *step = self->step;
    if (feed->n_groups > 1 || step->form != ROUX_FORM_INTEGERS)
        return true;
    uint64_t flip = direction_of(&self->base), limit = (uint64_t)(flip ? step->min : step->max);
    return (limit ^ SIGN ^ flip) > ROUX_LANE_AT(self->ranks[step->kind], uint64_t, 0);
}

static bool add(RouxAccumulator *base, const RouxFeed *feed, RouxError **err)
{
    Extremes *self = (Extremes *)base;
    const RouxQueryStep *step = self->step;
    if (!can_improve(self, feed))
        return true;
    roux_step_run(self->step, feed->pass);
    if (step->form != ROUX_FORM_DATA) {
        uint64_t *best = roux_lane_fit(&self->ranks[step->kind], feed->n_groups, sizeof *best,
                                       base->budget, err);
        if (best)
            add_ranks(step, feed, SIGN ^ direction_of(base), best);
        return best != NULL;
    }
    RouxDatum *best = roux_lane_fit(&self->others, feed->n_groups, sizeof *best, base->budget, err);
    for (size_t i = 0; best && i < feed->pass->n; i++)
        if (!offer(self, &best[feed->groups[i]], step->data[i], err))
            return false;
    return best != NULL;
}

static bool merge(RouxAccumulator *base, const RouxAccumulator *other, const RouxMerge *how,
                  RouxError **err)
{
    Extremes *self = (Extremes *)base;
    const Extremes *theirs = (const Extremes *)other;
    for (size_t kind = 0; kind < ROUX_N_DATUM_KINDS; kind++) {
        if (!theirs->ranks[kind].items)
            continue;
        uint64_t *best =
            roux_lane_fit(&self->ranks[kind], how->n_groups, sizeof *best, how->budget, err);
        if (!best)
            return false;
        size_t n = MIN(how->n_theirs, theirs->ranks[kind].n_bytes / sizeof *best);
        roux_kernel_greatest(n, how->numbers, how->n_groups, theirs->ranks[kind].items, best);
    }
    if (!theirs->others.items)
        return true;
    RouxDatum *best = roux_lane_fit(&self->others, how->n_groups, sizeof *best, how->budget, err);
    for (size_t i = 0; best && i < how->n_theirs; i++)
        if (!offer(self, &best[how->numbers[i]], ROUX_LANE_AT(theirs->others, RouxDatum, i), err))
            return false;
    return best != NULL;
}

static RouxDatum result(const RouxAccumulator *base, size_t group,
                        G_GNUC_UNUSED RouxScalars *scalars)
{
    const Extremes *self = (const Extremes *)base;
    RouxDatum best = ROUX_LANE_AT(self->others, RouxDatum, group);
    for (RouxDatumKind kind = ROUX_DATUM_BOOLEAN; kind <= ROUX_DATUM_INTERVAL; kind++) {
        uint64_t rank = ROUX_LANE_AT(self->ranks[kind], uint64_t, group);
        if (!rank)
            continue;
        int64_t word = (int64_t)(rank ^ SIGN ^ direction_of(base));
        RouxDatum value =
            roux_datum_i64(kind, kind == ROUX_DATUM_DOUBLE ? roux_order_bits(word) : word);
        best = is_better(base, value, best) ? value : best;
    }
    return best;
}

static void clear(RouxAccumulator *base)
{
    Extremes *self = (Extremes *)base;
    for (size_t kind = 0; kind < ROUX_N_DATUM_KINDS; kind++)
        roux_lane_clear(&self->ranks[kind], base->budget);
    roux_lane_clear(&self->others, base->budget);
    roux_texts_clear(&self->texts, base->budget);
}

static void save(const RouxAccumulator *base, size_t n_groups, GString *out)
{
    for (size_t group = 0; group < n_groups; group++)
        roux_wire_put_datum(out, result(base, group, NULL));
}

static void load(RouxAccumulator *base, size_t n_groups, RouxWire *in)
{
    roux_wire_get_data(in, &((Extremes *)base)->others, 0, n_groups, base->budget);
}

const RouxAccumulatorType roux_extremes = {sizeof(Extremes), bind,  add,  merge, NULL,
                                           result,           clear, save, load};
