#include "base/duration.h"

#include "base/number.h"

enum { MAX_SECONDS = 2000000000 };

static const struct {
    const char *names[5];
    double seconds;
} units[] = {
    {{"ms", "millisecond", "milliseconds"}, 0.001},
    {{"", "s", "second", "seconds"}, 1},
    {{"m", "min", "minute", "minutes"}, 60},
    {{"h", "hour", "hours"}, 3600},
    {{"d", "day", "days"}, 86400},
    {{"w", "week", "weeks"}, 7 * 86400},
};

/* Zero for a text that is no duration. */
static double parse(const char *text)
{
    double count = 0;
    const char *unit = roux_quantity_parse(text, &count);
    for (size_t i = 0; unit && i < G_N_ELEMENTS(units); i++)
        if (g_strv_contains(units[i].names, unit))
            return count * units[i].seconds;
    return 0;
}

bool roux_duration_from_json(const json_t *json, double *seconds, RouxError **err)
{
    *seconds = json_is_string(json) ? parse(json_string_value(json)) : json_number_value(json);
    if (*seconds > 0 && *seconds < MAX_SECONDS)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "the value is not a length of time");
    return roux_error_hint(err, "Give a positive number of seconds, or a text such as \"90s\", "
                                "\"15m\", \"2h\" or \"3 days\".");
}

bool roux_duration_option(const json_t *options, const char *name, double *seconds, RouxError **err)
{
    const json_t *value = json_object_get(options, name);
    return !value || roux_duration_from_json(value, seconds, err) ||
           roux_error_wrap(err, "option \"%s\"", name);
}
