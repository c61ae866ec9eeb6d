/* Which periods of a partitioned output are stale, and which of them a build is to make.
 *
 * The output's state has the "fresh" periods as ranges, where each input that it "follows" stood,
 * and the range of a "backfill" that has not finished. */
#ifndef ROUX_BUILD_BACKFILL_H
#define ROUX_BUILD_BACKFILL_H

#include "build/build.h"
#include "build/session.h"

enum { ROUX_MAX_PERIODS = 100000 };

typedef struct RouxBackfill RouxBackfill;

/* Looks at the inputs that the recipe follows. `record`, its output's, may be NULL. */
RouxBackfill *roux_backfill_new(const RouxSession *base, const RouxRecipe *recipe,
                                const RouxBuildSettings *settings, const json_t *record,
                                RouxError **err);
void roux_backfill_free(RouxBackfill *self);

/* Works out what is stale from a record, or from NULL if every period is. It may be done again
 * when another build has written the output. Gives the reason to build, or NULL. */
char *roux_backfill_plan(RouxBackfill *self, const json_t *record);
/* Whether the whole output is to be made. */
bool roux_backfill_is_whole(const RouxBackfill *self);
/* The first period after `*period` that is to be made; start from INT64_MIN. */
bool roux_backfill_next(const RouxBackfill *self, int64_t *period);
/* Notes that a period is made, in the plan and in the state that will be published. */
void roux_backfill_note(RouxBackfill *self, int64_t period, json_t *state);
/* The period was not published after all. */
void roux_backfill_undo(RouxBackfill *self, int64_t period);

#endif
