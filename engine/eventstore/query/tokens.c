#include "eventstore/query/tokens.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "eventstore/query/kernels.h"
#include "eventstore/query/word_map.h"

enum { LEAST_SLOTS = 1024, FEW_VALUES = 64, CACHED_VALUES = 4096 };

typedef struct {
    uint32_t place; /* in `values`, from 1 */
    uint32_t hash;
} Slot;

static RouxDatum plainest(RouxDatum value)
{
    bool is_whole = value.kind == ROUX_DATUM_DOUBLE && value.f64 >= -0x1p63 && value.f64 < 0x1p63 &&
                    value.f64 == (double)(int64_t)value.f64;
    return is_whole ? roux_datum_i64(ROUX_DATUM_INTEGER, (int64_t)value.f64) : value;
}

uint64_t roux_token_hash(RouxDatum value, uint64_t seed)
{
    value = plainest(value);
    seed += (value.kind ^ ROUX_DATUM_INTEGER) * UINT64_C(0x9E3779B97F4A7C15);
    return roux_datum_has_bytes(value) ? XXH3_64bits_withSeed(value.bytes, value.length, seed)
                                       : roux_word_hash((uint64_t)value.i64 + seed);
}

static bool is_same(RouxDatum a, RouxDatum b)
{
    if (a.kind != b.kind || !roux_datum_has_bytes(a))
        return a.kind == b.kind && a.i64 == b.i64;
    return a.length == b.length && (!a.length || memcmp(a.bytes, b.bytes, a.length) == 0);
}

static bool grow(RouxTokens *tokens, RouxError **err)
{
    size_t n_old = tokens->n_slots, n_slots = MAX(4 * n_old, LEAST_SLOTS);
    RouxLane grown = {0};
    Slot *slots = roux_lane_fit(&grown, n_slots, sizeof *slots, tokens->budget, err);
    if (!slots)
        return false;
    if (n_old == 0)
        tokens->seed = roux_word_hash((uint64_t)g_get_monotonic_time() ^ (uintptr_t)slots);
    const Slot *old = tokens->slots.items;
    for (size_t i = 0; i < n_old; i++) {
        size_t at = old[i].hash & (n_slots - 1);
        while (old[i].place && slots[at].place)
            at = (at + 1) & (n_slots - 1);
        if (old[i].place)
            slots[at] = old[i];
    }
    roux_lane_clear(&tokens->slots, tokens->budget);
    tokens->slots = grown;
    tokens->n_slots = n_slots;
    return true;
}

static bool needs_table(RouxDatum value)
{
    return value.kind &&
           !(value.kind == ROUX_DATUM_INTEGER && roux_token_is_own((uint64_t)value.i64));
}

/* There is room for it. */
static bool find_in_table(RouxTokens *tokens, RouxDatum value, uint32_t hash, uint32_t *token,
                          RouxError **err)
{
    Slot *slots = tokens->slots.items;
    RouxDatum *values = tokens->values.items;
    size_t mask = tokens->n_slots - 1, at = hash & mask;
    while (slots[at].place && (slots[at].hash != hash || !is_same(values[slots[at].place], value)))
        at = (at + 1) & mask;
    if (!slots[at].place) {
        if (value.kind == ROUX_DATUM_FAULT)
            return roux_scalar_raise(value, err);
        if (!roux_texts_keep(&tokens->texts, &value, tokens->budget, err))
            return false;
        values[++tokens->n] = value;
        slots[at] = (Slot){(uint32_t)tokens->n, hash};
    }
    *token = ROUX_NULL_TOKEN - slots[at].place;
    return true;
}

/* A slot leads to a value, and that to its bytes. Each is fetched for all of the few before any is
 * waited for. */
static void prefetch(const RouxTokens *tokens, const uint32_t *hashes, size_t n)
{
    const Slot *slots = tokens->slots.items;
    const RouxDatum *values = tokens->values.items;
    size_t mask = tokens->n_slots - 1;
    for (size_t i = 0; i < n; i++)
        __builtin_prefetch(&slots[hashes[i] & mask]);
    for (size_t i = 0; i < n; i++)
        __builtin_prefetch(&values[slots[hashes[i] & mask].place]);
    for (size_t i = 0; i < n; i++)
        __builtin_prefetch(values[slots[hashes[i] & mask].place].bytes);
}

static bool find_few(RouxTokens *tokens, const RouxDatum *given, size_t n, uint32_t *found,
                     RouxError **err)
{
    if ((2 * (tokens->n + n) >= tokens->n_slots && !grow(tokens, err)) ||
        !roux_lane_fit(&tokens->values, tokens->n + n + 1, sizeof(RouxDatum), tokens->budget, err))
        return false;
    RouxDatum values[FEW_VALUES];
    uint32_t hashes[FEW_VALUES];
    for (size_t i = 0; i < n; i++) {
        tokens->kinds |= 1U << given[i].kind;
        values[i] = plainest(given[i]);
        hashes[i] = needs_table(values[i]) ? (uint32_t)roux_token_hash(values[i], tokens->seed) : 0;
        found[i] = values[i].kind ? (uint32_t)values[i].i64 : ROUX_NULL_TOKEN;
    }
    if (tokens->n > CACHED_VALUES)
        prefetch(tokens, hashes, n);
    for (size_t i = 0; i < n; i++)
        if (needs_table(values[i]) && !find_in_table(tokens, values[i], hashes[i], &found[i], err))
            return false;
    return true;
}

bool roux_tokens_find(RouxTokens *tokens, const RouxDatum *values, size_t n, uint32_t *found,
                      RouxError **err)
{
    for (size_t first = 0; first < n; first += FEW_VALUES)
        if (!find_few(tokens, values + first, MIN(n - first, FEW_VALUES), found + first, err))
            return false;
    return true;
}

RouxDatum roux_tokens_value(const RouxTokens *tokens, uint32_t token)
{
    RouxDatum value = roux_token_is_own(token)
                          ? roux_datum_i64(ROUX_DATUM_INTEGER, token)
                          : ROUX_LANE_AT(tokens->values, RouxDatum, ROUX_NULL_TOKEN - token);
    bool was_double = value.kind == ROUX_DATUM_INTEGER && !(tokens->kinds & 1U << value.kind);
    return was_double ? roux_datum_f64((double)value.i64) : value;
}

static bool label_values(void *tokens, const RouxDatum *values, size_t n, uint32_t *found,
                         RouxError **err)
{
    return roux_tokens_find(tokens, values, n, found, err);
}

static void label_words(void *data, const RouxQueryStep *step, size_t n, uint32_t *labels)
{
    ((RouxTokens *)data)->kinds |= ROUX_KINDS(INTEGER);
    roux_kernel_narrow(n, step->words, step->valid, 0, ROUX_NULL_TOKEN, labels);
}

RouxLabels *roux_tokens_bind(RouxTokens *tokens, RouxBinder *binder, RouxQueryStep *step)
{
    RouxQueryStep *loose = step->form == ROUX_FORM_DATA ? roux_step_as_doubles(binder, step) : NULL;
    if (loose && !loose->is_rounded) {
        tokens->kinds |= ROUX_KINDS(INTEGER);
        step = loose;
    }
    bool are_own = step->form == ROUX_FORM_INTEGERS && step->kind == ROUX_DATUM_INTEGER &&
                   step->min >= 0 && step->max <= INT32_MAX;
    return roux_labels_bind(binder, step,
                            (RouxLabeller){label_values, are_own ? label_words : NULL, tokens});
}

uint32_t *roux_tokens_adopt(RouxTokens *tokens, const RouxTokens *other, RouxError **err)
{
    unsigned kinds = tokens->kinds | other->kinds;
    g_autofree uint32_t *table = g_new(uint32_t, other->n + 1);
    table[0] = ROUX_NULL_TOKEN;
    if (other->n && !roux_tokens_find(tokens, (const RouxDatum *)other->values.items + 1, other->n,
                                      table + 1, err))
        return NULL;
    tokens->kinds = kinds;
    return g_steal_pointer(&table);
}

void roux_tokens_clear(RouxTokens *tokens)
{
    roux_lane_clear(&tokens->values, tokens->budget);
    roux_lane_clear(&tokens->slots, tokens->budget);
    roux_texts_clear(&tokens->texts, tokens->budget);
}

void roux_tokens_save(const RouxTokens *tokens, GString *out)
{
    roux_wire_put(out, tokens->kinds);
    roux_wire_put(out, tokens->n);
    for (size_t place = 1; place <= tokens->n; place++)
        roux_wire_put_datum(out, ROUX_LANE_AT(tokens->values, RouxDatum, place));
}

void roux_tokens_load(RouxTokens *tokens, RouxWire *in)
{
    tokens->kinds = (unsigned)roux_wire_get(in, (1U << ROUX_N_DATUM_KINDS) - 1);
    tokens->n = roux_wire_get_count(in, INT32_MAX - 1);
    roux_wire_get_data(in, &tokens->values, 1, tokens->n, tokens->budget);
}
