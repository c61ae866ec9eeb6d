/* Locking and publishing all the outputs of a recipe, one connection at a time. */
#ifndef ROUX_BUILD_OUTPUTS_H
#define ROUX_BUILD_OUTPUTS_H

#include "build/run.h"

/* Also brings `entries`, one for each output, up to date, and checks that the places are Roux's
 * to write. If it fails, nothing is held. */
bool roux_outputs_lock(RouxSession *session, const RouxRecipe *recipe, RouxEntry *entries,
                       RouxError **err);
/* Publishes the run's stages, and replaces `entries` with theirs. */
bool roux_outputs_publish(RouxRun *run, const char *build_id, RouxEntry *entries, RouxError **err);
void roux_outputs_unlock(RouxSession *session, const RouxRecipe *recipe);

#endif
