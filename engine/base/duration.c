#include "base/duration.h"

#include <string.h>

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
    size_t length = strspn(text, G_CSET_DIGITS ".");
    const char *unit = text + length + strspn(text + length, " ");
    double count;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_strv_contains(units[i].names, unit) && roux_double_parse(text, length, &count))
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
