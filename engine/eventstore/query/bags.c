/* One table of (group, item) pairs serves three aggregates, so memory follows the pairs that occur.
 * For a distinct count or a histogram the item is a value's token, and for a percentile its bucket.
 */
#include <math.h>
#include <stdlib.h>

#include "base/render.h"
#include "eventstore/query/accumulator.h"
#include "eventstore/query/kernels.h"
#include "eventstore/query/tokens.h"
#include "eventstore/query/word_map.h"

typedef struct {
    double weight;
    double least; /* in a bucket. It is what a percentile gives, so that is a value that occurred */
} Content;

typedef struct {
    RouxAccumulator base;
    RouxWordMap pairs;
    RouxLane contents; /* by the pair's number; not for a distinct count */
    RouxTokens tokens;
    RouxLabels *labels;
    RouxNumbers numbers;
    bool has_reals;

    /* Once it is finished. */
    RouxLane starts; /* uint32_t: where each group's pairs are in `order`, and then their end */
    RouxLane order;  /* uint32_t */
} Bags;

/* Up to a chunk of pairs to add. */
typedef struct {
    size_t n;
    uint64_t words[ROUX_CHUNK_ROWS];
    const double *weights; /* NULL: each is 1 */
    const double *values;  /* NULL but for a percentile */
    double own_weights[ROUX_CHUNK_ROWS], own_values[ROUX_CHUNK_ROWS];
} Additions;

static bool is_kind(const Bags *self, RouxAggregateKind kind)
{
    return self->base.aggregate->kind == kind;
}

static void bind(RouxAccumulator *base, RouxBinder *binder, RouxQueryStep *argument)
{
    Bags *self = (Bags *)base;
    self->tokens.budget = base->budget;
    if (is_kind(self, ROUX_AGGREGATE_PERCENTILE))
        self->numbers = roux_numbers_bind(binder, argument);
    else
        self->labels = roux_tokens_bind(&self->tokens, binder, argument);
}

static bool insert(Bags *self, const Additions *more, RouxError **err)
{
    uint32_t numbers[ROUX_CHUNK_ROWS];
    uint16_t firsts[ROUX_CHUNK_ROWS];
    RouxBudget *budget = self->base.budget;
    size_t n = more->n, n_old = self->pairs.n;
    if (!roux_word_map_number(&self->pairs, more->words, n, numbers, firsts, budget, err))
        return false;
    if (is_kind(self, ROUX_AGGREGATE_COUNT_DISTINCT))
        return true;
    Content *contents =
        roux_lane_fit(&self->contents, self->pairs.n, sizeof *contents, budget, err);
    if (!contents)
        return false;
    const double *weights = more->weights, *values = more->values;
    for (size_t pair = n_old; values && pair < self->pairs.n; pair++)
        contents[pair].least = values[firsts[pair - n_old]];
    for (size_t i = 0; i < n; i++) {
        Content *content = &contents[numbers[i]];
        content->weight += weights ? weights[i] : 1;
        if (values)
            content->least = MIN(values[i], content->least);
    }
    return true;
}

/* Keeps the pairs of the rows that are `valid` or, if that is NULL, whose token is not NULL's. */
static void drop_nulls(Additions *more, const uint8_t *valid)
{
    size_t n_kept = 0;
    for (size_t i = 0; i < more->n; i++) {
        bool is_kept = valid ? valid[i] : (uint32_t)more->words[i] != ROUX_NULL_TOKEN;
        more->words[n_kept] = more->words[i];
        if (more->weights)
            more->own_weights[n_kept] = more->weights[i];
        if (more->values)
            more->own_values[n_kept] = more->values[i];
        n_kept += is_kept;
    }
    more->n = n_kept;
    more->weights = more->weights ? more->own_weights : NULL;
    more->values = more->values ? more->own_values : NULL;
}

static bool add_numbers(Bags *self, const RouxFeed *feed, Additions *more, RouxError **err)
{
    RouxNumbers *numbers = &self->numbers;
    if (!roux_numbers_run(numbers, feed->pass, &self->base.n_passed_over, err))
        return false;
    if (!numbers->words && !numbers->reals)
        return true;
    self->has_reals |= numbers->reals != NULL;
    uint32_t buckets[ROUX_CHUNK_ROWS];
    more->values = roux_numbers_as_doubles(numbers, more->n, more->own_values);
    roux_kernel_bucket(more->n, more->values, buckets);
    roux_kernel_join(more->n, feed->groups, buckets, more->words);
    if (numbers->valid)
        drop_nulls(more, numbers->valid);
    return insert(self, more, err);
}

static bool add(RouxAccumulator *base, const RouxFeed *feed, RouxError **err)
{
    Bags *self = (Bags *)base;
    Additions more;
    more.n = feed->pass->n;
    more.weights = feed->weights;
    more.values = NULL;
    if (!self->labels)
        return add_numbers(self, feed, &more, err);
    const uint32_t *tokens = roux_labels_run(self->labels, feed->pass, err);
    if (!tokens)
        return false;
    roux_kernel_join(more.n, feed->groups, tokens, more.words);
    drop_nulls(&more, NULL);
    return insert(self, &more, err);
}

static bool merge(RouxAccumulator *base, const RouxAccumulator *other, const RouxMerge *how,
                  RouxError **err)
{
    Bags *self = (Bags *)base;
    const Bags *theirs = (const Bags *)other;
    self->tokens.budget = base->budget;
    self->has_reals |= theirs->has_reals;
    g_autofree uint32_t *table = roux_tokens_adopt(&self->tokens, &theirs->tokens, err);
    const uint64_t *words = theirs->pairs.words.items;
    Additions more;
    more.weights = more.own_weights;
    more.values = more.own_values;
    for (size_t first = 0; table && first < theirs->pairs.n; first += ROUX_CHUNK_ROWS) {
        more.n = MIN(theirs->pairs.n - first, ROUX_CHUNK_ROWS);
        for (size_t i = 0; i < more.n; i++) {
            uint64_t word = words[first + i]; /* a bucket reads as a token that is its own */
            more.words[i] = (uint64_t)how->numbers[word >> 32] << 32 |
                            roux_token_translate(table, (uint32_t)word);
            Content content = ROUX_LANE_AT(theirs->contents, Content, first + i);
            more.own_weights[i] = content.weight;
            more.own_values[i] = content.least;
        }
        if (!insert(self, &more, err))
            return false;
    }
    return table != NULL;
}

static uint32_t item_of(const Bags *self, uint32_t pair)
{
    return (uint32_t)((const uint64_t *)self->pairs.words.items)[pair];
}

static int compare_pairs(const void *a, const void *b, void *data)
{
    const Bags *self = data;
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    const Content *contents = self->contents.items;
    if (is_kind(self, ROUX_AGGREGATE_PERCENTILE))
        return (contents[left].least > contents[right].least) -
               (contents[left].least < contents[right].least);
    return roux_datum_compare(roux_tokens_value(&self->tokens, item_of(self, left)),
                              roux_tokens_value(&self->tokens, item_of(self, right)));
}

static bool finish(RouxAccumulator *base, size_t n_groups, RouxError **err)
{
    Bags *self = (Bags *)base;
    const uint64_t *words = self->pairs.words.items;
    uint32_t *starts =
        roux_lane_fit(&self->starts, n_groups + 1, sizeof *starts, base->budget, err);
    for (size_t pair = 0; starts && pair < self->pairs.n; pair++)
        starts[words[pair] >> 32]++;
    if (!starts || is_kind(self, ROUX_AGGREGATE_COUNT_DISTINCT))
        return starts != NULL; /* which then holds just the counts */
    uint32_t *order = roux_lane_fit(&self->order, self->pairs.n, sizeof *order, base->budget, err);
    if (!order)
        return false;
    for (size_t group = 1; group <= n_groups; group++)
        starts[group] += starts[group - 1];
    for (size_t pair = 0; pair < self->pairs.n; pair++)
        order[--starts[words[pair] >> 32]] = (uint32_t)pair;
    for (size_t group = 0; group < n_groups; group++)
        qsort_r(order + starts[group], starts[group + 1] - starts[group], sizeof *order,
                compare_pairs, self);
    return true;
}

/* The least value with at least that fraction of the weight at or below it. */
static RouxDatum percentile_of(const Bags *self, const uint32_t *pairs, size_t n)
{
    const Content *contents = self->contents.items;
    double total = 0;
    for (size_t i = 0; i < n; i++)
        total += contents[pairs[i]].weight;
    double wanted = self->base.aggregate->fraction * total * (1 - 1e-12);
    size_t at = 0;
    for (double below = contents[pairs[0]].weight; below < wanted && at + 1 < n;)
        below += contents[pairs[++at]].weight;
    double value = contents[pairs[at]].least;
    return self->has_reals || value >= 0x1p63 || value < -0x1p63
               ? roux_datum_f64(value)
               : roux_datum_i64(ROUX_DATUM_INTEGER, (int64_t)value);
}

static RouxDatum histogram_of(const Bags *self, const uint32_t *pairs, size_t n,
                              RouxScalars *scalars)
{
    g_autoptr(GString) json = g_string_new(NULL);
    for (size_t i = 0; i < n; i++) {
        GString *key = g_string_truncate(scalars->scratch, 0);
        roux_datum_print(key, roux_tokens_value(&self->tokens, item_of(self, pairs[i])));
        roux_render_json_text(g_string_append_c(json, i ? ',' : '{'), key->str, key->len);
        roux_datum_print(
            g_string_append_c(json, ':'),
            roux_weight_to_datum(ROUX_LANE_AT(self->contents, Content, pairs[i]).weight));
    }
    g_string_append_c(json, '}');
    return roux_datum_keep(roux_datum_bytes(ROUX_DATUM_TEXT, json->str, json->len), scalars->texts);
}

static RouxDatum result(const RouxAccumulator *base, size_t group, RouxScalars *scalars)
{
    const Bags *self = (const Bags *)base;
    const uint32_t *starts = self->starts.items;
    if (is_kind(self, ROUX_AGGREGATE_COUNT_DISTINCT))
        return roux_datum_i64(ROUX_DATUM_INTEGER, starts[group]);
    const uint32_t *pairs = (const uint32_t *)self->order.items + starts[group];
    size_t n = starts[group + 1] - starts[group];
    if (n == 0)
        return (RouxDatum){0};
    return is_kind(self, ROUX_AGGREGATE_PERCENTILE) ? percentile_of(self, pairs, n)
                                                    : histogram_of(self, pairs, n, scalars);
}

static void clear(RouxAccumulator *base)
{
    Bags *self = (Bags *)base;
    self->tokens.budget = base->budget;
    roux_tokens_clear(&self->tokens);
    roux_word_map_clear(&self->pairs, base->budget);
    roux_lane_clear(&self->contents, base->budget);
    roux_lane_clear(&self->starts, base->budget);
    roux_lane_clear(&self->order, base->budget);
}

static void save(const RouxAccumulator *base, G_GNUC_UNUSED size_t n_groups, GString *out)
{
    const Bags *self = (const Bags *)base;
    roux_wire_put(out, self->has_reals);
    roux_tokens_save(&self->tokens, out);
    roux_wire_put_lane(out, &self->pairs.words, self->pairs.n, sizeof(uint64_t));
    roux_wire_put_lane(out, &self->contents, self->pairs.n, sizeof(Content));
}

static void load(RouxAccumulator *base, size_t n_groups, RouxWire *in)
{
    Bags *self = (Bags *)base;
    self->tokens.budget = base->budget;
    self->has_reals = roux_wire_get(in, true);
    roux_tokens_load(&self->tokens, in);
    self->pairs.n =
        roux_wire_get_lane(in, &self->pairs.words, SIZE_MAX, sizeof(uint64_t), base->budget);
    roux_wire_get_lane(in, &self->contents, self->pairs.n, sizeof(Content), base->budget);
    for (size_t pair = 0; pair < self->pairs.n; pair++) {
        uint64_t word = ROUX_LANE_AT(self->pairs.words, uint64_t, pair);
        Content content = ROUX_LANE_AT(self->contents, Content, pair);
        roux_wire_expect(in, word >> 32 < n_groups &&
                                 roux_tokens_have(&self->tokens, (uint32_t)word) &&
                                 content.weight >= 0 && !isnan(content.least));
    }
}

const RouxAccumulatorType roux_bags = {sizeof(Bags), bind,  add,  merge, finish,
                                       result,       clear, save, load};
