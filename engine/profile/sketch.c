#include "profile/sketch.h"

#include <xxhash.h>

G_STATIC_ASSERT(sizeof(void *) == sizeof(uint64_t));

uint64_t roux_value_hash(const RouxValue *value)
{
    if (roux_kind_has_bytes(value->type.kind))
        return XXH3_64bits(value->text.bytes, value->text.length);
    bool is_zero = value->type.kind == ROUX_DOUBLE && value->f64 == 0; /* of either sign */
    int64_t bits = is_zero ? 0 : value->i64;
    return XXH3_64bits(&bits, sizeof bits);
}

RouxDistinct roux_distinct_new(size_t capacity)
{
    return (RouxDistinct){g_hash_table_new(NULL, NULL), capacity, 0};
}

static gboolean is_outside_share(void *hash, G_GNUC_UNUSED void *value, void *data)
{
    const RouxDistinct *distinct = data;
    return distinct->n_halvings && (uint64_t)hash >> (64 - distinct->n_halvings);
}

void roux_distinct_add(RouxDistinct *distinct, uint64_t hash)
{
    if (is_outside_share((void *)hash, NULL, distinct))
        return;
    g_hash_table_add(distinct->hashes, (void *)hash);
    if (g_hash_table_size(distinct->hashes) > distinct->capacity) {
        distinct->n_halvings++;
        g_hash_table_foreach_remove(distinct->hashes, is_outside_share, distinct);
    }
}

int64_t roux_distinct_count(const RouxDistinct *distinct)
{
    return (int64_t)g_hash_table_size(distinct->hashes) << distinct->n_halvings;
}

void roux_distinct_clear(RouxDistinct *distinct)
{
    g_hash_table_unref(distinct->hashes);
}

RouxFrequent roux_frequent_new(size_t capacity)
{
    return (RouxFrequent){g_hash_table_new(NULL, NULL), capacity, false};
}

void roux_frequent_add(RouxFrequent *frequent, uint64_t hash)
{
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(frequent->candidates, (void *)hash));
    if (count || g_hash_table_size(frequent->candidates) < frequent->capacity) {
        g_hash_table_insert(frequent->candidates, (void *)hash, GSIZE_TO_POINTER(count + 1));
        return;
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, frequent->candidates);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        if (GPOINTER_TO_SIZE(value) == 1)
            g_hash_table_iter_remove(&each);
        else
            g_hash_table_iter_replace(&each, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(value) - 1));
    }
    frequent->dropped_some = true;
}

bool roux_frequent_has(const RouxFrequent *frequent, uint64_t hash)
{
    return g_hash_table_contains(frequent->candidates, (void *)hash);
}

void roux_frequent_clear(RouxFrequent *frequent)
{
    g_hash_table_unref(frequent->candidates);
}
