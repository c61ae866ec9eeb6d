/* schedule/ runs a flow's schedules and alerts. It runs none of the flow's code itself: child
 * processes read flow.lua, look at inputs, build and query, each within a time limit.
 *
 *   scheduler.c  the loop, and its threads
 *   manifest.c   the schedules, as last read from flow.lua
 *   turn.c       one schedule: lock, decide, run, record
 *   due.c        which firing of a cron line is owed; inputs.c, which inputs have changed
 *   claim.c      one run, and its report whatever became of it
 *   watchers.c   the threads of the alerts
 *   watch.c      one alert: lock, check, record, tell
 *   measure.c    its query, over a window and its past; verdict.c, what the values mean
 *   standing.c   which of its groups fire, and since when; outbox.c, who has yet to be told
 *   notify.c     telling a command or a URL
 *   state.c      what is kept in .roux/schedules/
 *   child.c      a process with a time limit */
#ifndef ROUX_SCHEDULE_SCHEDULER_H
#define ROUX_SCHEDULE_SCHEDULER_H

#include <stdatomic.h>

#include "base/base.h"

enum { ROUX_DEFAULT_LOAD_SECONDS = 15 };

typedef struct {
    const char *program;    /* the path of roux */
    const char *dir;        /* the flow's folder */
    char *const *overrides; /* NAME=VALUE; may be NULL */
    int64_t now_us;         /* the clock at the start */
    double load_seconds;    /* how long reading flow.lua may take */
    const atomic_bool *interrupted;
    /* Called from any thread. `schedule` is NULL for news of the flow. */
    void (*log)(void *data, const char *schedule, bool is_error, const char *text);
    void *data;
} RouxSchedulerSettings;

/* Runs the schedules side by side until it is interrupted, and then cancels their builds. It fails
 * only at the start, if it cannot keep its state or has never been able to read the flow. */
bool roux_scheduler_run(const RouxSchedulerSettings *settings, RouxError **err);
/* Runs what is due, one build after another, on a clock that stands still. It fails if the flow
 * does not load, though only after recording the runs that this cost. */
bool roux_scheduler_run_once(const RouxSchedulerSettings *settings, size_t *n_failed,
                             RouxError **err);

#endif
