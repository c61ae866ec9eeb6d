#include "api/caller.h"

#include <stdalign.h>
#include <string.h>

const char *roux_version(void)
{
    return ROUX_VERSION;
}

bool roux_sized_copy(void *ours, size_t size, const void *theirs, const char *type_name,
                     RouxError **err)
{
    enum { MAX_BYTES = 4096 };
    memset(ours, 0, size);
    if (!theirs)
        return true;
    size_t their_size = *(const size_t *)theirs;
    if (their_size == 0 || their_size > MAX_BYTES || their_size % alignof(void *)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "the struct_size of a %s cannot be %zu", type_name,
                       their_size);
        return roux_error_hint(err, "Set it to sizeof(%s).", type_name);
    }
    for (size_t i = size; i < their_size; i++) {
        if (((const char *)theirs)[i]) {
            roux_error_set(err, ROUX_ERROR_USAGE, "the %s sets a member that libroux %s lacks",
                           type_name, roux_version());
            return roux_error_hint(err, "Upgrade the library to the version of its headers.");
        }
    }
    memcpy(ours, theirs, MIN(size, their_size));
    *(size_t *)ours = size;
    return true;
}

RouxCancel *roux_cancel_new(void)
{
    return g_new0(RouxCancel, 1);
}

void roux_cancel_request(RouxCancel *cancel)
{
    cancel->is_requested = true;
}

void roux_cancel_free(RouxCancel *cancel)
{
    g_free(cancel);
}

static void say(void *data, G_GNUC_UNUSED RouxSay kind, const char *text)
{
    RouxCallerMonitor *self = data;
    pthread_mutex_lock(&self->turn);
    self->on_message(self->data, NULL, text);
    pthread_mutex_unlock(&self->turn);
}

void roux_caller_monitor_init(RouxCallerMonitor *self, const RouxCancel *cancel,
                              RouxListener on_message, void *data)
{
    *self = (RouxCallerMonitor){
        .monitor = {.interrupted = cancel ? &cancel->is_requested : NULL,
                    .say = on_message ? say : NULL,
                    .data = self},
        .on_message = on_message,
        .data = data,
        .turn = PTHREAD_MUTEX_INITIALIZER,
    };
}
