/* Numbers words from 0, in the order in which they first come. */
#ifndef ROUX_EVENTSTORE_QUERY_WORD_MAP_H
#define ROUX_EVENTSTORE_QUERY_WORD_MAP_H

#include "eventstore/query/budget.h"

/* Zeroed, it is empty. */
typedef struct {
    size_t n;
    RouxLane words; /* uint64_t, by number */
    RouxLane slots; /* uint32_t: a number plus one */
    unsigned shift;
    uint64_t seed; /* so that no input can be made to collide */
} RouxWordMap;

/* For at most a chunk of words. */
bool roux_word_map_number(RouxWordMap *map, const uint64_t *words, size_t n, uint32_t *numbers,
                          RouxBudget *budget, RouxError **err);
void roux_word_map_clear(RouxWordMap *map, RouxBudget *budget);

/* Each bit of the result depends on every bit of the word. */
static inline uint64_t roux_word_hash(uint64_t word)
{
    word = (word ^ word >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    word = (word ^ word >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return word ^ word >> 32;
}

#endif
