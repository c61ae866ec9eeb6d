/* Numbers words from 0, in the order in which they first come. A word is a pair of signed halves.
 * While the pairs fill a small enough box, each has a slot of its own; otherwise they are hashed.
 */
#ifndef ROUX_EVENTSTORE_QUERY_WORD_MAP_H
#define ROUX_EVENTSTORE_QUERY_WORD_MAP_H

#include "eventstore/query/budget.h"
#include "eventstore/query/kernels.h"

/* Zeroed, it is empty. */
typedef struct {
    size_t n;
    RouxLane words; /* uint64_t, by number */

    RouxLane slots;     /* uint32_t: a number plus one */
    size_t next_trial;  /* of a box, when it has that many words */
    RouxRectangle seen; /* holds every word */
    RouxRectangle box;  /* that the slots stand for, unless they are hashed */
    unsigned shift;     /* 0: they are not */
    uint64_t seed;      /* so that no input can be made to collide */
} RouxWordMap;

/* For at most a chunk of words. `firsts`, which may be NULL, gets the place of each that is new. */
bool roux_word_map_number(RouxWordMap *map, const uint64_t *words, size_t n, uint32_t *numbers,
                          uint16_t *firsts, RouxBudget *budget, RouxError **err);
void roux_word_map_clear(RouxWordMap *map, RouxBudget *budget);

/* Each bit of the result depends on every bit of the word. */
static inline uint64_t roux_word_hash(uint64_t word)
{
    word = (word ^ word >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    word = (word ^ word >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return word ^ word >> 32;
}

#endif
