#include "base/zone.h"
#include "flow/cron.h"

#include <string.h>

enum { SEED = 20270328, N_LINES = 60, WINDOW_MINUTES = 5 * 24 * 60 };

static int64_t instant(const char *text)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, NULL);
    return g_date_time_to_unix(time) * ROUX_US_PER_SECOND;
}

/* `expected` is the next firings in UTC, without their seconds, and parted by spaces. */
static void assert_fires(const char *line, const char *zone_name, const char *after,
                         const char *expected)
{
    RouxCron cron;
    g_assert_true(roux_cron_parse(line, &cron, NULL));
    g_autoptr(GTimeZone) zone = roux_zone_new(zone_name, NULL);
    g_autoptr(GString) actual = g_string_new(NULL);
    for (int64_t us = instant(after); actual->len < strlen(expected);) {
        us = roux_cron_next(&cron, zone, us);
        g_autoptr(json_t) text = us == ROUX_NEVER ? json_string("never") : roux_instant_to_json(us);
        g_string_append_printf(actual, "%s%.16s", actual->len ? " " : "", json_string_value(text));
    }
    g_assert_cmpstr(actual->str, ==, expected);
}

static void assert_refused(const char *line, const char *expected)
{
    RouxCron cron;
    g_autoptr(RouxError) error = NULL;
    g_assert_false(roux_cron_parse(line, &cron, &error));
    g_assert_cmpstr(roux_error_root(error)->message, ==, expected);
    g_assert_nonnull(roux_error_root(error)->hint);
}

#define FRIDAY "2027-01-01T00:00:00Z"

static void test_fields(void)
{
    assert_fires(" 5,7-8\t3 * * * ", "UTC", FRIDAY,
                 "2027-01-01T03:05 2027-01-01T03:07 2027-01-01T03:08 2027-01-02T03:05");
    const char *const sundays[] = {"0 0 * * 0", "0 0 * * 7", "0 0 * * sUn", "@weekly"};
    for (size_t i = 0; i < G_N_ELEMENTS(sundays); i++)
        assert_fires(sundays[i], "UTC", FRIDAY, "2027-01-03T00:00 2027-01-10T00:00");
    assert_fires("0 0 * * Sat-Sun", "UTC", FRIDAY,
                 "2027-01-02T00:00 2027-01-03T00:00 2027-01-09T00:00");
    assert_fires("0 0 1 NOV-dec *", "UTC", FRIDAY,
                 "2027-11-01T00:00 2027-12-01T00:00 2028-11-01T00:00");
    assert_fires("@hourly", "Asia/Kathmandu", "1969-12-31T22:29:59Z", "1969-12-31T22:30");
}

static void test_refusals(void)
{
    assert_refused("0 30 2 * * *", "it has 6 fields, not 5");
    assert_refused("", "it has 0 fields, not 5");
    assert_refused("0 2 ? * MON", "the day of the month cannot be \"?\"");
    assert_refused("0 2 L * *", "the day of the month cannot be \"L\"");
    assert_refused("0 2 * * 5#3", "the day of the week cannot be \"5#3\"");
    assert_refused("0 2 * * monday", "the day of the week cannot be \"monday\"");
    assert_refused("60 * * * *", "the minute cannot be \"60\"");
    assert_refused("0 24 * * *", "the hour cannot be \"24\"");
    assert_refused("0 0 0 * *", "the day of the month cannot be \"0\"");
    assert_refused("1,,2 * * * *", "the minute cannot be \"\"");
    assert_refused("0 22-2 * * *", "the range 22-2 runs backwards");
    assert_refused("5/10 * * * *", "the step in 5/10 needs a range");
    assert_refused("*/0 * * * *", "the step of the minute cannot be \"0\"");
    assert_refused("*/90 * * * *", "the step of the minute cannot be \"90\"");
    assert_refused("@reboot", "there is no such nickname");
}

static void test_either_day_is_enough(void)
{
    assert_fires("0 6 13 * 5", "UTC", FRIDAY,
                 "2027-01-01T06:00 2027-01-08T06:00 2027-01-13T06:00 2027-01-15T06:00");
}

static void test_the_first_character_decides_what_is_restricted(void)
{
    assert_fires("0 6 */2 * 5", "UTC", FRIDAY, "2027-01-01T06:00 2027-01-15T06:00");
    assert_fires("0 6 1-31 * 5", "UTC", FRIDAY, "2027-01-01T06:00 2027-01-02T06:00");
}

static void test_steps_restart(void)
{
    assert_fires("*/45 * * * *", "UTC", FRIDAY, "2027-01-01T00:45 2027-01-01T01:00");
}

static void test_a_skipped_time_fires_once_after_the_jump(void)
{
    assert_fires("15,30 2 * * *", "America/New_York", "2024-03-10T00:00:00Z",
                 "2024-03-10T07:00 2024-03-11T06:15");
    assert_fires("15 2 * * *", "Australia/Lord_Howe", "2024-10-05T00:00:00Z",
                 "2024-10-05T15:30 2024-10-06T15:15");
}

static void test_a_repeated_time_fires_at_its_first(void)
{
    assert_fires("30 1 * * *", "America/New_York", "2024-11-03T00:00:00Z",
                 "2024-11-03T05:30 2024-11-04T06:30");
    assert_fires("30 1 * * *", "America/New_York", "2024-11-03T06:10:00Z", "2024-11-04T06:30");
    assert_fires("45 1 * * *", "Australia/Lord_Howe", "2024-04-06T00:00:00Z",
                 "2024-04-06T14:45 2024-04-07T15:15");
}

static void test_wildcards_follow_the_clock(void)
{
    assert_fires("*/30 2 * * *", "America/New_York", "2024-03-10T00:00:00Z", "2024-03-11T06:00");
    assert_fires("@hourly", "America/New_York", "2024-11-03T04:30:00Z",
                 "2024-11-03T05:00 2024-11-03T06:00 2024-11-03T07:00");
}

static void test_rare_and_impossible_dates(void)
{
    assert_refused("0 0 30 2 *", "it would never fire, as there is no such date");
    assert_refused("0 0 31 4,6 */2", "it would never fire, as there is no such date");
    assert_fires("0 0 30 2 mon", "UTC", FRIDAY, "2027-02-01T00:00");
    assert_fires("0 0 29 2 *", "Europe/Berlin", "2096-03-01T00:00:00Z", "2104-02-28T23:00");
    assert_fires("0 0 29 2 */7", "UTC", "2088-03-01T00:00:00Z", "2128-02-29T00:00");
    assert_fires("* 2 8-14 3 */7", "America/New_York", FRIDAY, "never");
    assert_fires("@yearly", "UTC", "9999-06-01T00:00:00Z", "never");
}

static void test_zones_are_iana_names(void)
{
    const char *const names[] = {"UTC+3", "+02:00", "", "Europe", "localtime", "Etc/../UTC"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_null(roux_zone_new(names[i], NULL));
}

/* The model shares no code with what it checks: it makes its own lines, and watches a clock. */

typedef struct {
    bool matches[60], is_star;
} Field;

enum { MINUTE, HOUR, DAY, MONTH, WEEKDAY, N_FIELDS };

static Field random_field(GRand *random, int which, GString *line)
{
    static const int least[] = {0, 0, 1, 1, 0}, most[] = {59, 23, 31, 12, 6};
    static const int percent_starred[] = {25, 25, 70, 90, 70};
    Field field = {.is_star = g_rand_int_range(random, 0, 100) < percent_starred[which]};
    for (int i = 0, n = field.is_star ? 1 : g_rand_int_range(random, 1, 4); i < n; i++) {
        int first = least[which], last = most[which];
        int step = g_rand_boolean(random) ? 1 : g_rand_int_range(random, 1, last / 2);
        if (field.is_star) {
            g_string_append_printf(line, " */%d", step);
        } else { /* clocks change in the small hours; every month has its first 28 days */
            first = g_rand_int_range(random, first,
                                     which == HOUR  ? 4
                                     : which == DAY ? 29
                                                    : last + 1);
            last = g_rand_boolean(random) ? first : g_rand_int_range(random, first, last + 1);
            g_string_append_printf(line, "%c%d-%d/%d", i ? ',' : ' ', first, last, step);
        }
        for (int value = first; value <= last; value += step)
            field.matches[value] = true;
    }
    return field;
}

static bool model_matches(const Field *fields, time_t wall)
{
    struct tm time;
    gmtime_r(&wall, &time);
    bool day = fields[DAY].matches[time.tm_mday], weekday = fields[WEEKDAY].matches[time.tm_wday];
    return fields[MINUTE].matches[time.tm_min] && fields[HOUR].matches[time.tm_hour] &&
           fields[MONTH].matches[time.tm_mon + 1] &&
           (fields[DAY].is_star || fields[WEEKDAY].is_star ? day && weekday : day || weekday);
}

/* A fixed time fires when the clock first gets to it or past it. */
static bool model_fires(const Field *fields, time_t wall, time_t *furthest)
{
    if (fields[MINUTE].is_star || fields[HOUR].is_star)
        return model_matches(fields, wall);
    bool fires = false;
    while (*furthest < wall)
        fires |= model_matches(fields, *furthest += 60);
    return fires;
}

/* Returns how often a random line fired. */
static int compare_with_model(GRand *random, GTimeZone *zone, int64_t start_us, const time_t *walls)
{
    g_autoptr(GString) line = g_string_new(NULL);
    Field fields[N_FIELDS];
    for (int i = 0; i < N_FIELDS; i++)
        fields[i] = random_field(random, i, line);
    RouxCron cron;
    g_assert_true(roux_cron_parse(line->str, &cron, NULL));
    int n_firings = 0;
    time_t furthest = walls[0];
    int64_t next_us = roux_cron_next(&cron, zone, start_us);
    for (int minute = 1; minute < WINDOW_MINUTES; minute++) {
        int64_t us = start_us + minute * ROUX_US_PER_MINUTE;
        bool fires = model_fires(fields, walls[minute], &furthest);
        if (fires != (next_us == us))
            g_error("\"%s\" in %s, at minute %d", line->str, g_time_zone_get_identifier(zone),
                    minute);
        n_firings += fires;
        if (fires || g_rand_int_range(random, 0, 60) == 0) /* from anywhere, not just a firing */
            next_us = roux_cron_next(&cron, zone, us + g_rand_int_range(random, 0, 60000000));
    }
    return n_firings;
}

static void test_against_a_model(void)
{
    static const char *const windows[][2] = {
        {"UTC", "2028-02-27T00:00:00Z"},
        {"America/New_York", "2024-03-08T00:00:00Z"},
        {"America/New_York", "2024-11-01T00:00:00Z"},
        {"Europe/Berlin", "2027-03-26T00:00:00Z"},
        {"Europe/Berlin", "2027-10-29T00:00:00Z"},
        {"Australia/Lord_Howe", "2024-04-04T00:00:00Z"}, /* by half an hour */
        {"Australia/Lord_Howe", "2024-10-03T00:00:00Z"},
        {"America/Havana", "2024-03-08T00:00:00Z"}, /* at midnight */
        {"America/Havana", "2024-11-01T00:00:00Z"},
        {"Antarctica/Troll", "2024-10-25T00:00:00Z"}, /* by two hours */
        {"Pacific/Apia", "2011-12-28T00:00:00Z"},     /* by a whole day */
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autofree time_t *walls = g_new(time_t, WINDOW_MINUTES);
    for (size_t i = 0; i < G_N_ELEMENTS(windows); i++) {
        g_autoptr(GTimeZone) zone = roux_zone_new(windows[i][0], NULL);
        int64_t start_us = instant(windows[i][1]);
        g_setenv("TZ", windows[i][0], true);
        tzset();
        for (int minute = 0; minute < WINDOW_MINUTES; minute++) {
            time_t now = start_us / ROUX_US_PER_SECOND + minute * 60;
            walls[minute] = now + localtime_r(&now, &(struct tm){0})->tm_gmtoff;
        }
        int n_firings = 0;
        for (int line = 0; line < N_LINES; line++)
            n_firings += compare_with_model(random, zone, start_us, walls);
        g_assert_cmpint(n_firings, >, N_LINES);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cron/fields", test_fields);
    g_test_add_func("/cron/refusals", test_refusals);
    g_test_add_func("/cron/either_day", test_either_day_is_enough);
    g_test_add_func("/cron/restricted", test_the_first_character_decides_what_is_restricted);
    g_test_add_func("/cron/steps", test_steps_restart);
    g_test_add_func("/cron/gap", test_a_skipped_time_fires_once_after_the_jump);
    g_test_add_func("/cron/repeat", test_a_repeated_time_fires_at_its_first);
    g_test_add_func("/cron/wildcards", test_wildcards_follow_the_clock);
    g_test_add_func("/cron/rare_dates", test_rare_and_impossible_dates);
    g_test_add_func("/cron/zones", test_zones_are_iana_names);
    g_test_add_func("/cron/model", test_against_a_model);
    return g_test_run();
}
