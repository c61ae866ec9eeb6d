#include "server/server.h"

#include <netdb.h>
#include <unistd.h>

#include "build/history.h"
#include "server/http.h"
#include "server/upkeep.h"

enum { MAX_CONNECTIONS = 512, SILENCE_SECONDS = 30, TICK_MS = 100, TICKS_PER_TIDY = 10 };

static bool read_pem(const char *path, char **content, RouxError **err)
{
    GError *error = NULL;
    return !path || g_file_get_contents(path, content, NULL, &error) ||
           roux_error_take_glib(err, ROUX_ERROR_USAGE, error);
}

static int listen_at(const struct addrinfo *address)
{
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    close(listener);
    return -1;
}

/* The socket is made here, since libmicrohttpd would not say why it cannot be. -1 on failure. */
static int open_listener(RouxServer *self, RouxError **err)
{
    const char *host = self->settings->host;
    char port[NI_MAXSERV];
    g_snprintf(port, sizeof port, "%d", self->settings->port);
    struct addrinfo *address = NULL;
    int status = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &address);
    if (status != 0) {
        roux_error_set(err, ROUX_ERROR_USAGE, "--host %s: %s", host, gai_strerror(status));
        return -1;
    }
    int listener = listen_at(address);
    if (listener < 0) {
        roux_error_errno(err, "cannot listen on %s, port %s", host, port);
        roux_error_hint(err, "Choose another with --host or --port; port 0 is any that is free.");
    } else if (getsockname(listener, address->ai_addr, &address->ai_addrlen) == 0) {
        getnameinfo(address->ai_addr, address->ai_addrlen, NULL, 0, port, sizeof port,
                    NI_NUMERICSERV);
    }
    freeaddrinfo(address);
    self->url = g_strdup_printf(strchr(host, ':') ? "%s://[%s]:%s" : "%s://%s:%s",
                                self->certificate ? "https" : "http", host, port);
    self->cookie_name = g_strconcat("roux_", port, NULL); /* browsers share them between ports */
    return listener;
}

static bool start_daemon(RouxServer *self, int listener, RouxError **err)
{
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, self->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, self->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD |
                     MHD_USE_POLL | MHD_USE_ITC | (self->certificate ? MHD_USE_TLS : 0);
    // clang-format off
    self->daemon = MHD_start_daemon(flags, 0, NULL, NULL, roux_http_on_request, self,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)SILENCE_SECONDS,
        MHD_OPTION_NOTIFY_CONNECTION, roux_http_on_connection, self,
        MHD_OPTION_NOTIFY_COMPLETED, roux_http_on_done, self,
        MHD_OPTION_ARRAY, self->certificate ? tls : &tls[G_N_ELEMENTS(tls) - 1],
        MHD_OPTION_END);
    // clang-format on
    if (self->daemon)
        return true;
    if (!self->certificate)
        return roux_error_errno(err, "cannot start the server");
    roux_error_set(err, ROUX_ERROR_USAGE, "cannot use the certificate %s with the key %s",
                   self->settings->certificate, self->settings->key);
    return roux_error_hint(err, "They must belong together, in PEM, with no password on the key.");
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
        !read_pem(settings->certificate, &self->certificate, err) ||
        !read_pem(settings->key, &self->key, err))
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
