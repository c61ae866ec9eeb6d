/* Whether one recipe must run, and why. */
#ifndef ROUX_BUILD_PLAN_H
#define ROUX_BUILD_PLAN_H

#include "build/session.h"

/* The recipe's fingerprint before it runs, with the present version of each input. An input that
 * is not there, or was never built, is ROUX_ERROR_NOT_FOUND. */
RouxFingerprint *roux_plan_fingerprint(const RouxSession *base, const RouxRecipe *recipe,
                                       RouxError **err);

/* Why a recipe whose outputs have these entries is stale; NULL if it is fresh. Without a
 * fingerprint, only what the entries alone can say. */
char *roux_plan_reason(const RouxRecipe *recipe, const RouxEntry *entries,
                       const RouxFingerprint *fingerprint, int64_t now_us);

#endif
