#include "server/builds.h"

#include "base/calendar.h"
#include "base/monitor.h"
#include "base/mutex.h"
#include "build/history.h"
#include "schedule/child.h"
#include "server/request.h"

enum { ENDING_TRIES = 10 };

struct RouxBuilds {
    pthread_mutex_t mutex;
    GThread *thread; /* of the last build, which has the rest to itself while it runs */
    const RouxSchedulerSettings *settings;
    char **arguments;
    RouxError *error;
    atomic_bool is_running;
};

RouxBuilds *roux_builds_new(void)
{
    RouxBuilds *self = g_new0(RouxBuilds, 1);
    pthread_mutex_init(&self->mutex, NULL);
    return self;
}

static void forget_last(RouxBuilds *self)
{
    g_clear_pointer(&self->thread, g_thread_join);
    g_clear_pointer(&self->arguments, g_strfreev);
    g_clear_pointer(&self->error, roux_error_free);
}

void roux_builds_free(RouxBuilds *self)
{
    forget_last(self);
    pthread_mutex_destroy(&self->mutex);
    g_free(self);
}

static void *run(void *data)
{
    RouxBuilds *self = data;
    g_autoptr(json_t) report = NULL;
    roux_child_run_roux((RouxChild){.settings = self->settings, .schedule = "build"},
                        (const char *const *)self->arguments, &report, &self->error);
    self->is_running = false;
    return NULL;
}

static char **arguments_for(const RouxRequest *request, const char *trigger)
{
    static const char *const flags[][2] = {{"force", "--force"},
                                           {"full_refresh", "--full-refresh"},
                                           {"only", "--only"},
                                           {"downstream", "--downstream"}};
    g_autoptr(json_t) now = roux_instant_to_json(roux_server_now_us(request->server));
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add_many(arguments, "build", "--json", "--trigger", trigger, NULL);
    if (request->server->settings->is_clock_set)
        g_strv_builder_add_many(arguments, "--now", json_string_value(now), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (roux_options_boolean(request->params, flags[i][0], false))
            g_strv_builder_add(arguments, flags[i][1]);
    const char *target; /* a valid name, so no flag */
    for (size_t i = 0; (target = roux_options_item(request->params, "targets", i)); i++)
        g_strv_builder_add(arguments, target);
    return g_strv_builder_end(arguments);
}

/* 0 if the build ended without one. */
static int64_t await_number(RouxBuilds *self, const char *state_dir, int64_t after,
                            const char *trigger)
{
    for (int attempt = 0;; attempt++) {
        bool has_ended = !self->is_running;
        g_autoptr(json_t) report = roux_history_find(state_dir, after, trigger);
        if (report || has_ended)
            return roux_options_integer(report, "run", 0);
        roux_monitor_pause(NULL, attempt, NULL);
    }
}

bool roux_request_build(RouxRequest *request, RouxError **err)
{
    RouxServer *server = request->server;
    RouxBuilds *self = server->builds;
    ROUX_HOLD_MUTEX(&self->mutex);
    /* A run is in the history as ended a moment before its process has. */
    for (int attempt = 0; self->is_running && attempt < ENDING_TRIES; attempt++)
        roux_monitor_pause(NULL, attempt, NULL);
    if (self->is_running) {
        roux_request_refuse(request, MHD_HTTP_CONFLICT, err, "a build is running already");
        return roux_error_hint(err, "Wait for it, or cancel it.");
    }
    forget_last(self);
    g_autofree char *trigger = g_strconcat("user ", request->user.name, NULL);
    int64_t last = roux_history_last(server->state_dir);
    self->settings = &server->settings->flow;
    self->arguments = arguments_for(request, trigger);
    self->is_running = true;
    self->thread = g_thread_new("build", run, self);
    int64_t number = await_number(self, server->state_dir, last, trigger);
    if (number)
        return roux_answer_json_take(&request->answer,
                                     json_pack("{sI}", "run", (json_int_t)number));
    return self->error ? roux_error_take(err, g_steal_pointer(&self->error))
                       : roux_error_set(err, ROUX_ERROR_IO, "the build left no run in the history");
}
