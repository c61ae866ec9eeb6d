#include "server/worker.h"

#include <microhttpd.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/mutex.h"
#include "server/call.h"

enum { MAX_NOTICES = 100 };

typedef struct {
    const RouxRegistry *registry;
    const char *dir;
    char *const *overrides;
    int socket;
    atomic_bool is_abandoned;
} Worker;

static bool send_all(int socket, const char *bytes, size_t length)
{
    for (ssize_t n = 0; length; bytes += MAX(n, 0), length -= (size_t)MAX(n, 0))
        if ((n = send(socket, bytes, length, MSG_NOSIGNAL)) < 0 && errno != EINTR)
            return false;
    return true;
}

bool roux_worker_send(int socket, unsigned status, const GString *body)
{
    RouxWorkerHead head = {status, (uint32_t)body->len};
    return send_all(socket, (const char *)&head, sizeof head) &&
           send_all(socket, body->str, body->len);
}

static bool check_right(RouxCall *call, const char *role, RouxRight right, RouxError **err)
{
    if (role && !(call->role = roux_flow_role(call->flow, role, NULL))) {
        roux_error_set(err, ROUX_ERROR_REFUSED, "flow.lua has no role \"%s\" any more", role);
        return roux_error_hint(err, "Ask the flow's owner for another.");
    }
    if (roux_call_may(call, right))
        return true;
    if (right == ROUX_RIGHT_OWNER)
        return roux_error_set(err, ROUX_ERROR_REFUSED, "only the flow's owner may do that");
    const char *verb = roux_right_name(right);
    roux_error_set(err, ROUX_ERROR_REFUSED, "role \"%s\" may not %s", role, verb);
    return roux_error_hint(err, "The flow's owner can give it can = { \"%s\" }.", verb);
}

/* Only the owner is told why, since the message may quote anything that flow.lua holds. */
static RouxFlow *load_flow(const Worker *self, RouxCall *call, bool is_owner, RouxError **err)
{
    RouxFlow *flow = roux_flow_load(self->registry, self->dir, self->overrides, call->monitor,
                                    is_owner ? err : NULL);
    json_array_clear(call->notices);
    if (flow)
        return flow;
    call->answer.status = MHD_HTTP_SERVICE_UNAVAILABLE;
    if (!is_owner)
        roux_error_set(err, ROUX_ERROR_USAGE, "flow.lua does not load; its owner can see why");
    return NULL;
}

static bool perform(const Worker *self, RouxCall *call, const RouxRoute *route, const char *role,
                    RouxError **err)
{
    if (route->needs_no_flow && !role)
        return route->work(call, err);
    g_autoptr(RouxFlow) flow = load_flow(self, call, !role, err);
    call->flow = flow;
    if (!flow || !check_right(call, role, route->right, err))
        return false;
    if (!roux_call_may(call, ROUX_RIGHT_BUILD))
        call->monitor->say = NULL; /* a notice may quote a column that the role cannot read */
    g_autoptr(RouxWarehouse) warehouse =
        role ? roux_warehouse_new_for_role(flow, call->role) : roux_warehouse_new(flow);
    call->session = (RouxSession){.warehouse = warehouse,
                                  .monitor = call->monitor,
                                  .access = ROUX_ACCESS_LOOK,
                                  .now_us = call->now_us};
    bool is_done = route->work(call, err) && roux_answer_check_size(&call->answer, err);
    roux_session_clear(&call->session, !is_done);
    return is_done;
}

static void keep_notice(void *notices, G_GNUC_UNUSED RouxSay kind, const char *text)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    if (json_array_size(notices) < MAX_NOTICES)
        json_array_append_new(notices, json_string(text));
    pthread_mutex_unlock(&mutex);
}

static bool answer(Worker *self, const json_t *request)
{
    g_autoptr(json_t) notices = json_array();
    RouxMonitor monitor = {.interrupted = &self->is_abandoned, .say = keep_notice, .data = notices};
    g_autofree char *state_dir = g_build_filename(self->dir, ROUX_STATE_DIR, NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    RouxCall call = {
        .dir = self->dir,
        .state_dir = state_dir,
        .user = roux_options_text(request, "user", ""),
        .params = json_object_get(request, "params"),
        .monitor = &monitor,
        .notices = notices,
        .now_us = roux_options_integer(request, "now", 0),
        .answer.body = body,
    };
    const RouxRoute *route = roux_route_at((size_t)roux_options_integer(request, "route", 0));
    g_autoptr(RouxError) error = NULL;
    if (!perform(self, &call, route, roux_options_text(request, "role", NULL), &error))
        roux_answer_error(&call.answer, error);
    return roux_worker_send(self->socket, call.answer.status, body);
}

static json_t *receive(int socket)
{
    RouxWorkerHead head;
    if (recv(socket, &head, sizeof head, MSG_WAITALL) != sizeof head)
        return NULL;
    g_autofree char *text = g_malloc(head.length);
    return recv(socket, text, head.length, MSG_WAITALL) == head.length
               ? json_loadb(text, head.length, 0, NULL)
               : NULL;
}

/* The work gets a moment to stop its query on the database. Then this ends it, and its children,
 * even if the server is no longer there to. */
static void *await_hang_up(void *data)
{
    Worker *self = data;
    while (poll(&(struct pollfd){self->socket, POLLRDHUP, 0}, 1, -1) < 0)
        continue;
    self->is_abandoned = true;
    g_usleep(10 * ROUX_WORKER_GRACE_MS * 1000UL);
    kill(-getpid(), SIGKILL);
    return NULL;
}

void roux_worker_serve(const RouxRegistry *registry, const char *dir, char *const *overrides)
{
    static Worker self; /* which the other thread may outlive this call to read */
    self = (Worker){registry, dir, overrides, STDIN_FILENO, false};
    setpgid(0, 0);
    g_thread_unref(g_thread_new("hang-up", await_hang_up, &self));
    for (bool goes_on = true; goes_on;) {
        g_autoptr(json_t) request = receive(self.socket);
        goes_on = request && answer(&self, request);
    }
}
