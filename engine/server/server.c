#include "server/server.h"

#include "build/history.h"
#include "server/http.h"
#include "server/listener.h"
#include "server/upkeep.h"

enum { MAX_CONNECTIONS = 512, SILENCE_SECONDS = 30, TICK_MS = 100, TICKS_PER_TIDY = 10 };

static int open_listener(RouxServer *self, RouxError **err)
{
    int port = self->settings->port, listener = roux_listen(self->settings->host, &port, err);
    self->url = roux_listener_url(self->settings->host, port, self->certificate != NULL);
    self->cookie_name = g_strdup_printf("roux_%d", port); /* browsers share them between ports */
    return listener;
}

static bool start_daemon(RouxServer *self, int listener, RouxError **err)
{
    RouxDaemonSettings settings = {
        .listener = listener,
        .certificate = self->certificate,
        .key = self->key,
        .max_connections = MAX_CONNECTIONS,
        .silence_seconds = SILENCE_SECONDS,
        .on_connection = roux_http_on_connection,
        .on_request = roux_http_on_request,
        .on_done = roux_http_on_done,
        .data = self,
    };
    self->daemon = roux_daemon_start(&settings, err);
    return self->daemon != NULL;
}

RouxServer *roux_server_start(const RouxServerSettings *settings, RouxError **err)
{
    g_autoptr(RouxServer) self = g_new(RouxServer, 1);
    *self = (RouxServer){
        .settings = settings,
        .state_dir = g_build_filename(settings->flow.dir, ROUX_STATE_DIR, NULL),
        .clock_offset_us = settings->is_clock_set ? settings->flow.now_us - g_get_real_time() : 0,
        .patience = roux_patience_new(settings->patience_seconds),
        .door = roux_door_new(settings->token),
        .workers = roux_workers_new(settings),
        .builds = roux_builds_new(),
        .dock = roux_dock_new(),
    };
    if (!roux_history_check_format(self->state_dir, err) ||
        !roux_read_pem(settings->certificate, &self->certificate, err) ||
        !roux_read_pem(settings->key, &self->key, err))
        return NULL;
    int listener = open_listener(self, err);
    if (listener < 0 || !start_daemon(self, listener, err))
        return NULL;
    return g_steal_pointer(&self);
}

const char *roux_server_url(const RouxServer *self)
{
    return self->url;
}

static void *run_schedules(void *data)
{
    const RouxSchedulerSettings *settings = data;
    g_autoptr(RouxError) error = NULL;
    if (!roux_scheduler_run(settings, &error) && !*settings->interrupted) {
        roux_error_wrap(&error, "no schedule will run");
        g_autofree char *report = roux_error_format(error);
        settings->log(settings->data, NULL, true, report);
    }
    return NULL;
}

void roux_server_run(RouxServer *self)
{
    const RouxServerSettings *settings = self->settings;
    if (settings->runs_schedules)
        self->scheduler = g_thread_new("scheduler", run_schedules, (void *)&settings->flow);
    self->upkeep = g_thread_new("upkeep", roux_upkeep_run, self);
    for (size_t tick = 0; !*settings->flow.interrupted; tick++) {
        roux_patience_enforce(self->patience);
        if (tick % TICKS_PER_TIDY == 0)
            roux_workers_tidy(self->workers);
        g_usleep(TICK_MS * 1000UL);
    }
}

void roux_server_free(RouxServer *self)
{
    if (!self)
        return;
    g_clear_pointer(&self->daemon, MHD_stop_daemon);
    g_clear_pointer(&self->scheduler, g_thread_join);
    g_clear_pointer(&self->upkeep, g_thread_join);
    roux_dock_free(self->dock);
    roux_builds_free(self->builds);
    roux_workers_free(self->workers);
    roux_door_free(self->door);
    roux_patience_free(self->patience);
    g_free(self->certificate);
    g_free(self->key);
    g_free(self->cookie_name);
    g_free(self->url);
    g_free(self->state_dir);
    g_free(self);
}
