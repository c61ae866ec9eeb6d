#include "flow/schedule.h"

#include "base/duration.h"
#include "base/options.h"
#include "base/suggest.h"
#include "base/zone.h"
#include "flow/declaration.h"
#include "flow/receivers.h"

enum { DEFAULT_TIMEOUT_SECONDS = 6 * 3600, DEFAULT_POLL_SECONDS = 10 };

static const RouxOptionSpec schedule_options[] = {
    {"cron", ROUX_OPTION_TEXT, false},
    {"zone", ROUX_OPTION_TEXT, false},
    {"catch_up", ROUX_OPTION_TEXT, false},
    {"on_change", ROUX_OPTION_TEXTS, false},
    {"poll", ROUX_OPTION_SCALAR, false},
    {"after", ROUX_OPTION_TEXTS, false},
    {"build", ROUX_OPTION_TEXTS, false},
    {"tags", ROUX_OPTION_TEXTS, false},
    {"downstream", ROUX_OPTION_BOOLEAN, false},
    {"timeout", ROUX_OPTION_SCALAR, false},
    {"on_failure", ROUX_OPTION_TABLE, false},
    {"description", ROUX_OPTION_TEXT, false},
    {0},
};

static const char *const catch_up_names[] = {"none", "latest", "all"};

static bool check_triggers(const json_t *options, const char **culprit, RouxError **err)
{
    static const char *const needs[][2] = {
        {"zone", "cron"}, {"catch_up", "cron"}, {"poll", "on_change"}};
    if (!json_object_get(options, "cron") && !roux_options_item(options, "on_change", 0) &&
        !roux_options_item(options, "after", 0)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "nothing triggers it");
        return roux_error_hint(err, "Give it \"cron\", \"on_change\" or \"after\".");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        *culprit = needs[i][0];
        if (json_object_get(options, *culprit) && !json_object_get(options, needs[i][1])) {
            roux_error_set(err, ROUX_ERROR_USAGE, "option \"%s\" has no effect without \"%s\"",
                           *culprit, needs[i][1]);
            return roux_error_hint(err, "Add the one, or remove the other.");
        }
    }
    return true;
}

static bool read_catch_up(RouxSchedule *schedule, RouxError **err)
{
    const char *name = roux_options_text(schedule->options, "catch_up", "latest");
    for (size_t i = 0; i < G_N_ELEMENTS(catch_up_names); i++) {
        schedule->catch_up = (RouxCatchUp)i;
        if (g_str_equal(name, catch_up_names[i]))
            return true;
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "catch_up cannot be \"%s\"", name);
    return roux_error_suggest(err, name, catch_up_names, G_N_ELEMENTS(catch_up_names));
}

static bool read_clock(RouxSchedule *schedule, const char **culprit, RouxError **err)
{
    schedule->cron_line = roux_options_text(schedule->options, "cron", NULL);
    if (!schedule->cron_line)
        return true;
    *culprit = "cron";
    if (!roux_check_env_is_set(json_object_get(schedule->options, "cron"), err) ||
        !roux_cron_parse(schedule->cron_line, &schedule->cron, err))
        return false;
    *culprit = "zone";
    schedule->zone_name = roux_options_text(schedule->options, "zone", "UTC");
    if (!roux_check_env_is_set(json_object_get(schedule->options, "zone"), err) ||
        !(schedule->zone = roux_zone_new(schedule->zone_name, err)))
        return false;
    *culprit = "catch_up";
    return read_catch_up(schedule, err);
}

RouxSchedule *roux_schedule_new(const char *name, json_t *options, const char **culprit,
                                RouxError **err)
{
    g_autoptr(RouxSchedule) schedule = g_new(RouxSchedule, 1);
    *schedule = (RouxSchedule){g_strdup(name), json_incref(options),
                               .timeout_seconds = DEFAULT_TIMEOUT_SECONDS,
                               .poll_seconds = DEFAULT_POLL_SECONDS};
    if (!roux_options_check(options, schedule_options, NULL, culprit, err) ||
        !check_triggers(options, culprit, err) || !read_clock(schedule, culprit, err) ||
        !roux_duration_option(options, *culprit = "timeout", &schedule->timeout_seconds, err) ||
        !roux_duration_option(options, *culprit = "poll", &schedule->poll_seconds, err) ||
        !roux_receivers_check(options, *culprit = "on_failure", err))
        return NULL;
    return g_steal_pointer(&schedule);
}

void roux_schedule_free(RouxSchedule *schedule)
{
    if (!schedule)
        return;
    g_clear_pointer(&schedule->zone, g_time_zone_unref);
    json_decref(schedule->options);
    g_free(schedule->name);
    g_free(schedule);
}

const RouxSchedule *roux_schedule_find(const GPtrArray *schedules, const char *name,
                                       RouxError **err)
{
    g_autofree const char **names = g_new(const char *, schedules->len);
    for (size_t i = 0; i < schedules->len; i++) {
        const RouxSchedule *schedule = schedules->pdata[i];
        if (g_str_equal(names[i] = schedule->name, name))
            return schedule;
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no schedule \"%s\"", name);
    roux_error_suggest(err, name, names, schedules->len);
    roux_error_hint(err, "Declare it in flow.lua: schedule \"%s\" { cron = \"30 2 * * *\" }", name);
    return NULL;
}

int64_t roux_schedule_next(const RouxSchedule *schedule, int64_t after_us)
{
    return schedule->zone ? roux_cron_next(&schedule->cron, schedule->zone, after_us) : ROUX_NEVER;
}

bool roux_schedule_follows(const RouxSchedule *schedule, const char *leader)
{
    const char *name;
    for (size_t i = 0; (name = roux_options_item(schedule->options, "after", i)); i++)
        if (g_str_equal(name, leader))
            return true;
    return false;
}

static json_t *list_of(const json_t *options, const char *name)
{
    const json_t *list = json_object_get(options, name);
    return list ? json_deep_copy(list) : json_array();
}

json_t *roux_schedule_describe(const RouxSchedule *schedule)
{
    const json_t *options = schedule->options;
    return json_pack("{ss ss? ss? ss? so so so so sb sf sb ss?}", "name", schedule->name, "cron",
                     schedule->cron_line, "zone", schedule->zone_name, "catch_up",
                     schedule->zone ? catch_up_names[schedule->catch_up] : NULL, "on_change",
                     list_of(options, "on_change"), "after", list_of(options, "after"), "build",
                     list_of(options, "build"), "tags", list_of(options, "tags"), "downstream",
                     roux_options_boolean(options, "downstream", false), "timeout",
                     schedule->timeout_seconds, "on_failure",
                     json_object_get(options, "on_failure") != NULL, "description",
                     roux_options_text(options, "description", NULL));
}
