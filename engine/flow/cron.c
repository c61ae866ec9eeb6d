/* Reading a cron line. */
#include "flow/cron.h"

#include <string.h>

#include "base/suggest.h"

enum { N_FIELDS = 5, LATE_SUNDAY = 7, A_LEAP_YEAR = 2000 };

typedef struct {
    const char *name;
    int least, most;
    const char *words[13]; /* for the values from `least` on */
} Kind;

static const Kind kinds[N_FIELDS] = {
    {"minute", 0, 59, {0}},
    {"hour", 0, 23, {0}},
    {"day of the month", 1, 31, {0}},
    {"month",
     1,
     12,
     {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"}},
    {"day of the week", 0, LATE_SUNDAY, {"sun", "mon", "tue", "wed", "thu", "fri", "sat"}},
};

static bool parse_number(const char *text, int least, int most, int *value)
{
    guint64 number = 0;
    bool parsed = g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL);
    *value = (int)number;
    return parsed;
}

static bool parse_value(const Kind *kind, const char *text, int *value, RouxError **err)
{
    if (parse_number(text, kind->least, kind->most, value))
        return true;
    int n_words = 0;
    for (; kind->words[n_words]; n_words++) {
        *value = kind->least + n_words;
        if (g_ascii_strcasecmp(text, kind->words[n_words]) == 0)
            return true;
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "the %s cannot be \"%s\"", kind->name, text);
    if (strpbrk(text, "?#") || g_str_has_suffix(text, "L") || g_str_has_suffix(text, "W"))
        return roux_error_hint(err, "Roux has none of Quartz's ?, L, W and #. For ?, write *.");
    if (n_words)
        return roux_error_hint(err, "Use %d to %d, or %s to %s.", kind->least, kind->most,
                               kind->words[0], kind->words[n_words - 1]);
    return roux_error_hint(err, "Use %d to %d.", kind->least, kind->most);
}

/* Ends `text` at the separator, and gives what follows it; NULL if there is none. */
static char *cut(char *text, char separator)
{
    char *at = strchr(text, separator);
    if (at)
        *at++ = '\0';
    return at;
}

static bool parse_range(const Kind *kind, const char *from, const char *to, int *first, int *last,
                        RouxError **err)
{
    if (!parse_value(kind, from, first, err) || !parse_value(kind, to, last, err))
        return false;
    if (kind->most == LATE_SUNDAY && *last == 0 && *first > 0)
        *last = LATE_SUNDAY;
    if (*first <= *last)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "the range %s-%s runs backwards", from, to);
    return roux_error_hint(err, "Write it as two: %s-%d,%d-%s.", from, kind->most, kind->least, to);
}

/* A star, a value or a range, and perhaps a step. */
static bool parse_item(const Kind *kind, char *item, uint64_t *values, RouxError **err)
{
    const char *step_text = cut(item, '/'), *to = cut(item, '-');
    bool is_all = g_str_equal(item, "*") && !to;
    int first = kind->least, last = kind->most, step = 1;
    if (!is_all && !parse_range(kind, item, to ? to : item, &first, &last, err))
        return false;
    if (step_text && !is_all && !to) {
        roux_error_set(err, ROUX_ERROR_USAGE, "the step in %s/%s needs a range", item, step_text);
        return roux_error_hint(err, "Write %s-%d/%s.", item, kind->most, step_text);
    }
    if (step_text && !parse_number(step_text, 1, kind->most + 1, &step)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "the step of the %s cannot be \"%s\"", kind->name,
                       step_text);
        return roux_error_hint(err, "Use 1 to %d: a step counts within its own field.", kind->most);
    }
    for (int value = first; value <= last; value += step)
        *values |= UINT64_C(1) << (kind->most == LATE_SUNDAY ? value % LATE_SUNDAY : value);
    return true;
}

static bool parse_field(const Kind *kind, const char *text, RouxCronField *field, RouxError **err)
{
    *field = (RouxCronField){.is_star = text[0] == '*'};
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++)
        if (!parse_item(kind, *item, &field->values, err))
            return false;
    return true;
}

static bool check_date_exists(const RouxCron *cron, RouxError **err)
{
    if (!cron->day.is_star && !cron->weekday.is_star)
        return true; /* the weekday alone is enough */
    for (int month = 1; month <= 12; month++)
        for (int day = 1; day <= g_date_get_days_in_month(month, A_LEAP_YEAR); day++)
            if (roux_cron_field_has(cron->month, month) && roux_cron_field_has(cron->day, day))
                return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "it would never fire, as there is no such date");
    return roux_error_hint(err,
                           "The day of the month is the third field, and the month the fourth.");
}

static const char *expand_nickname(const char *nickname, RouxError **err)
{
    static const char *const names[] = {"@hourly",  "@daily",  "@midnight", "@weekly",
                                        "@monthly", "@yearly", "@annually"};
    static const char *const lines[] = {"0 * * * *", "0 0 * * *", "0 0 * * *", "0 0 * * 0",
                                        "0 0 1 * *", "0 0 1 1 *", "0 0 1 1 *"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(nickname, names[i]))
            return lines[i];
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no such nickname");
    roux_error_suggest(err, nickname, names, G_N_ELEMENTS(names));
    return NULL;
}

static bool parse_fields(const char *line, RouxCron *cron, RouxError **err)
{
    /* Not at the ends, where a space that trimming has left would make an empty field. */
    g_auto(GStrv) texts = g_regex_split_simple("(?<=\\S)\\s+(?=\\S)", line, 0, 0);
    guint n = g_strv_length(texts);
    if (n != N_FIELDS) {
        roux_error_set(err, ROUX_ERROR_USAGE, "it has %u field%s, not 5", n, n == 1 ? "" : "s");
        return roux_error_hint(err, "Give the minute, hour, day of the month, month and day of the "
                                    "week, as in \"30 2 * * *\". There are no seconds or years.");
    }
    RouxCronField *const fields[N_FIELDS] = {&cron->minute, &cron->hour, &cron->day, &cron->month,
                                             &cron->weekday};
    for (size_t i = 0; i < N_FIELDS; i++)
        if (!parse_field(&kinds[i], texts[i], fields[i], err))
            return false;
    return check_date_exists(cron, err);
}

bool roux_cron_parse(const char *line, RouxCron *cron, RouxError **err)
{
    g_autofree char *trimmed = g_strstrip(g_utf8_make_valid(line, -1));
    const char *fields = trimmed[0] == '@' ? expand_nickname(trimmed, err) : trimmed;
    return (fields && parse_fields(fields, cron, err)) ||
           roux_error_wrap(err, "cron \"%s\"", trimmed);
}
