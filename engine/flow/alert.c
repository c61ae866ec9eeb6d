#include "flow/alert.h"

#include <math.h>

#include "base/calendar.h"
#include "base/duration.h"
#include "base/options.h"
#include "base/suggest.h"
#include "flow/receivers.h"

enum { DEFAULT_PAST = 7, MAX_PAST = 100 };

static const RouxOptionSpec specs[] = {
    {"query", ROUX_OPTION_TEXT, true},        {"connection", ROUX_OPTION_TEXT, false},
    {"every", ROUX_OPTION_SCALAR, false},     {"window", ROUX_OPTION_SCALAR, false},
    {"delay", ROUX_OPTION_SCALAR, false},     {"above", ROUX_OPTION_SCALAR, false},
    {"below", ROUX_OPTION_SCALAR, false},     {"deviation", ROUX_OPTION_SCALAR, false},
    {"past", ROUX_OPTION_INTEGER, false},     {"season", ROUX_OPTION_SCALAR, false},
    {"direction", ROUX_OPTION_TEXT, false},   {"for_at_least", ROUX_OPTION_SCALAR, false},
    {"missing", ROUX_OPTION_SCALAR, false},   {"timeout", ROUX_OPTION_SCALAR, false},
    {"notify", ROUX_OPTION_TABLE, false},     {"on_failure", ROUX_OPTION_TABLE, false},
    {"description", ROUX_OPTION_TEXT, false}, {0},
};

static bool read_time(const json_t *options, const char *name, int64_t *us, const char **culprit,
                      RouxError **err)
{
    double seconds = 0;
    if (!json_object_get(options, *culprit = name))
        return true;
    if (!roux_duration_option(options, name, &seconds, err))
        return false;
    *us = llround(seconds * ROUX_US_PER_SECOND);
    return (*us > 0 && *us % ROUX_US_PER_SECOND == 0) ||
           roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" must be a whole number of seconds", name);
}

static bool read_times(RouxAlert *self, const char **culprit, RouxError **err)
{
    const json_t *options = self->options;
    self->every_us = self->timeout_us = G_TIME_SPAN_MINUTE;
    if (!read_time(options, "every", &self->every_us, culprit, err))
        return false;
    self->window_us = self->every_us;
    return read_time(options, "window", &self->window_us, culprit, err) &&
           read_time(options, "delay", &self->delay_us, culprit, err) &&
           read_time(options, "for_at_least", &self->hold_us, culprit, err) &&
           read_time(options, "season", &self->season_us, culprit, err) &&
           read_time(options, "timeout", &self->timeout_us, culprit, err);
}

static bool read_number(const json_t *options, const char *name, double *number,
                        const char **culprit, RouxError **err)
{
    const json_t *value = json_object_get(options, *culprit = name);
    *number = value ? json_number_value(value) : NAN;
    if (!value || json_is_number(value))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" must be a number", name);
    return roux_error_hint(err, "Write it without quotes, or within tonumber().");
}

static bool read_condition(RouxAlert *self, const char **culprit, RouxError **err)
{
    const json_t *options = self->options;
    if (!read_number(options, "missing", &self->missing, culprit, err) ||
        !read_number(options, "deviation", &self->deviation, culprit, err) ||
        !read_number(options, "above", &self->above, culprit, err) ||
        !read_number(options, "below", &self->below, culprit, err))
        return false;
    if (self->below > self->above) {
        roux_error_set(err, ROUX_ERROR_USAGE, "every value is above %g or below %g", self->above,
                       self->below);
        return roux_error_hint(err, "With both, it fires outside the range from \"below\" up to "
                                    "\"above\". Swap them.");
    }
    if (!isnan(self->above) || !isnan(self->below) || !isnan(self->deviation))
        return true;
    *culprit = NULL;
    roux_error_set(err, ROUX_ERROR_USAGE, "nothing makes it fire");
    return roux_error_hint(err, "Give it \"above\", \"below\" or \"deviation\".");
}

static bool check_no_past(const json_t *options, const char **culprit, RouxError **err)
{
    static const char *const names[] = {"past", "season", "direction"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (json_object_get(options, *culprit = names[i])) {
            roux_error_set(err, ROUX_ERROR_USAGE,
                           "option \"%s\" has no effect without \"deviation\"", names[i]);
            return roux_error_hint(err, "Add the one, or remove the other.");
        }
    }
    return true;
}

static bool read_past(RouxAlert *self, const char **culprit, RouxError **err)
{
    static const char *const directions[] = {"up", "down", "both", NULL};
    if (isnan(self->deviation))
        return check_no_past(self->options, culprit, err);
    *culprit = "deviation";
    if (self->deviation <= 0)
        return roux_error_set(err, ROUX_ERROR_USAGE, "\"deviation\" must be more than 0");
    self->n_past = roux_options_integer(self->options, *culprit = "past", DEFAULT_PAST);
    if (self->n_past < ROUX_LEAST_PAST || self->n_past > MAX_PAST)
        return roux_error_set(err, ROUX_ERROR_USAGE, "\"past\" must be from %d to %d",
                              ROUX_LEAST_PAST, MAX_PAST);
    *culprit = "season";
    if (self->season_us && self->season_us < self->window_us)
        return roux_error_set(err, ROUX_ERROR_USAGE, "the season is shorter than the window");
    const char *direction = roux_options_text(self->options, *culprit = "direction", "both");
    self->minds_rise = !g_str_equal(direction, "down");
    self->minds_fall = !g_str_equal(direction, "up");
    if (g_strv_contains(directions, direction))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "direction cannot be \"%s\"", direction);
    return roux_error_suggest(err, direction, directions, G_N_ELEMENTS(directions) - 1);
}

RouxAlert *roux_alert_new(const char *name, json_t *options, const char **culprit, RouxError **err)
{
    g_autoptr(RouxAlert) self = g_new(RouxAlert, 1);
    *self = (RouxAlert){g_strdup(name), .options = json_incref(options)};
    bool is_valid = roux_options_check(options, specs, NULL, culprit, err) &&
                    read_times(self, culprit, err) && read_condition(self, culprit, err) &&
                    read_past(self, culprit, err) &&
                    roux_receivers_check(options, *culprit = "notify", err) &&
                    roux_receivers_check(options, *culprit = "on_failure", err);
    return is_valid ? g_steal_pointer(&self) : NULL;
}

void roux_alert_free(RouxAlert *alert)
{
    if (!alert)
        return;
    json_decref(alert->options);
    g_free(alert->name);
    g_free(alert);
}

const RouxAlert *roux_alert_find(const GPtrArray *alerts, const char *name, RouxError **err)
{
    g_autofree const char **names = g_new(const char *, alerts->len);
    for (size_t i = 0; i < alerts->len; i++) {
        const RouxAlert *alert = alerts->pdata[i];
        if (g_str_equal(names[i] = alert->name, name))
            return alert;
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no alert \"%s\"", name);
    roux_error_suggest(err, name, names, alerts->len);
    roux_error_hint(err, "Declare it in flow.lua: alert \"%s\" { query = ..., above = 100 }", name);
    return NULL;
}

char *roux_alert_condition(const RouxAlert *alert)
{
    GString *text = g_string_new(NULL);
    if (!isnan(alert->above))
        g_string_append_printf(text, "above %.15g", alert->above);
    if (!isnan(alert->below))
        g_string_append_printf(text, "%sbelow %.15g", text->len ? " or " : "", alert->below);
    if (alert->n_past)
        g_string_append_printf(text, "%s%.15g deviations %s its past", text->len ? ", and " : "",
                               alert->deviation,
                               !alert->minds_fall  ? "over"
                               : alert->minds_rise ? "from"
                                                   : "under");
    return g_string_free(text, false);
}
