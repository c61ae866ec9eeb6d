#include "schedule/outbox.h"

#include "schedule/notify.h"
#include "schedule/state.h"

enum { MAX_MESSAGES = 10000 };

static void drop_oldest(json_t *standing, size_t n)
{
    const json_t *outbox = json_object_get(standing, "outbox");
    json_t *rest = json_array();
    for (size_t i = n; i < json_array_size(outbox); i++)
        json_array_append(rest, json_array_get(outbox, i));
    json_object_set_new(standing, "outbox", rest);
}

size_t roux_outbox_size(const json_t *standing)
{
    return json_array_size(json_object_get(standing, "outbox"));
}

size_t roux_outbox_add(json_t *standing, json_t *messages)
{
    size_t n_all = roux_outbox_size(standing) + json_array_size(messages);
    size_t n_dropped = MIN(n_all - MIN(n_all, MAX_MESSAGES), roux_outbox_size(standing));
    drop_oldest(standing, n_dropped);
    json_array_extend(json_object_get(standing, "outbox"), messages);
    return n_dropped;
}

/* A message that is no longer in the outbox is older than all that are. */
static size_t index_after(const json_t *outbox, const json_t *id)
{
    size_t index = json_array_size(outbox);
    while (index > 0 && !json_equal(json_object_get(json_array_get(outbox, index - 1), "id"), id))
        index--;
    return index;
}

static const char *option_for(const json_t *message)
{
    return g_str_equal(roux_options_text(message, "status", ""), "failing") ? "on_failure"
                                                                            : "notify";
}

/* Returns the index of the first message that the receiver still has to have. */
static size_t deliver_to(const RouxSchedulerSettings *settings, RouxReceiver receiver,
                         const json_t *outbox, json_t *told, RouxError **err)
{
    g_autofree char *name = g_strjoin(".", receiver.option, receiver.kind, NULL);
    size_t next = index_after(outbox, json_object_get(told, name));
    for (; next < json_array_size(outbox) && !*settings->interrupted; next++) {
        const json_t *message = json_array_get(outbox, next);
        if (!g_str_equal(option_for(message), receiver.option))
            continue;
        if (!roux_notify(settings, receiver, message, err))
            break;
        json_object_set(told, name, json_object_get(message, "id"));
        if (!roux_state_write(settings->dir, receiver.owner, "told", told, err))
            return next + 1;
    }
    return next;
}

bool roux_outbox_deliver(json_t *standing, const RouxSchedulerSettings *settings,
                         const RouxAlert *alert, RouxError **err)
{
    g_autoptr(json_t) told = roux_state_read(settings->dir, alert->name, "told", err);
    if (!told)
        return false;
    const json_t *outbox = json_object_get(standing, "outbox");
    size_t n_done = json_array_size(outbox);
    RouxError *first_error = NULL;
    static const char *const options[] = {"notify", "on_failure", NULL};
    for (const char *const *option = options; *option; option++) {
        for (const char *const *kind = roux_receiver_kinds; *kind; kind++) {
            RouxReceiver receiver = {alert->name, alert->options, *option, *kind};
            if (!roux_receiver_exists(receiver))
                continue;
            size_t next =
                deliver_to(settings, receiver, outbox, told, first_error ? NULL : &first_error);
            n_done = MIN(n_done, next);
        }
    }
    drop_oldest(standing, n_done);
    return !first_error || roux_error_take(err, first_error);
}
