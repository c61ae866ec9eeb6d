/* Which periods of an input have changed since a partitioned recipe last looked. */
#ifndef ROUX_BUILD_FOLLOW_H
#define ROUX_BUILD_FOLLOW_H

#include "build/session.h"

/* Where the input stands now, to be kept in the ledger. An incremental output has its own log;
 * any other input is read, for a checksum of each period, unless its version is that of `before`.
 */
json_t *roux_follow_look(const RouxSession *base, const RouxRecipe *recipe,
                         const RouxDataset *input, const json_t *before, RouxError **err);
/* Appends to `periods` (int64_t) those that differ between two looks. False if any might. */
bool roux_follow_compare(const RouxRecipe *recipe, const RouxDataset *input, const json_t *before,
                         const json_t *now, GArray *periods);
/* Whether the recipe follows some inputs, and in all of them a column of dates. */
bool roux_follow_only_dates(const RouxSession *base, const RouxRecipe *recipe, bool *only_dates,
                            RouxError **err);
/* A look without what only its comparison needs. */
json_t *roux_follow_to_keep(const json_t *look);

#endif
