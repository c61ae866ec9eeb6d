#include "eventstore/store/text_set.h"

#include <string.h>
#define XXH_INLINE_ALL /* most texts are so short that the call would cost as much as the hash */
#include <xxhash.h>

enum { FIRST_SLOTS = 16, SLOTS_PER_TEXT = 4 };

static void grow(RouxTextSet *set)
{
    if (!set->slots) {
        set->bytes = g_string_new(NULL);
        set->offsets = g_new0(uint32_t, 1);
        set->seed = g_random_int();
    }
    uint32_t n_slots = MAX(set->n_slots * 2, FIRST_SLOTS);
    RouxTextSlot *slots = g_new0(RouxTextSlot, n_slots);
    for (uint32_t i = 0; i < set->n_slots; i++) {
        if (!set->slots[i].place)
            continue;
        uint32_t at = set->slots[i].hash;
        while (slots[at & (n_slots - 1)].place)
            at++;
        slots[at & (n_slots - 1)] = set->slots[i];
    }
    g_free(set->slots);
    set->slots = slots;
    set->n_slots = n_slots;
    set->offsets = g_renew(uint32_t, set->offsets, n_slots / SLOTS_PER_TEXT + 1);
}

static bool is_at(const RouxTextSet *set, uint32_t number, const char *text, size_t length)
{
    uint32_t start = set->offsets[number];
    return set->offsets[number + 1] - start == length &&
           memcmp(set->bytes->str + start, text, length) == 0;
}

uint32_t roux_text_set_add(RouxTextSet *set, const char *text, size_t length)
{
    if (set->n_texts == set->n_slots / SLOTS_PER_TEXT)
        grow(set);
    text = length ? text : "";
    uint32_t hash = (uint32_t)XXH3_64bits_withSeed(text, length, set->seed);
    for (uint32_t at = hash;; at++) {
        RouxTextSlot *slot = &set->slots[at & (set->n_slots - 1)];
        if (!slot->place) {
            g_string_append_len(set->bytes, text, (gssize)length);
            *slot = (RouxTextSlot){hash, ++set->n_texts};
            set->offsets[set->n_texts] = (uint32_t)set->bytes->len;
            return slot->place - 1;
        }
        if (slot->hash == hash && is_at(set, slot->place - 1, text, length))
            return slot->place - 1;
    }
}

void roux_text_set_clear(RouxTextSet *set)
{
    if (set->bytes)
        g_string_free(set->bytes, true);
    g_free(set->offsets);
    g_free(set->slots);
    *set = (RouxTextSet){0};
}
