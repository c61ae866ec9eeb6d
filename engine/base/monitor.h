/* The owner's side of a monitor: stopping the work, and hearing from it. */
#ifndef ROUX_BASE_MONITOR_H
#define ROUX_BASE_MONITOR_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/base.h"

typedef enum { ROUX_SAY_NOTICE, ROUX_SAY_PRINT } RouxSay;

/* Zeroed, it never stops and says nothing. */
struct RouxMonitor {
    const RouxMonitor *parent;      /* stops it too; may be NULL */
    const atomic_bool *interrupted; /* may be set by a signal handler; may be NULL */
    _Atomic int64_t deadline_us;    /* on the monotonic clock; 0: none */
    double timeout_seconds;
    _Atomic int64_t rows_moved;                              /* for progress */
    void (*say)(void *data, RouxSay kind, const char *text); /* called from any thread */
    void *data;

    /* The last report of a query. A reader may see parts of two. */
    atomic_bool has_query, query_queued;
    atomic_int query_percent;
    _Atomic int64_t query_rows_read;

    bool needs_whole_answers; /* since what it makes is kept */
    /* The sum of the scans that were reported since they were last taken. */
    _Atomic int64_t n_scans, rows_scanned, rows_matched, blocks_skipped, scan_us;
    _Atomic double share_missed; /* the greatest */
    _Atomic double last_share_missed;
    atomic_bool last_is_sampled;
};

/* Has it watch a part of the parent's work, with no deadline of its own yet. `parent` may be NULL.
 */
void roux_monitor_follow(RouxMonitor *monitor, const RouxMonitor *parent);
/* Whether roux_monitor_check would fail. A signal handler may ask. */
bool roux_monitor_must_stop(const RouxMonitor *monitor);
/* False if no query is being reported. */
bool roux_monitor_query(const RouxMonitor *monitor, RouxQueryProgress *progress);
/* The sum of the scans since the last call. */
RouxScanReport roux_monitor_take_scans(RouxMonitor *monitor);
/* The coverage and is_sampled of the last scan since the last call; 1 and false if none. */
RouxScanReport roux_monitor_take_last_scan(RouxMonitor *monitor);
/* "99.8%": rounded down, so that only a whole answer reads "100%". */
char *roux_coverage_text(double coverage);
void roux_monitor_start_timeout(RouxMonitor *monitor, double seconds);
/* Passes on a line that a script printed. */
void roux_monitor_print(RouxMonitor *monitor, const char *line);
/* Sleeps before try number `attempt` (from 0) at a lock: a millisecond at first, ROUX_POLL_MS at
 * most. False once the work must stop. */
bool roux_monitor_pause(const RouxMonitor *monitor, int attempt, RouxError **err);
/* pthread_cond_wait for at most that long. False if the time ran out. */
bool roux_wait_briefly(pthread_cond_t *condition, pthread_mutex_t *mutex, int timeout_ms);

#endif
