/* Counting values by their hashes, in bounded memory. */
#ifndef ROUX_PROFILE_SKETCH_H
#define ROUX_PROFILE_SKETCH_H

#include "base/base.h"

uint64_t roux_value_hash(const RouxValue *value);

/* How many are distinct. It is exact up to `capacity`; past that it keeps an ever smaller random
 * share of the hashes, and scales their number up. */
typedef struct {
    GHashTable *hashes;
    size_t capacity;
    int n_halvings;
} RouxDistinct;

RouxDistinct roux_distinct_new(size_t capacity);
void roux_distinct_add(RouxDistinct *distinct, uint64_t hash);
int64_t roux_distinct_count(const RouxDistinct *distinct);
void roux_distinct_clear(RouxDistinct *distinct);

/* Which are frequent, after Misra and Gries. Every value that makes up more than one in
 * `capacity` stays a candidate; its count needs a second pass. */
typedef struct {
    GHashTable *candidates; /* hashes, as pointers */
    size_t capacity;
    bool dropped_some;
} RouxFrequent;

RouxFrequent roux_frequent_new(size_t capacity);
void roux_frequent_add(RouxFrequent *frequent, uint64_t hash);
bool roux_frequent_has(const RouxFrequent *frequent, uint64_t hash);
void roux_frequent_clear(RouxFrequent *frequent);

#endif
