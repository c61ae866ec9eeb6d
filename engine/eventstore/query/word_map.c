#include "eventstore/query/word_map.h"

#include "eventstore/store/block.h"

enum {
    LEAST_SLOT_BITS = 8,
    CACHED_SLOTS = 1 << 18, /* up to here the table is kept sparse; past it, slots are prefetched */
    PREFETCH_AHEAD = 16,
};

static inline size_t slot_of(uint64_t word, uint64_t seed, unsigned shift)
{
    word = (word ^ seed) * UINT64_C(0x9E3779B97F4A7C15);
    return (word ^ word >> 32) * UINT64_C(0xD6E8FEB86659FD93) >> shift;
}

static size_t count_slots(const RouxWordMap *map)
{
    return map->shift ? (size_t)1 << (64 - map->shift) : 0;
}

static size_t capacity_of(size_t n_slots)
{
    return n_slots <= CACHED_SLOTS ? n_slots / 4 : n_slots / 2;
}

static bool grow(RouxWordMap *map, size_t n_wanted, RouxBudget *budget, RouxError **err)
{
    unsigned n_bits = map->shift ? 64 - map->shift + 2 : LEAST_SLOT_BITS;
    while (capacity_of((size_t)1 << n_bits) < n_wanted)
        n_bits++;
    size_t n_slots = (size_t)1 << n_bits;
    roux_lane_clear(&map->slots, budget);
    uint32_t *slots = roux_lane_fit(&map->slots, n_slots, sizeof *slots, budget, err);
    if (!slots)
        return false;
    map->shift = 64 - n_bits;
    map->seed = roux_word_hash((uint64_t)g_get_monotonic_time() ^ (uintptr_t)slots);
    const uint64_t *words = map->words.items;
    for (size_t number = 0; number < map->n; number++) {
        if (number + PREFETCH_AHEAD < map->n)
            __builtin_prefetch(
                &slots[slot_of(words[number + PREFETCH_AHEAD], map->seed, map->shift)]);
        size_t slot = slot_of(words[number], map->seed, map->shift);
        while (slots[slot])
            slot = (slot + 1) & (n_slots - 1);
        slots[slot] = (uint32_t)number + 1;
    }
    return true;
}

bool roux_word_map_number(RouxWordMap *map, const uint64_t *words, size_t n, uint32_t *numbers,
                          RouxBudget *budget, RouxError **err)
{
    if (map->n + n >= capacity_of(count_slots(map)) && !grow(map, map->n + n, budget, err))
        return false;
    uint64_t *known = roux_lane_fit(&map->words, map->n + n, sizeof *known, budget, err);
    if (!known)
        return false;
    uint32_t *slots = map->slots.items, homes[ROUX_CHUNK_ROWS];
    size_t mask = count_slots(map) - 1, n_known = map->n;
    for (size_t i = 0; i < n; i++)
        homes[i] = (uint32_t)slot_of(words[i], map->seed, map->shift);
    /* Nearly every word is in its first slot. With no branch here, the loads overlap. */
    for (size_t i = 0; i < n; i++)
        numbers[i] = slots[homes[i]] - 1;
    for (size_t i = 0; i < n; i++) {
        if (mask >= CACHED_SLOTS && i + PREFETCH_AHEAD < n && numbers[i + PREFETCH_AHEAD] < n_known)
            __builtin_prefetch(&known[numbers[i + PREFETCH_AHEAD]]);
        if (numbers[i] != UINT32_MAX && known[numbers[i]] == words[i])
            continue;
        size_t slot = homes[i];
        while (slots[slot] && known[slots[slot] - 1] != words[i])
            slot = (slot + 1) & mask;
        if (!slots[slot]) {
            known[n_known++] = words[i];
            slots[slot] = (uint32_t)n_known;
        }
        numbers[i] = slots[slot] - 1;
    }
    map->n = n_known;
    return true;
}

void roux_word_map_clear(RouxWordMap *map, RouxBudget *budget)
{
    roux_lane_clear(&map->words, budget);
    roux_lane_clear(&map->slots, budget);
}
