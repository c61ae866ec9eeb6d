/* A cron line against a zone's clock. Times here are in seconds: an instant counts from the epoch,
 * and a wall time is what the zone's clock shows, counted as if it were UTC. */
#include "base/calendar.h"
#include "base/zone.h"
#include "flow/cron.h"

enum {
    MINUTE = 60,
    HOUR = 3600,
    DAY = 86400,
    EPOCH_WEEKDAY = 4,
    SEARCH_DAYS = 41 * 366, /* 29 February returns to a given weekday within 40 years */
};

static bool matches_day(const RouxCron *cron, int64_t days)
{
    RouxCivilDate date = roux_date_to_civil(days);
    bool by_day = roux_cron_field_has(cron->day, date.day);
    bool by_weekday = roux_cron_field_has(cron->weekday, (days % 7 + 7 + EPOCH_WEEKDAY) % 7);
    bool needs_both = cron->day.is_star || cron->weekday.is_star;
    return roux_cron_field_has(cron->month, date.month) &&
           (needs_both ? by_day && by_weekday : by_day || by_weekday);
}

/* The first wall time past `wall` that the line names, up to `last_day`; or ROUX_NEVER. */
static int64_t next_wall(const RouxCron *cron, int64_t wall, int64_t last_day)
{
    int64_t start = (roux_floor_divide(wall, MINUTE) + 1) * MINUTE;
    for (int64_t day = MAX(roux_floor_divide(start, DAY), ROUX_MIN_DAY); day <= last_day; day++) {
        if (!matches_day(cron, day))
            continue;
        for (int64_t time = MAX(start - day * DAY, 0); time < DAY; time += MINUTE)
            if (roux_cron_field_has(cron->hour, time / HOUR) &&
                roux_cron_field_has(cron->minute, time % HOUR / MINUTE))
                return day * DAY + time;
    }
    return ROUX_NEVER;
}

/* The instant at which the offset changes, between one before that and one after. */
static int64_t find_jump(GTimeZone *zone, int64_t before, int64_t after)
{
    int64_t old_offset = roux_zone_offset(zone, before);
    while (after - before > 1) {
        int64_t middle = before + (after - before) / 2;
        *(roux_zone_offset(zone, middle) == old_offset ? &before : &after) = middle;
    }
    return after;
}

/* When a wall time fires, if that is past `after`; or ROUX_NEVER. GLib's own conversion will not
 * do, since it takes the second of two occurrences. */
static int64_t firing_of(const RouxCron *cron, GTimeZone *zone, int64_t wall, int64_t after)
{
    int64_t by_old = wall - roux_zone_offset(zone, wall - DAY),
            by_new = wall - roux_zone_offset(zone, wall + DAY);
    bool shows_by_old = by_old + roux_zone_offset(zone, by_old) == wall;
    bool shows_by_new = by_new + roux_zone_offset(zone, by_new) == wall;
    if (cron->minute.is_star || cron->hour.is_star) {
        if (shows_by_old && by_old > after)
            return by_old;
        return shows_by_new && by_new > after ? by_new : ROUX_NEVER;
    }
    int64_t once = shows_by_old ? by_old : shows_by_new ? by_new : find_jump(zone, by_new, by_old);
    return once > after ? once : ROUX_NEVER;
}

/* Where the clock goes back, a later wall time can be an earlier instant. So the search starts from
 * the least that the clock will show, and goes on until no wall time could come sooner. */
int64_t roux_cron_next(const RouxCron *cron, GTimeZone *zone, int64_t after_us)
{
    int64_t after = roux_floor_divide(after_us, ROUX_US_PER_SECOND), best = ROUX_NEVER;
    int64_t last_day = MIN(roux_floor_divide(after, DAY) + SEARCH_DAYS, ROUX_MAX_DAY - 1);
    int64_t wall = after + MIN(roux_zone_offset(zone, after), roux_zone_offset(zone, after + DAY));
    while ((wall = next_wall(cron, wall, last_day)) != ROUX_NEVER) {
        if (wall - MAX(roux_zone_offset(zone, wall - DAY), roux_zone_offset(zone, wall + DAY)) >=
            best)
            break;
        int64_t firing = firing_of(cron, zone, wall, after);
        best = MIN(best, firing);
    }
    return best == ROUX_NEVER ? ROUX_NEVER : best * ROUX_US_PER_SECOND;
}
