/* Three lines: a zone, an instant, and a cron line. Its next firings are checked against a clock.
 */
#include <string.h>

#include "base/zone.h"
#include "flow/cron.h"
#include "fuzz/fuzz.h"

enum { MINUTE = 60, DAY = 86400, N_FIRINGS = 3, WATCHED_MINUTES = 150 };

/* Their clocks have jumped by half an hour, by two hours, at midnight, and by a whole day. */
static GTimeZone *zone_called(const char *name)
{
    static const char *const names[] = {
        "UTC",
        "America/New_York",
        "Europe/Dublin",
        "Australia/Lord_Howe",
        "Antarctica/Troll",
        "America/Havana",
        "Pacific/Apia",
        "Pacific/Kwajalein",
    };
    static GTimeZone *zones[G_N_ELEMENTS(names)];
    size_t i = G_N_ELEMENTS(names) - 1;
    while (i > 0 && strcmp(name, names[i]) != 0)
        i--;
    if (!zones[i])
        zones[i] = roux_zone_new(names[i], NULL);
    return zones[i];
}

static bool names_wall_time(const RouxCron *cron, time_t wall)
{
    struct tm time;
    gmtime_r(&wall, &time);
    bool day = roux_cron_field_has(cron->day, time.tm_mday);
    bool weekday = roux_cron_field_has(cron->weekday, time.tm_wday);
    return time.tm_sec == 0 && roux_cron_field_has(cron->minute, time.tm_min) &&
           roux_cron_field_has(cron->hour, time.tm_hour) &&
           roux_cron_field_has(cron->month, time.tm_mon + 1) &&
           (cron->day.is_star || cron->weekday.is_star ? day && weekday : day || weekday);
}

static int64_t wall_at(GTimeZone *zone, int64_t instant)
{
    return instant + roux_zone_offset(zone, instant);
}

/* The rule of cron.h, for one instant. */
static bool fires_at(const RouxCron *cron, GTimeZone *zone, int64_t instant)
{
    int64_t wall = wall_at(zone, instant);
    if (cron->minute.is_star || cron->hour.is_star)
        return names_wall_time(cron, wall);
    int64_t by_old_offset = wall - roux_zone_offset(zone, instant - DAY);
    if (by_old_offset < instant && wall_at(zone, by_old_offset) == wall)
        return false; /* the clock has shown this already */
    int64_t first_minute = roux_floor_divide(wall_at(zone, instant - 1), MINUTE) + 1;
    for (int64_t passed = first_minute * MINUTE; passed <= wall; passed += MINUTE)
        if (names_wall_time(cron, passed))
            return true;
    return false;
}

static void check_firing(const RouxCron *cron, GTimeZone *zone, int64_t after_us, int64_t next_us)
{
    g_assert_cmpint(next_us, >, after_us);
    if (next_us != ROUX_NEVER) {
        g_assert_true(fires_at(cron, zone, next_us / ROUX_US_PER_SECOND));
        g_assert_cmpint(roux_cron_next(cron, zone, next_us - 1), ==, next_us);
    }
    int64_t instant = roux_floor_divide(after_us, ROUX_US_PER_MINUTE) * MINUTE;
    for (int i = 0; i < WATCHED_MINUTES && (instant += MINUTE) * ROUX_US_PER_SECOND < next_us; i++)
        g_assert_false(fires_at(cron, zone, instant));
}

static bool is_within(RouxCronField field, int least, int most)
{
    return field.values && field.values >> (most + 1) == 0 && field.values % (1U << least) == 0;
}

bool fuzz_cron(FuzzInput input)
{
    g_autofree char *zone_name = fuzz_take_line(&input), *start = fuzz_take_line(&input);
    g_autofree char *line = fuzz_take_rest(&input);
    RouxError *error = NULL;
    RouxCron cron;
    if (!roux_cron_parse(line, &cron, &error))
        return fuzz_refused(&error);
    g_assert_true(is_within(cron.minute, 0, 59) && is_within(cron.hour, 0, 23));
    g_assert_true(is_within(cron.day, 1, 31) && is_within(cron.month, 1, 12));
    g_assert_true(is_within(cron.weekday, 0, 6));

    RouxValue time;
    if (!roux_time_parse(start, strlen(start), &time) || time.type.kind == ROUX_DATE)
        return false;
    GTimeZone *zone = zone_called(zone_name);
    int64_t after_us = time.i64;
    for (int i = 0; i < N_FIRINGS && after_us != ROUX_NEVER; i++) {
        int64_t next_us = roux_cron_next(&cron, zone, after_us);
        /* Nothing fires in the calendar's first and last days. */
        if (roux_date_of(after_us) > ROUX_MIN_DAY && roux_date_of(after_us) < ROUX_MAX_DAY - 2)
            check_firing(&cron, zone, after_us, next_us);
        after_us = next_us;
    }
    return true;
}
