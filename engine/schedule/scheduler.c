#include "schedule/scheduler.h"

#include <curl/curl.h>
#include <poll.h>

#include "build/history.h"
#include "schedule/log.h"
#include "schedule/manifest.h"
#include "schedule/turn.h"
#include "schedule/watchers.h"

enum { TICK_MS = 250 };

/* Takes one schedule's turns. While it has a thread, the rest of it belongs to that thread. */
typedef struct {
    GThread *thread;
    atomic_bool is_done;
    RouxTurn turn;            /* owns its `schedules` and `flow_error` */
    int64_t next_poll_us;     /* on the monotonic clock */
    char *trouble;            /* as last logged */
    bool has_run, has_failed; /* in its last turn */
} Worker;

typedef struct {
    const RouxSchedulerSettings *settings;
    RouxManifest manifest;
    GHashTable *workers; /* by schedule's name */
    RouxWatchers *watchers;
    char *trouble; /* as last logged */
} Scheduler;

static void *work(void *data)
{
    Worker *worker = data;
    RouxTurn *turn = &worker->turn;
    RouxTurnResult result;
    g_autoptr(RouxError) error = NULL;
    bool taken = roux_turn_take(turn, &result, &error);
    if (error || turn->polls)
        roux_log_if_new(turn->settings, turn->schedule->name, error, &worker->trouble);
    if (turn->polls && result != ROUX_TURN_LOCKED)
        worker->next_poll_us =
            g_get_monotonic_time() + (int64_t)(turn->schedule->poll_seconds * G_USEC_PER_SEC);
    worker->has_run = taken && (result == ROUX_TURN_SUCCEEDED || result == ROUX_TURN_FAILED);
    worker->has_failed = !taken || result == ROUX_TURN_FAILED;
    worker->is_done = true;
    return NULL;
}

/* Waits for its thread, if it has one. */
static void worker_rest(Worker *worker)
{
    if (worker->thread)
        g_thread_join(g_steal_pointer(&worker->thread));
    g_clear_pointer(&worker->turn.schedules, g_ptr_array_unref);
    g_clear_pointer(&worker->turn.flow_error, roux_error_free);
}

static void worker_free(Worker *worker)
{
    worker_rest(worker);
    g_free(worker->trouble);
    g_free(worker);
}

/* The schedule's worker, ready for its next turn; NULL while it is still at the last. */
static Worker *prepare_worker(Scheduler *scheduler, const RouxSchedule *schedule, int64_t now_us)
{
    Worker *worker = g_hash_table_lookup(scheduler->workers, schedule->name);
    if (!worker) {
        worker = g_new0(Worker, 1);
        g_hash_table_insert(scheduler->workers, g_strdup(schedule->name), worker);
    }
    if (worker->thread && !worker->is_done)
        return NULL;
    bool is_new = worker->turn.schedule != schedule;
    worker_rest(worker);
    worker->is_done = false;
    worker->turn = (RouxTurn){
        .settings = scheduler->settings,
        .schedule = schedule,
        .schedules = g_ptr_array_ref(scheduler->manifest.schedules),
        .flow_error = roux_error_copy(scheduler->manifest.error),
        .now_us = now_us,
        .polls = is_new || g_get_monotonic_time() >= worker->next_poll_us,
        .announces = is_new || worker->has_run,
    };
    return worker;
}

/* Waits for the runs that are under way. */
static void scheduler_clear(Scheduler *scheduler)
{
    g_hash_table_unref(scheduler->workers);
    roux_watchers_free(scheduler->watchers);
    roux_manifest_clear(&scheduler->manifest);
    g_free(scheduler->trouble);
    curl_global_cleanup();
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scheduler, scheduler_clear)

static Scheduler scheduler_for(const RouxSchedulerSettings *settings)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    return (Scheduler){settings,
                       .workers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                        (GDestroyNotify)worker_free),
                       .watchers = roux_watchers_new(settings)};
}

static bool start(Scheduler *scheduler, RouxError **err)
{
    const RouxSchedulerSettings *settings = scheduler->settings;
    RouxManifest *manifest = &scheduler->manifest;
    g_autofree char *state_dir = g_build_filename(settings->dir, ROUX_STATE_DIR, NULL);
    if (!roux_history_check_format(state_dir, err) ||
        !roux_manifest_recall(manifest, settings->dir, err) ||
        !roux_manifest_refresh(manifest, settings, err))
        return false;
    if (*settings->interrupted)
        return true;
    if (!manifest->schedules)
        return roux_error_take(err, roux_error_copy(manifest->error));
    if (!manifest->error && manifest->schedules->len + manifest->alerts->len == 0)
        settings->log(settings->data, NULL, false, "the flow has no schedules");
    return true;
}

static void follow_edits(Scheduler *scheduler)
{
    const RouxSchedulerSettings *settings = scheduler->settings;
    RouxManifest *manifest = &scheduler->manifest;
    g_autoptr(RouxError) error = NULL;
    if (roux_manifest_is_stale(manifest, settings->dir)) {
        roux_manifest_refresh(manifest, settings, &error);
        if (!manifest->error)
            settings->log(settings->data, NULL, false, "read the flow again");
    }
    if (!*settings->interrupted)
        roux_log_if_new(settings, NULL, error ? error : manifest->error, &scheduler->trouble);
}

bool roux_scheduler_run(const RouxSchedulerSettings *settings, RouxError **err)
{
    int64_t clock_offset_us = settings->now_us - g_get_real_time();
    g_auto(Scheduler) scheduler = scheduler_for(settings);
    if (!start(&scheduler, err))
        return false;
    while (!*settings->interrupted) {
        follow_edits(&scheduler);
        const GPtrArray *schedules = scheduler.manifest.schedules;
        int64_t now_us = g_get_real_time() + clock_offset_us;
        for (size_t i = 0; i < schedules->len; i++) {
            Worker *worker = prepare_worker(&scheduler, schedules->pdata[i], now_us);
            if (worker)
                worker->thread = g_thread_new("schedule", work, worker);
        }
        roux_watchers_start_due(scheduler.watchers, &scheduler.manifest, now_us);
        poll(NULL, 0, TICK_MS); /* unlike g_usleep, it ends at a signal */
    }
    return true;
}

/* Gives each schedule one turn, so that one that follows another sees every run of it. Returns
 * whether any ran. */
static bool run_round(Scheduler *scheduler, bool is_first, size_t *n_failed)
{
    const GPtrArray *schedules = scheduler->manifest.schedules;
    bool has_run = false;
    for (size_t i = 0; i < schedules->len; i++) {
        Worker *worker =
            prepare_worker(scheduler, schedules->pdata[i], scheduler->settings->now_us);
        worker->turn.polls = is_first; /* or an input that keeps changing would keep it going */
        work(worker);
        has_run = has_run || worker->has_run;
        *n_failed += worker->has_failed;
    }
    return has_run;
}

bool roux_scheduler_run_once(const RouxSchedulerSettings *settings, size_t *n_failed,
                             RouxError **err)
{
    *n_failed = 0;
    g_auto(Scheduler) scheduler = scheduler_for(settings);
    if (!start(&scheduler, err))
        return false;
    for (bool is_first = true;
         !*settings->interrupted && run_round(&scheduler, is_first, n_failed);)
        is_first = false;
    *n_failed += roux_watchers_run_once(scheduler.watchers, &scheduler.manifest);
    const RouxError *flow_error = scheduler.manifest.error;
    return !flow_error || *settings->interrupted ||
           roux_error_take(err, roux_error_copy(flow_error));
}
