/* Taking in the rows that an incremental recipe writes. */
#ifndef ROUX_BUILD_BATCH_H
#define ROUX_BUILD_BATCH_H

#include "build/increment.h"

/* Has the query's own database leave out the rows that are not wanted, where it can. */
bool roux_batch_narrow(RouxIncrement *self, RouxBound *bound, RouxError **err);
/* In place of staging the request. The stage is where the recipe can read its rows back. */
bool roux_batch_receive(RouxIncrement *self, const RouxStageRequest *request, RouxStage *stage,
                        RouxError **err);
/* Makes a temporary table beside it. */
bool roux_batch_fill(RouxIncrement *self, RouxTable *table, const char *name,
                     const RouxStageRequest *request, RouxError **err);
/* Runs a statement that the database may refuse, and fails only if something else goes wrong.
 * `was_refused` may be NULL. */
bool roux_batch_try(RouxIncrement *self, const char *sql, bool *was_refused, RouxError **err);
/* Converts some of the batch's columns. */
bool roux_batch_retype(RouxIncrement *self, const RouxSchema *types, RouxError **err);
/* For the next period. */
void roux_batch_forget(RouxIncrement *self);

#endif
