#include "server/permits.h"

#include <sys/stat.h>

#include "base/mutex.h"
#include "server/dispatch.h"
#include "server/request.h"

enum { KEPT_SECONDS = 5 };

struct RouxPermits {
    pthread_mutex_t asking; /* so that intake takes one worker at most */
    pthread_mutex_t mutex;
    GHashTable *known; /* as JSON texts, by flow.lua's version, role and parameters */
    int64_t until_us;
};

RouxPermits *roux_permits_new(void)
{
    RouxPermits *self = g_new0(RouxPermits, 1);
    pthread_mutex_init(&self->asking, NULL);
    pthread_mutex_init(&self->mutex, NULL);
    self->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return self;
}

void roux_permits_free(RouxPermits *self)
{
    pthread_mutex_destroy(&self->asking);
    pthread_mutex_destroy(&self->mutex);
    g_hash_table_unref(self->known);
    g_free(self);
}

static char *key_for(const RouxRequest *request)
{
    g_autofree char *path = g_build_filename(request->server->settings->flow.dir, "flow.lua", NULL);
    struct stat status = {0};
    stat(path, &status);
    g_autoptr(json_t) key =
        json_pack("[I I I s? O]", (json_int_t)status.st_size, (json_int_t)status.st_ctim.tv_sec,
                  (json_int_t)status.st_ctim.tv_nsec, request->user.role, request->params);
    return json_dumps(key, JSON_COMPACT);
}

static json_t *recall(RouxPermits *self, const char *key)
{
    ROUX_HOLD_MUTEX(&self->mutex);
    if (g_get_monotonic_time() >= self->until_us)
        g_hash_table_remove_all(self->known);
    const char *text = g_hash_table_lookup(self->known, key);
    return text ? json_loads(text, JSON_ALLOW_NUL, NULL) : NULL;
}

static void remember(RouxPermits *self, const char *key, const char *text)
{
    ROUX_HOLD_MUTEX(&self->mutex);
    if (g_hash_table_size(self->known) == 0)
        self->until_us = g_get_monotonic_time() + (int64_t)KEPT_SECONDS * G_USEC_PER_SEC;
    g_hash_table_insert(self->known, g_strdup(key), g_strdup(text));
}

static json_t *ask(RouxPermits *self, RouxRequest *request, const char *key, RouxError **err)
{
    g_autoptr(GString) body = g_string_new(NULL);
    RouxAnswer answer = {.body = body};
    if (!roux_request_ask_worker(request, &answer, err))
        return NULL;
    g_autoptr(json_t) said = json_loadb(body->str, body->len, JSON_ALLOW_NUL, NULL);
    if (said && answer.status < MHD_HTTP_BAD_REQUEST) {
        remember(self, key, body->str);
        return g_steal_pointer(&said);
    }
    const json_t *error = json_object_get(said, "error");
    roux_request_refuse(request, answer.status, err,
                        roux_options_text(error, "message", "the worker gave no answer"));
    if (json_is_string(json_object_get(error, "hint")))
        roux_error_hint(err, "%s", roux_options_text(error, "hint", ""));
    return NULL;
}

json_t *roux_permits_get(RouxPermits *self, RouxRequest *request, RouxError **err)
{
    g_autofree char *key = key_for(request);
    json_t *permit = recall(self, key);
    if (permit)
        return permit;
    ROUX_HOLD_MUTEX(&self->asking);
    permit = recall(self, key);
    return permit ? permit : ask(self, request, key, err);
}
