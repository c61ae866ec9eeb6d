#include "schedule/watchers.h"

#include "schedule/log.h"
#include "schedule/standing.h"
#include "schedule/watch.h"

/* Between checks, an alert is looked at this often for messages that wait. */
enum { RETRY_US = 5 * G_USEC_PER_SEC };

/* While it has a thread, the rest of it belongs to that thread. */
typedef struct {
    GThread *thread;
    atomic_bool is_done;
    RouxWatch watch;   /* owns its `flow_error` */
    GPtrArray *alerts; /* which keeps the watch's alive */
    int64_t retry_us;  /* on the monotonic clock */
    char *trouble;     /* as last logged */
    bool has_failed;   /* in its last look */
} Watcher;

struct RouxWatchers {
    const RouxSchedulerSettings *settings;
    GHashTable *by_name;
};

static void *work(void *data)
{
    Watcher *watcher = data;
    const RouxWatch *watch = &watcher->watch;
    g_autoptr(RouxError) error = NULL;
    if (!roux_watch_take(watch, &watcher->has_failed, &error))
        watcher->has_failed = true;
    roux_log_if_new(watch->settings, watch->alert->name, error, &watcher->trouble);
    watcher->retry_us = g_get_monotonic_time() + RETRY_US;
    watcher->is_done = true;
    return NULL;
}

static void watcher_rest(Watcher *watcher)
{
    g_clear_pointer(&watcher->thread, g_thread_join);
    g_clear_pointer(&watcher->alerts, g_ptr_array_unref);
    g_clear_pointer(&watcher->watch.flow_error, roux_error_free);
}

static void watcher_free(Watcher *watcher)
{
    watcher_rest(watcher);
    g_free(watcher->trouble);
    g_free(watcher);
}

RouxWatchers *roux_watchers_new(const RouxSchedulerSettings *settings)
{
    RouxWatchers *self = g_new(RouxWatchers, 1);
    *self = (RouxWatchers){settings, g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                           (GDestroyNotify)watcher_free)};
    return self;
}

void roux_watchers_free(RouxWatchers *self)
{
    g_hash_table_unref(self->by_name);
    g_free(self);
}

/* The alert's watcher, ready for its next look; NULL if it is not time for one. */
static Watcher *prepare(RouxWatchers *self, const RouxManifest *manifest, const RouxAlert *alert,
                        int64_t now_us)
{
    Watcher *watcher = g_hash_table_lookup(self->by_name, alert->name);
    if (!watcher) {
        watcher = g_new0(Watcher, 1);
        g_hash_table_insert(self->by_name, g_strdup(alert->name), watcher);
    }
    if (watcher->thread && !watcher->is_done)
        return NULL;
    bool is_new = watcher->watch.alert != alert;
    if (!is_new && roux_standing_due(alert, now_us) <= watcher->watch.now_us &&
        g_get_monotonic_time() < watcher->retry_us)
        return NULL;
    watcher_rest(watcher);
    watcher->is_done = false;
    watcher->alerts = g_ptr_array_ref(manifest->alerts);
    watcher->watch =
        (RouxWatch){self->settings, alert, roux_error_copy(manifest->error), now_us, is_new};
    return watcher;
}

void roux_watchers_start_due(RouxWatchers *self, const RouxManifest *manifest, int64_t now_us)
{
    for (size_t i = 0; i < manifest->alerts->len; i++) {
        Watcher *watcher = prepare(self, manifest, manifest->alerts->pdata[i], now_us);
        if (watcher)
            watcher->thread = g_thread_new("alert", work, watcher);
    }
}

size_t roux_watchers_run_once(RouxWatchers *self, const RouxManifest *manifest)
{
    size_t n_failed = 0;
    for (size_t i = 0; !*self->settings->interrupted && i < manifest->alerts->len; i++) {
        Watcher *watcher =
            prepare(self, manifest, manifest->alerts->pdata[i], self->settings->now_us);
        work(watcher);
        n_failed += watcher->has_failed;
    }
    return n_failed;
}
