/* Keeping one in so many of a block's old rows, with its weight multiplied to match. */
#ifndef ROUX_EVENTSTORE_STORE_THINNING_H
#define ROUX_EVENTSTORE_STORE_THINNING_H

#include "eventstore/store/draft.h"

/* Clears `due[row]` for the rows that have already been thinned by `rate`. */
bool roux_thinning_exclude_done(const RouxBlock *block, int64_t rate, uint8_t *due,
                                RouxError **err);
/* Whether they all have, from the directory alone. */
bool roux_thinning_is_done(const RouxBlock *block, int64_t rate);
/* Copies a block into an empty draft, thinning the rows that are due. The same block and `seed`
 * always give the same rows. */
bool roux_thinning_copy(RouxDraft *draft, const RouxBlock *block, const uint8_t *due, int64_t rate,
                        uint64_t seed, RouxError **err);

#endif
