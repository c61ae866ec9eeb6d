#include "schedule/standing.h"

#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "schedule/measure.h"
#include "schedule/verdict.h"

enum { MAX_FOLLOWED_GROUPS = 10 * ROUX_MAX_ALERT_GROUPS };

/* From the least to the most pressing. */
static const char *const states[] = {"ok", "unknown", "pending", "firing"};

typedef struct {
    const RouxAlert *alert;
    const json_t *measurement;
    int64_t at_us;
    json_t *news;
    bool has_same_query;
} Check;

int64_t roux_standing_due(const RouxAlert *alert, int64_t now_us)
{
    return roux_floor_divide(now_us, alert->every_us) * alert->every_us;
}

bool roux_standing_has_checked(const json_t *standing, int64_t at_us)
{
    return roux_options_integer(standing, "checked_us", INT64_MIN) >= at_us;
}

static bool is_in(const json_t *group, const char *state)
{
    return g_str_equal(roux_options_text(group, "state", ""), state);
}

static int64_t age_us(const Check *check, const json_t *group, const char *member)
{
    return check->at_us - roux_options_integer(group, member, check->at_us);
}

static json_t *instant_in(const json_t *object, const char *member)
{
    const json_t *us = json_object_get(object, member);
    return us ? roux_instant_to_json(json_integer_value(us)) : json_null();
}

static json_t *message_new(const RouxAlert *alert, const char *status, int64_t at_us,
                           const char *text)
{
    g_autofree char *id = g_uuid_string_random();
    return json_pack("{ss ss ss so ss ss?}", "alert", alert->name, "status", status, "text", text,
                     "at", roux_instant_to_json(at_us), "id", id, "description",
                     roux_options_text(alert->options, "description", NULL));
}

static char *sum_up(const RouxAlert *alert, const char *status, const char *label,
                    const json_t *group)
{
    GString *text = g_string_new(NULL);
    g_autofree char *condition = roux_alert_condition(alert);
    double value = roux_number_in(group, "value"), expected = roux_number_in(group, "expected");
    g_string_printf(text, "%s %s%s%s: ", alert->name, status, *label ? " for " : "", label);
    if (g_str_equal(status, "expired"))
        g_string_append(text, "no row for a day");
    else
        g_string_append_printf(text, "%.10g is %s%s", value,
                               g_str_equal(status, "firing") ? "" : "not ", condition);
    if (!isnan(expected))
        g_string_append_printf(text, " (expected %.10g)", expected);
    return g_string_free(text, false);
}

static void announce(const Check *check, const char *status, const char *label, const json_t *group)
{
    g_autofree char *text = sum_up(check->alert, status, label, group);
    json_t *message = message_new(check->alert, status, check->at_us, text);
    json_object_set(message, "group", json_object_get(group, "key"));
    json_object_set(message, "value", json_object_get(group, "value"));
    json_object_set(message, "expected", json_object_get(group, "expected"));
    json_object_set_new(message, "since", instant_in(group, "since_us"));
    for (const char *const *name = (const char *[]){"from", "to", "coverage", NULL}; *name; name++)
        json_object_set(message, *name, json_object_get(check->measurement, *name));
    json_array_append_new(check->news, message);
}

static void enter(const Check *check, json_t *group, const char *state)
{
    json_object_set_new(group, "state", json_string(state));
    json_object_set_new(group, "since_us", json_integer(check->at_us));
}

/* Without a season, an incident that lasts would soon be its own past, and so clear itself. */
static RouxVerdict judge(const Check *check, const char *label, const json_t *group)
{
    const RouxAlert *alert = check->alert;
    RouxNorm before = {roux_number_in(group, "expected"), roux_number_in(group, "spread")};
    bool keeps_norm = check->has_same_query && alert->n_past && !alert->season_us &&
                      !isnan(before.expected) &&
                      (is_in(group, "pending") || is_in(group, "firing")) &&
                      age_us(check, group, "since_us") < G_TIME_SPAN_DAY;
    return roux_verdict_of(alert, check->measurement, label, keeps_norm ? &before : NULL);
}

static void follow_verdict(const Check *check, const char *label, json_t *group)
{
    RouxVerdict verdict = judge(check, label, group);
    json_object_update_new(group, roux_verdict_to_json(verdict));
    if (verdict.doubt) {
        if (is_in(group, "ok"))
            enter(check, group, "unknown");
    } else if (!verdict.is_alarming) {
        if (is_in(group, "firing"))
            announce(check, "cleared", label, group);
        if (!is_in(group, "ok"))
            enter(check, group, "ok");
    } else if (!is_in(group, "firing")) {
        if (!is_in(group, "pending"))
            enter(check, group, "pending");
        if (age_us(check, group, "since_us") >= check->alert->hold_us) {
            json_object_set_new(group, "state", json_string("firing"));
            announce(check, "firing", label, group);
        }
    }
}

/* Returns whether the group is still worth following. */
static bool advance_group(const Check *check, const char *label, json_t *group)
{
    const json_t *measured = json_object_get(json_object_get(check->measurement, "groups"), label);
    bool is_absent = !json_object_get(measured, "has_row") &&
                     roux_number_in(check->measurement, "coverage") >= 1;
    if (json_object_get(measured, "has_row"))
        json_object_del(group, "absent_us");
    else if (is_absent && !json_object_get(group, "absent_us"))
        json_object_set_new(group, "absent_us", json_integer(check->at_us));
    /* One that is still in the past would only be taken up again. */
    if (is_absent && !measured && age_us(check, group, "absent_us") >= G_TIME_SPAN_DAY) {
        if (is_in(group, "firing"))
            announce(check, "expired", label, group);
        return false;
    }
    follow_verdict(check, label, group);
    return !is_absent || is_in(group, "pending") || is_in(group, "firing");
}

/* Returns whether the alert's values mean what they did at its last check. */
static bool note_query(json_t *standing, const RouxAlert *alert)
{
    g_autoptr(json_t) query =
        json_pack("[OI]", json_object_get(alert->options, "query"), (json_int_t)alert->window_us);
    bool is_same = json_equal(query, json_object_get(standing, "query"));
    json_object_set(standing, "query", query);
    return is_same;
}

static bool take_up_groups(const Check *check, json_t *groups)
{
    const char *label;
    json_t *measured;
    json_object_foreach (json_object_get(check->measurement, "groups"), label, measured) {
        if (json_object_get(groups, label))
            continue;
        if (json_object_size(groups) >= MAX_FOLLOWED_GROUPS)
            return false;
        json_t *group = json_pack("{sO}", "key", json_object_get(measured, "key"));
        enter(check, group, "unknown");
        json_object_set_new(groups, label, group);
    }
    return true;
}

bool roux_standing_advance(json_t *standing, const RouxAlert *alert, const json_t *measurement,
                           int64_t at_us, json_t *news, RouxError **err)
{
    Check check = {alert, measurement, at_us, news, note_query(standing, alert)};
    if (!json_object_get(standing, "groups"))
        json_object_set_new(standing, "groups", json_object());
    json_t *groups = json_object_get(standing, "groups"), *group;
    bool has_room = take_up_groups(&check, groups);
    const char *label;
    void *next;
    json_object_foreach_safe (groups, next, label, group) {
        if (!advance_group(&check, label, group))
            json_object_del(groups, label);
    }
    if (!has_room) {
        roux_error_set(err, ROUX_ERROR_LIMIT, "it follows the limit of %d groups, and no new one",
                       MAX_FOLLOWED_GROUPS);
        return roux_error_hint(err, "Add missing = 0, so that a group without a row clears.");
    }
    RouxMonitor strict = {.needs_whole_answers = true};
    return roux_monitor_check_coverage(&strict, roux_number_in(measurement, "coverage"), err);
}

void roux_standing_conclude(json_t *standing, const RouxAlert *alert, const RouxError *error,
                            int64_t at_us, json_t *news)
{
    json_object_set_new(standing, "checked_us", json_integer(at_us));
    if (!error) {
        json_object_del(standing, "error");
        return;
    }
    /* The lines after the first may quote the query, and so a secret. */
    g_autofree char *report = roux_error_format(error);
    g_autofree char *cause = g_utf8_make_valid(report, (gssize)strcspn(report, "\n"));
    g_autofree char *text = g_strdup_printf("%s failing: %s", alert->name, cause);
    if (!json_object_get(standing, "error"))
        json_array_append_new(news, message_new(alert, "failing", at_us, text));
    json_object_set_new(standing, "error", json_string(cause));
}

static size_t urgency_of(const json_t *group)
{
    size_t urgency = G_N_ELEMENTS(states) - 1;
    while (urgency > 0 && !is_in(group, states[urgency]))
        urgency--;
    return urgency;
}

static bool is_more_pressing(const json_t *group, const json_t *other)
{
    if (urgency_of(group) != urgency_of(other))
        return urgency_of(group) > urgency_of(other);
    return roux_options_integer(group, "since_us", 0) < roux_options_integer(other, "since_us", 0);
}

json_t *roux_standing_describe(const json_t *standing, const RouxAlert *alert, bool shows_data)
{
    json_t *groups = json_array(), *group, *worst = NULL;
    const char *label, *error = roux_options_text(standing, "error", NULL);
    json_object_foreach (json_object_get(standing, "groups"), label, group) {
        worst = !worst || is_more_pressing(group, worst) ? group : worst;
        if (!shows_data)
            continue;
        json_t *shown =
            json_pack("{ss so}", "label", label, "since", instant_in(group, "since_us"));
        json_object_update(shown, group);
        json_object_del(shown, "since_us");
        json_object_del(shown, "absent_us");
        json_array_append_new(groups, shown);
    }
    /* A whole answer without a row leaves no group to go by. */
    bool is_calm = json_object_get(standing, "groups") && !isnan(alert->missing);
    const char *state = worst ? states[urgency_of(worst)] : is_calm ? "ok" : "unknown";
    bool is_outdated = error && g_str_equal(state, "ok");
    g_autofree char *condition = roux_alert_condition(alert);
    return json_pack("{ss ss? ss sI ss so so sb ss? so}", "name", alert->name, "description",
                     roux_options_text(alert->options, "description", NULL), "condition", condition,
                     "every", (json_int_t)(alert->every_us / ROUX_US_PER_SECOND), "state",
                     is_outdated ? "unknown" : state, "since",
                     instant_in(is_outdated ? NULL : worst, "since_us"), "checked_at",
                     instant_in(standing, "checked_us"), "is_failing", error != NULL, "error",
                     shows_data ? error : NULL, "groups", groups);
}
