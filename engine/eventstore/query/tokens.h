/* Gives each distinct value a token of 32 bits, whichever block it comes from. Small whole numbers
 * are their own tokens, so they need no table. 1 and 1.0 are one value, and true is another. */
#ifndef ROUX_EVENTSTORE_QUERY_TOKENS_H
#define ROUX_EVENTSTORE_QUERY_TOKENS_H

#include "eventstore/query/budget.h"
#include "eventstore/query/labels.h"
#include "eventstore/query/wire.h"

/* Read as signed, the tokens below it are places in the table, so all that are in use lie together.
 */
#define ROUX_NULL_TOKEN UINT32_C(0xFFFFFFFE)

static inline bool roux_token_is_own(uint64_t token)
{
    return token <= INT32_MAX;
}

/* Zeroed but for its budget, it is empty. */
typedef struct {
    RouxBudget *budget;
    size_t n, n_slots;
    RouxLane values, slots;
    RouxTexts texts;
    uint64_t seed;
    unsigned kinds; /* a bit for each that it has been given */
} RouxTokens;

/* Labels a step's values with their tokens. */
RouxLabels *roux_tokens_bind(RouxTokens *tokens, RouxBinder *binder, RouxQueryStep *step);
/* Fails on a fault. */
bool roux_tokens_find(RouxTokens *tokens, const RouxDatum *values, size_t n, uint32_t *found,
                      RouxError **err);
RouxDatum roux_tokens_value(const RouxTokens *tokens, uint32_t token);
void roux_tokens_clear(RouxTokens *tokens);

/* Adds another's values, and gives a table for roux_token_translate. */
uint32_t *roux_tokens_adopt(RouxTokens *tokens, const RouxTokens *other, RouxError **err);
static inline uint32_t roux_token_translate(const uint32_t *table, uint32_t token)
{
    return roux_token_is_own(token) ? token : table[ROUX_NULL_TOKEN - token];
}

void roux_tokens_save(const RouxTokens *tokens, GString *out);
/* Into empty ones, which borrow from the input and are then only fit to be adopted. */
void roux_tokens_load(RouxTokens *tokens, RouxWire *in);
static inline bool roux_tokens_have(const RouxTokens *tokens, uint32_t token)
{
    return roux_token_is_own(token) || ROUX_NULL_TOKEN - token <= tokens->n;
}

/* Equal for values that have one token. */
uint64_t roux_token_hash(RouxDatum value, uint64_t seed);

#endif
