#include "schedule/watch.h"

#include "base/calendar.h"
#include "schedule/child.h"
#include "schedule/log.h"
#include "schedule/outbox.h"
#include "schedule/standing.h"
#include "schedule/state.h"

#define KIND "alert" /* of its files, as a schedule may have the same name */

static bool save(const RouxWatch *watch, json_t *standing, RouxError **err)
{
    return roux_state_write(watch->settings->dir, watch->alert->name, KIND, standing, err);
}

static bool measure(const RouxWatch *watch, int64_t at_us, json_t **measurement, RouxError **err)
{
    if (watch->flow_error)
        return roux_error_take(err, roux_error_copy(watch->flow_error));
    g_autoptr(json_t) clock = roux_instant_to_json(at_us);
    RouxChild child = {watch->settings,
                       .timeout_seconds = (double)watch->alert->timeout_us / ROUX_US_PER_SECOND};
    const char *const arguments[] = {
        "alert", "measure", watch->alert->name, "--now", json_string_value(clock), NULL};
    return roux_child_run_roux(child, arguments, measurement, err);
}

static void log_news(const RouxWatch *watch, const json_t *news, size_t n_dropped)
{
    const RouxSchedulerSettings *settings = watch->settings;
    for (size_t i = 0; i < json_array_size(news); i++) {
        const json_t *message = json_array_get(news, i);
        if (json_object_get(message, "group"))
            settings->log(settings->data, NULL, false, roux_options_text(message, "text", ""));
    }
    g_autofree char *loss = g_strdup_printf("too many messages wait; dropped %zu", n_dropped);
    if (n_dropped)
        settings->log(settings->data, watch->alert->name, true, loss);
}

static bool check(const RouxWatch *watch, json_t *standing, int64_t at_us, bool *has_failed,
                  RouxError **err)
{
    g_autoptr(json_t) measurement = NULL, news = json_array();
    g_autoptr(json_t) last_fault = json_incref(json_object_get(standing, "error"));
    g_autoptr(RouxError) fault = NULL;
    if (measure(watch, at_us, &measurement, &fault))
        roux_standing_advance(standing, watch->alert, measurement, at_us, news, &fault);
    else if (*watch->settings->interrupted)
        return true; /* what is due stays so */
    roux_standing_conclude(standing, watch->alert, fault, at_us, news);
    size_t n_dropped = roux_outbox_add(standing, news);
    if (!save(watch, standing, err))
        return false;
    log_news(watch, news, n_dropped);
    *has_failed = fault != NULL;
    if (fault && (watch->announces || !json_equal(last_fault, json_object_get(standing, "error"))))
        roux_log_error(watch->settings, watch->alert->name, fault);
    return true;
}

static bool deliver(const RouxWatch *watch, json_t *standing, RouxError **err)
{
    size_t n_before = roux_outbox_size(standing);
    if (n_before == 0)
        return true;
    bool delivered = roux_outbox_deliver(standing, watch->settings, watch->alert, err);
    if (roux_outbox_size(standing) < n_before)
        save(watch, standing, NULL); /* only tidying: who has had what is written down already */
    return delivered || roux_error_wrap(err, "its message waits to be sent again");
}

static void announce(const RouxWatch *watch, const json_t *standing)
{
    g_autoptr(json_t) shown = roux_standing_describe(standing, watch->alert, false);
    g_autofree char *text =
        g_strdup_printf("%s as of %s%s", roux_options_text(shown, "state", ""),
                        roux_options_text(shown, "checked_at", ""),
                        roux_standing_has_checked(standing, watch->now_us + 1)
                            ? ", which is a later clock; remove .roux/schedules to start afresh"
                            : "");
    watch->settings->log(watch->settings->data, watch->alert->name, false, text);
}

static bool take_locked(const RouxWatch *watch, bool *has_failed, RouxError **err)
{
    g_autoptr(json_t) standing =
        roux_state_read(watch->settings->dir, watch->alert->name, KIND, err);
    int64_t at_us = roux_standing_due(watch->alert, watch->now_us);
    if (!standing || (!roux_standing_has_checked(standing, at_us) &&
                      !check(watch, standing, at_us, has_failed, err)))
        return false;
    if (*watch->settings->interrupted)
        return true;
    if (watch->announces)
        announce(watch, standing);
    return deliver(watch, standing, err);
}

bool roux_watch_take(const RouxWatch *watch, bool *has_failed, RouxError **err)
{
    g_autofree char *name = g_strconcat(watch->alert->name, "." KIND, NULL);
    int lock;
    *has_failed = false;
    if (!roux_state_try_lock(watch->settings->dir, name, &lock, err))
        return false;
    if (lock < 0)
        return true;
    bool taken = take_locked(watch, has_failed, err);
    roux_state_unlock(lock);
    return taken;
}

json_t *roux_watch_describe_all(const char *dir, const GPtrArray *alerts, bool shows_data,
                                RouxError **err)
{
    g_autoptr(json_t) all = json_array();
    for (size_t i = 0; i < alerts->len; i++) {
        const RouxAlert *alert = alerts->pdata[i];
        g_autoptr(json_t) standing = roux_state_read(dir, alert->name, KIND, err);
        if (!standing)
            return NULL;
        json_t *shown = roux_standing_describe(standing, alert, shows_data);
        json_object_set_new(shown, "unsent", json_integer((json_int_t)roux_outbox_size(standing)));
        json_array_append_new(all, shown);
    }
    return g_steal_pointer(&all);
}
