/* A flow's schedules and alerts, as a child last read them from flow.lua. The last that were read
 * are also kept on disk, so that a broken flow still has its runs recorded as failed, and its
 * alerts sent.
 */
#ifndef ROUX_SCHEDULE_MANIFEST_H
#define ROUX_SCHEDULE_MANIFEST_H

#include "flow/flow.h"
#include "schedule/scheduler.h"

/* Starts zeroed. */
typedef struct {
    GPtrArray *schedules; /* RouxSchedule; replaced, never changed. NULL if none were ever read */
    GPtrArray *alerts;    /* RouxAlert; likewise */
    RouxError *error;     /* why the flow does not load; NULL if it does */
    json_t *file_hashes;  /* of flow.lua and its modules, at the last try */
    int64_t retry_us;     /* on the monotonic clock */
} RouxManifest;

/* The child's side. What receivers took from the environment is left out, for notify.c to put
 * back, so that it is never written down. */
json_t *roux_manifest_of_flow(const RouxFlow *flow);

/* Takes up the schedules that were kept on disk, if any. */
bool roux_manifest_recall(RouxManifest *manifest, const char *dir, RouxError **err);
/* Whether a file was edited, or it is time to try a broken flow again. */
bool roux_manifest_is_stale(const RouxManifest *manifest, const char *dir);
/* Reads the flow, which replaces `schedules` or sets `error`. Fails only if they cannot be kept. */
bool roux_manifest_refresh(RouxManifest *manifest, const RouxSchedulerSettings *settings,
                           RouxError **err);
void roux_manifest_clear(RouxManifest *manifest);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxManifest, roux_manifest_clear)

#endif
