/* Gives each alert a thread for each of its looks, so that a slow one holds up nothing else. */
#ifndef ROUX_SCHEDULE_WATCHERS_H
#define ROUX_SCHEDULE_WATCHERS_H

#include "schedule/manifest.h"

typedef struct RouxWatchers RouxWatchers;

RouxWatchers *roux_watchers_new(const RouxSchedulerSettings *settings);
/* Waits for the looks that are under way. */
void roux_watchers_free(RouxWatchers *self);

void roux_watchers_start_due(RouxWatchers *self, const RouxManifest *manifest, int64_t now_us);
/* Looks at one after another, in this thread. Returns how many are in trouble. */
size_t roux_watchers_run_once(RouxWatchers *self, const RouxManifest *manifest);

#endif
