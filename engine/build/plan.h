/* Whether one recipe must run, and why. */
#ifndef ROUX_BUILD_PLAN_H
#define ROUX_BUILD_PLAN_H

#include "build/session.h"

/* An input's present version, which stays NULL if it has none. */
bool roux_plan_version(const RouxSession *base, const RouxDataset *input, char **version,
                       RouxError **err);
/* The recipe's fingerprint before it runs, with the present version of each input that it does not
 * follow by period. An input that is not there, or was never built, is ROUX_ERROR_NOT_FOUND. */
RouxFingerprint *roux_plan_fingerprint(const RouxSession *base, const RouxRecipe *recipe,
                                       RouxError **err);

/* Why a recipe whose outputs have these entries is stale; NULL if it is fresh. Without a
 * fingerprint, only what the entries alone can say. With `of_rows`, its checks and indexes do not
 * count. */
char *roux_plan_reason(const RouxRecipe *recipe, const RouxEntry *entries,
                       const RouxFingerprint *fingerprint, int64_t now_us, bool of_rows);
/* Adds what the recipe read when it made a record, as that is now. */
void roux_plan_inherit(RouxFingerprint *fingerprint, const RouxRecipe *recipe, const json_t *record,
                       int64_t now_us);

#endif
