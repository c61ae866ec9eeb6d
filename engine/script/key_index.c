#include "script/key_index.h"

#include <math.h>
#include <xxhash.h>

#include "base/value.h"

struct RouxKeyIndex {
    const RouxColumn *keys;
    size_t n_keys;
    uint64_t seed; /* random, so that no data is slow by design; it never decides an order */
    size_t n_slots;
    RouxRowId *next, *counts;
    RouxRowId slots[]; /* open addressing; each holds the first row of a chain */
};

static uint64_t hash_value(RouxValue value, uint64_t seed)
{
    if (value.is_null)
        return XXH3_64bits_withSeed("", 0, ~seed);
    if (roux_kind_has_bytes(value.type.kind))
        return XXH3_64bits_withSeed(value.text.bytes, value.text.length, seed);
    if (value.type.kind == ROUX_DOUBLE && (value.f64 == 0 || isnan(value.f64)))
        value.i64 = 0; /* equal values whose bits differ */
    return XXH3_64bits_withSeed(&value.i64, sizeof value.i64, seed);
}

static bool agrees(const RouxKeyIndex *index, RouxRowId indexed, const RouxColumn *probe,
                   size_t row)
{
    for (size_t i = 0; i < index->n_keys; i++) {
        RouxValue a = roux_column_value(&index->keys[i], indexed);
        RouxValue b = roux_column_value(&probe[i], row);
        if (roux_value_compare(&a, &b) != 0)
            return false;
    }
    return true;
}

/* The slot that has the key, or the empty one where it belongs. */
static size_t find_slot(const RouxKeyIndex *index, const RouxColumn *probe, size_t row)
{
    uint64_t hash = index->seed;
    for (size_t i = 0; i < index->n_keys; i++)
        hash = hash_value(roux_column_value(&probe[i], row), hash);
    size_t slot = (hash >> 32) * index->n_slots >> 32; /* in range, without a division */
    while (index->slots[slot] != ROUX_NO_ROW && !agrees(index, index->slots[slot], probe, row))
        slot = slot + 1 < index->n_slots ? slot + 1 : 0;
    return slot;
}

const RouxKeyIndex *roux_key_index_push(lua_State *L, const RouxColumn *keys, size_t n_keys,
                                        size_t n_rows)
{
    size_t n_slots = 2 * n_rows + 1;
    RouxKeyIndex *index =
        lua_newuserdatauv(L, sizeof *index + (n_slots + 2 * n_rows) * sizeof(RouxRowId), 0);
    index->keys = keys;
    index->n_keys = n_keys;
    index->seed = (uint64_t)g_random_int() << 32 | g_random_int();
    index->n_slots = n_slots;
    index->next = index->slots + n_slots;
    index->counts = index->next + n_rows;
    for (size_t slot = 0; slot < n_slots; slot++)
        index->slots[slot] = ROUX_NO_ROW;

    /* Backwards, so that each row goes to the front of its chain. */
    for (size_t row = n_rows; row-- > 0;) {
        roux_lua_check_row(L, row);
        RouxRowId *first = &index->slots[find_slot(index, keys, row)];
        index->next[row] = *first;
        index->counts[row] = (RouxRowId)roux_key_index_count(index, *first) + 1;
        *first = (RouxRowId)row;
    }
    return index;
}

RouxRowId roux_key_index_find(const RouxKeyIndex *index, const RouxColumn *probe, size_t row)
{
    return index->slots[find_slot(index, probe, row)];
}

RouxRowId roux_key_index_next(const RouxKeyIndex *index, RouxRowId row)
{
    return index->next[row];
}

size_t roux_key_index_count(const RouxKeyIndex *index, RouxRowId row)
{
    return row == ROUX_NO_ROW ? 0 : index->counts[row];
}
