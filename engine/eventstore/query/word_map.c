#include "eventstore/query/word_map.h"

#include "eventstore/store/block.h"

enum {
    LEAST_SLOT_BITS = 8,
    CACHED_SLOTS = 1 << 18, /* up to here a hash table is kept sparse */
    PREFETCH_AHEAD = 16,
    SMALL_BOX = 1 << 12,
    LARGEST_BOX = 1 << 25,
    SLOTS_PER_WORD = 32, /* that a box may have */
};

/* Boxes */

static int64_t extent(const RouxRectangle *box, int half)
{
    return (int64_t)box->high[half] - box->low[half] + 1;
}

static bool holds(const RouxRectangle *outer, const RouxRectangle *inner)
{
    return outer->low[0] <= inner->low[0] && outer->high[0] >= inner->high[0] &&
           outer->low[1] <= inner->low[1] && outer->high[1] >= inner->high[1];
}

/* With room to spare where it has had to grow, so that it seldom does. */
static RouxRectangle widen(const RouxRectangle *seen, const RouxRectangle *old)
{
    RouxRectangle box = *seen;
    for (int half = 0; half < 2; half++) {
        int64_t length = extent(seen, half), spare = length / 32;
        int64_t below = !old ? spare : seen->low[half] < old->low[half] ? length / 2 : spare;
        int64_t above = !old ? spare : seen->high[half] > old->high[half] ? length / 2 : spare;
        box.low[half] = (int32_t)MAX(seen->low[half] - below, INT32_MIN);
        box.high[half] = (int32_t)MIN(seen->high[half] + above, INT32_MAX);
        if (old) {
            box.low[half] = MIN(box.low[half], old->low[half]);
            box.high[half] = MAX(box.high[half], old->high[half]);
        }
    }
    return box;
}

static bool is_worthwhile(const RouxRectangle *box, size_t n_words)
{
    double area = (double)extent(box, 0) * (double)extent(box, 1);
    return area <= (double)CLAMP(n_words * SLOTS_PER_WORD, SMALL_BOX, LARGEST_BOX);
}

static bool lay_out_box(RouxWordMap *map, RouxRectangle box, RouxBudget *budget, RouxError **err)
{
    roux_lane_clear(&map->slots, budget);
    uint32_t *slots = roux_lane_fit(&map->slots, (size_t)(extent(&box, 0) * extent(&box, 1)),
                                    sizeof *slots, budget, err);
    map->box = box;
    map->shift = 0;
    uint32_t places[ROUX_CHUNK_ROWS];
    for (size_t first = 0; slots && first < map->n; first += ROUX_CHUNK_ROWS) {
        size_t n = MIN(map->n - first, ROUX_CHUNK_ROWS);
        roux_kernel_place(n, (const uint64_t *)map->words.items + first, &box, places);
        for (size_t i = 0; i < n; i++)
            slots[places[i]] = (uint32_t)(first + i + 1);
    }
    return slots != NULL;
}

/* Hashing */

static inline size_t slot_of(uint64_t word, uint64_t seed, unsigned shift)
{
    word = (word ^ seed) * UINT64_C(0x9E3779B97F4A7C15);
    return (word ^ word >> 32) * UINT64_C(0xD6E8FEB86659FD93) >> shift;
}

static size_t capacity_of(unsigned n_bits)
{
    size_t n_slots = (size_t)1 << n_bits;
    return n_slots <= CACHED_SLOTS ? n_slots / 4 : n_slots / 2;
}

static bool lay_out_hashed(RouxWordMap *map, size_t n_wanted, RouxBudget *budget, RouxError **err)
{
    unsigned n_bits = map->shift ? 64 - map->shift + 2 : LEAST_SLOT_BITS;
    while (capacity_of(n_bits) < n_wanted)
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

/* Either */

static bool make_room(RouxWordMap *map, const uint64_t *words, size_t n, RouxBudget *budget,
                      RouxError **err)
{
    if (map->n == 0)
        map->seen = (RouxRectangle){{INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN}};
    roux_kernel_enclose(n, words, &map->seen);
    bool is_boxed = map->slots.items && !map->shift;
    if (is_boxed && holds(&map->box, &map->seen))
        return true;
    if (!map->shift || map->n >= map->next_trial) {
        map->next_trial = map->n + map->n / 2 + 1;
        RouxRectangle box = widen(&map->seen, is_boxed ? &map->box : NULL);
        if (is_worthwhile(&box, map->n + n))
            return lay_out_box(map, box, budget, err);
    }
    return (map->shift && map->n + n <= capacity_of(64 - map->shift)) ||
           lay_out_hashed(map, map->n + n, budget, err);
}

/* Nearly every word is known, and in its first slot. With no branch here the loads overlap. It
 * lists the rest. */
static size_t look_up(const RouxWordMap *map, const uint64_t *words, const uint32_t *homes,
                      size_t n, uint32_t *numbers, uint16_t *rest)
{
    const uint32_t *slots = map->slots.items;
    const uint64_t *known = map->words.items;
    size_t n_rest = 0;
    for (size_t i = 0; i < n; i++)
        numbers[i] = slots[homes[i]] - 1;
    for (size_t i = 0; !map->shift && i < n; i++) {
        rest[n_rest] = (uint16_t)i;
        n_rest += numbers[i] == UINT32_MAX;
    }
    for (size_t i = 0; map->shift && i < n; i++) {
        rest[n_rest] = (uint16_t)i;
        n_rest += (numbers[i] == UINT32_MAX) | (known[MIN(numbers[i], map->n)] != words[i]);
    }
    return n_rest;
}

bool roux_word_map_number(RouxWordMap *map, const uint64_t *words, size_t n, uint32_t *numbers,
                          uint16_t *firsts, RouxBudget *budget, RouxError **err)
{
    if (n == 0)
        return true;
    uint64_t *known = roux_lane_fit(&map->words, map->n + n, sizeof *known, budget, err);
    if (!known || !make_room(map, words, n, budget, err))
        return false;
    uint32_t *slots = map->slots.items, homes[ROUX_CHUNK_ROWS];
    if (!map->shift)
        roux_kernel_place(n, words, &map->box, homes);
    for (size_t i = 0; map->shift && i < n; i++)
        homes[i] = (uint32_t)slot_of(words[i], map->seed, map->shift);
    uint16_t rest[ROUX_CHUNK_ROWS];
    size_t n_rest = look_up(map, words, homes, n, numbers, rest), n_known = map->n;
    for (size_t r = 0, mask = UINT64_MAX >> map->shift; r < n_rest; r++) {
        size_t i = rest[r], slot = homes[i];
        while (slots[slot] && known[slots[slot] - 1] != words[i])
            slot = (slot + 1) & mask;
        if (!slots[slot]) {
            if (firsts)
                firsts[n_known - map->n] = (uint16_t)i;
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
