#include "server/worker_process.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "schedule/child.h"
#include "server/worker.h"

enum { TICK_MS = 20, IDLE_MB = 128, READ_BYTES = 64 << 10 };

/* Runs between fork and exec. A terminal's Ctrl-C is for the server alone. */
static void leave_group(G_GNUC_UNUSED void *data)
{
    setpgid(0, 0);
}

RouxWorker *roux_worker_start(const RouxServerSettings *settings, RouxError **err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        roux_error_errno(err, "cannot start a worker");
        return NULL;
    }
    g_auto(GStrv) argv =
        roux_child_command(&settings->flow, (const char *[]){"serve", "--worker", NULL});
    RouxWorker worker = {.socket = ends[0], .idle_since_us = g_get_monotonic_time()};
    GError *error = NULL;
    bool is_started =
        g_spawn_async_with_fds(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, leave_group, NULL,
                               &worker.pid, ends[1], -1, -1, &error);
    close(ends[1]);
    if (is_started)
        return g_memdup2(&worker, sizeof worker);
    close(ends[0]);
    roux_error_take_glib(err, ROUX_ERROR_IO, error);
    return NULL;
}

static bool has_event(int socket, short event, int timeout_ms)
{
    return poll(&(struct pollfd){socket, event, 0}, 1, timeout_ms) > 0;
}

void roux_worker_end(RouxWorker *self)
{
    if (!self)
        return;
    shutdown(self->socket, SHUT_WR);
    has_event(self->socket, POLLRDHUP, ROUX_WORKER_GRACE_MS);
    kill(-self->pid, SIGKILL);
    while (waitpid(self->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(self->socket);
    g_free(self);
}

/* Mapped files, such as blocks of events, are left out: the system can take those back. */
static size_t megabytes_in(long pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%ld/statm", pid);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;
    char *at = text + strcspn(text, " ");
    size_t n_resident = g_ascii_strtoull(at, &at, 10), n_shared = g_ascii_strtoull(at, &at, 10);
    return (n_resident - n_shared) * (size_t)getpagesize() >> 20;
}

/* With the process of a Lua cell, which could otherwise set its own limit. */
static size_t megabytes_of(const RouxWorker *self)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/children", self->pid, self->pid);
    g_autofree char *children = NULL;
    g_file_get_contents(path, &children, NULL, NULL);
    size_t total = megabytes_in(self->pid);
    long child;
    for (char *at = children; at && (child = strtol(at, &at, 10));)
        total += megabytes_in(child);
    return total;
}

bool roux_worker_is_fit(const RouxWorker *self)
{
    return !has_event(self->socket, POLLRDHUP, 0) && megabytes_of(self) <= IDLE_MB;
}

bool roux_errand_check(RouxErrand errand, const RouxServerSettings *settings, RouxError **err)
{
    if (*settings->flow.interrupted)
        return roux_error_set(err, ROUX_ERROR_CANCELLED, "the server is stopping");
    return !has_event(errand.client, POLLRDHUP, 0) ||
           roux_error_set(err, ROUX_ERROR_CANCELLED, "the client has gone");
}

static bool check_limits(const RouxWorker *self, const RouxServerSettings *settings,
                         int64_t start_us, RouxError **err)
{
    if (megabytes_of(self) > settings->memory_mb) {
        kill(-self->pid, SIGKILL); /* a moment more could be gigabytes more */
        roux_error_set(err, ROUX_ERROR_LIMIT, "it was stopped at the server's limit of %zu MB",
                       settings->memory_mb);
        return roux_error_hint(err, "Ask for less, or raise --memory of \"roux serve\".");
    }
    if ((double)(g_get_monotonic_time() - start_us) < settings->timeout_seconds * G_USEC_PER_SEC)
        return true;
    roux_error_set(err, ROUX_ERROR_TIMEOUT, "it was stopped at the server's limit of %g s",
                   settings->timeout_seconds);
    return roux_error_hint(err, "Make a recipe of it, or raise --timeout of \"roux serve\".");
}

static bool fail_as_lost(RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_IO, "the process that was to answer has ended");
    return roux_error_hint(err, "The server's log may say why.");
}

static bool read_more(const RouxWorker *self, GString *message)
{
    size_t length = message->len;
    ssize_t n_read = recv(
        self->socket, g_string_set_size(message, length + READ_BYTES)->str + length, READ_BYTES, 0);
    g_string_truncate(message, length + (size_t)MAX(n_read, 0));
    return n_read > 0;
}

bool roux_worker_ask(const RouxWorker *self, const RouxServerSettings *settings, RouxErrand errand,
                     RouxAnswer *answer, RouxError **err)
{
    if (!roux_worker_send(self->socket, 0, errand.request))
        return fail_as_lost(err);
    GString *message = g_string_truncate(answer->body, 0);
    RouxWorkerHead head = {.length = UINT32_MAX};
    for (int64_t start_us = g_get_monotonic_time(); message->len < sizeof head + head.length;) {
        if (!has_event(self->socket, POLLIN, TICK_MS)) {
            if (!roux_errand_check(errand, settings, err) ||
                !check_limits(self, settings, start_us, err))
                return false;
        } else if (!read_more(self, message)) {
            return fail_as_lost(err);
        } else if (message->len >= sizeof head) {
            memcpy(&head, message->str, sizeof head);
        }
    }
    g_string_erase(message, 0, sizeof head);
    answer->status = head.status;
    return true;
}
