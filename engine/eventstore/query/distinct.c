/* HyperLogLog with 16,384 registers, whose standard error is 0.8%. The first groups hold all of
 * their registers; any others hold only those that are set, so that many small groups stay small.
 */
#include <math.h>

#include "eventstore/query/accumulator.h"
#include "eventstore/query/tokens.h"
#include "eventstore/query/word_map.h"

enum {
    INDEX_BITS = 14,
    N_REGISTERS = 1 << INDEX_BITS,
    RANK_BITS = 8,
    DENSE_GROUPS = 512,
};
#define SEED UINT64_C(0x5851F42D4C957F2D) /* any but 0, which the hash leaves as it is */

typedef struct {
    double harmonic; /* the sum of 2^-rank over the registers that are set */
    uint32_t n_set;
} Summary;

typedef struct {
    RouxAccumulator base;
    RouxLabels *labels; /* a register's index, and then a rank; 0 for NULL */
    RouxLane dense;     /* uint8_t: ranks, by group and index */
    RouxWordMap sparse; /* of group and index */
    RouxLane ranks;     /* uint8_t, by the number in `sparse` */
    RouxLane summaries;
} Sketches;

static inline uint32_t label_of(uint64_t hash)
{
    uint32_t rank = (uint32_t)__builtin_ctzll(hash | UINT64_C(1) << (64 - INDEX_BITS)) + 1;
    return (uint32_t)(hash >> (64 - INDEX_BITS)) << RANK_BITS | rank;
}

static bool label_values(G_GNUC_UNUSED void *data, const RouxDatum *values, size_t n,
                         uint32_t *labels, RouxError **err)
{
    for (size_t i = 0; i < n; i++) {
        if (values[i].kind == ROUX_DATUM_FAULT)
            return roux_scalar_raise(values[i], err);
        labels[i] = values[i].kind ? label_of(roux_token_hash(values[i], SEED)) : 0;
    }
    return true;
}

static void label_words(G_GNUC_UNUSED void *data, const RouxQueryStep *step, size_t n,
                        uint32_t *labels)
{
    const int64_t *words = step->words;
    for (size_t i = 0; i < n; i++)
        labels[i] = label_of(roux_word_hash((uint64_t)words[i] + SEED));
    for (size_t i = 0; step->valid && i < n; i++)
        labels[i] = step->valid[i] ? labels[i] : 0;
}

static void bind(RouxAccumulator *base, RouxBinder *binder, RouxQueryStep *argument)
{
    bool are_words = argument->form == ROUX_FORM_INTEGERS && argument->kind == ROUX_DATUM_INTEGER;
    ((Sketches *)base)->labels = roux_labels_bind(
        binder, argument, (RouxLabeller){label_values, are_words ? label_words : NULL, NULL});
}

/* For at most a chunk. */
static bool raise_registers(Sketches *self, size_t n_groups, size_t n, const uint32_t *groups,
                            const uint32_t *labels, RouxError **err)
{
    RouxBudget *budget = self->base.budget;
    uint8_t *dense =
        roux_lane_fit(&self->dense, MIN(n_groups, DENSE_GROUPS), N_REGISTERS, budget, err);
    if (!dense)
        return false;
    uint64_t words[ROUX_CHUNK_ROWS];
    uint8_t later[ROUX_CHUNK_ROWS];
    size_t n_later = 0;
    for (size_t i = 0; i < n; i++) {
        uint64_t place = (uint64_t)groups[i] << INDEX_BITS | labels[i] >> RANK_BITS;
        uint8_t rank = (uint8_t)labels[i];
        if (groups[i] < DENSE_GROUPS) {
            dense[place] = MAX(dense[place], rank);
        } else if (rank) {
            words[n_later] = place;
            later[n_later++] = rank;
        }
    }
    uint32_t numbers[ROUX_CHUNK_ROWS];
    if (!n_later ||
        !roux_word_map_number(&self->sparse, words, n_later, numbers, NULL, budget, err))
        return !n_later;
    uint8_t *ranks = roux_lane_fit(&self->ranks, self->sparse.n, 1, budget, err);
    for (size_t i = 0; ranks && i < n_later; i++)
        ranks[numbers[i]] = MAX(ranks[numbers[i]], later[i]);
    return ranks != NULL;
}

static bool add(RouxAccumulator *base, const RouxFeed *feed, RouxError **err)
{
    Sketches *self = (Sketches *)base;
    const uint32_t *labels = roux_labels_run(self->labels, feed->pass, err);
    return labels &&
           raise_registers(self, feed->n_groups, feed->pass->n, feed->groups, labels, err);
}

/* Walks the registers that are set. Zeroed, it is at the start. */
typedef struct {
    size_t next;
    uint64_t place;
    uint8_t rank;
} Walk;

static inline bool next_register(const Sketches *self, Walk *walk)
{
    const uint8_t *dense = self->dense.items;
    size_t n_dense = self->dense.n_bytes;
    while (walk->next < n_dense && !dense[walk->next])
        walk->next++;
    size_t at = walk->next++;
    if (at >= n_dense + self->sparse.n)
        return false;
    walk->place = at < n_dense ? at : ((const uint64_t *)self->sparse.words.items)[at - n_dense];
    walk->rank = at < n_dense ? dense[at] : ((const uint8_t *)self->ranks.items)[at - n_dense];
    return true;
}

static bool merge(RouxAccumulator *base, const RouxAccumulator *theirs, const RouxMerge *how,
                  RouxError **err)
{
    uint32_t groups[ROUX_CHUNK_ROWS], labels[ROUX_CHUNK_ROWS];
    Walk walk = {0};
    for (size_t n = ROUX_CHUNK_ROWS; n == ROUX_CHUNK_ROWS;) {
        for (n = 0; n < ROUX_CHUNK_ROWS && next_register((const Sketches *)theirs, &walk); n++) {
            groups[n] = how->numbers[walk.place >> INDEX_BITS];
            labels[n] = (uint32_t)(walk.place % N_REGISTERS) << RANK_BITS | walk.rank;
        }
        if (!raise_registers((Sketches *)base, how->n_groups, n, groups, labels, err))
            return false;
    }
    return true;
}

static bool finish(RouxAccumulator *base, size_t n_groups, RouxError **err)
{
    Sketches *self = (Sketches *)base;
    Summary *summaries =
        roux_lane_fit(&self->summaries, n_groups, sizeof *summaries, base->budget, err);
    for (Walk walk = {0}; summaries && next_register(self, &walk);) {
        summaries[walk.place >> INDEX_BITS].harmonic += 1 / (double)(INT64_C(1) << walk.rank);
        summaries[walk.place >> INDEX_BITS].n_set++;
    }
    return summaries != NULL;
}

/* Ertl's correction for the share of registers that are not set, which needs no table of biases. */
static double weigh_unset(double share)
{
    double sum = share, power = share, factor = 1, before;
    do {
        before = sum;
        power *= power;
        sum += power * factor;
        factor *= 2;
    } while (sum != before);
    return sum;
}

static RouxDatum result(const RouxAccumulator *base, size_t group,
                        G_GNUC_UNUSED RouxScalars *scalars)
{
    Summary summary = ROUX_LANE_AT(((const Sketches *)base)->summaries, Summary, group);
    if (summary.n_set == 0)
        return roux_datum_i64(ROUX_DATUM_INTEGER, 0);
    double m = N_REGISTERS, unset = m * weigh_unset(1 - summary.n_set / m);
    return roux_datum_i64(ROUX_DATUM_INTEGER,
                          llround(m * m / (2 * M_LN2) / (summary.harmonic + unset)));
}

static void clear(RouxAccumulator *base)
{
    Sketches *self = (Sketches *)base;
    roux_lane_clear(&self->dense, base->budget);
    roux_word_map_clear(&self->sparse, base->budget);
    roux_lane_clear(&self->ranks, base->budget);
    roux_lane_clear(&self->summaries, base->budget);
}

static void save(const RouxAccumulator *base, size_t n_groups, GString *out)
{
    const Sketches *self = (const Sketches *)base;
    roux_wire_put_lane(out, &self->dense, MIN(n_groups, DENSE_GROUPS), N_REGISTERS);
    roux_wire_put_lane(out, &self->sparse.words, self->sparse.n, sizeof(uint64_t));
    roux_wire_put_lane(out, &self->ranks, self->sparse.n, 1);
}

static void load(RouxAccumulator *base, size_t n_groups, RouxWire *in)
{
    Sketches *self = (Sketches *)base;
    roux_wire_get_lane(in, &self->dense, MIN(n_groups, DENSE_GROUPS), N_REGISTERS, base->budget);
    size_t n =
        roux_wire_get_lane(in, &self->sparse.words, SIZE_MAX, sizeof(uint64_t), base->budget);
    self->sparse.n = n;
    roux_wire_expect(in, roux_wire_get_lane(in, &self->ranks, n, 1, base->budget) == n);
    for (Walk walk = {0}; !in->error && next_register(self, &walk);)
        roux_wire_expect(in,
                         walk.place >> INDEX_BITS < n_groups && walk.rank <= 64 - INDEX_BITS + 1);
}

const RouxAccumulatorType roux_distinct_sketches = {sizeof(Sketches), bind,  add,  merge, finish,
                                                    result,           clear, save, load};
