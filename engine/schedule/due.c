#include "schedule/due.h"

static int64_t start_of_minute(int64_t us)
{
    return roux_floor_divide(us, ROUX_US_PER_MINUTE) * ROUX_US_PER_MINUTE;
}

static RouxDue decide(const RouxSchedule *schedule, int64_t settled_us, int64_t now_us)
{
    int64_t minute_us = start_of_minute(now_us);
    RouxDue due = {.firing_us = ROUX_NEVER};
    for (int64_t us = settled_us; (us = roux_schedule_next(schedule, us)) <= now_us;) {
        due.n_skipped += due.firing_us != ROUX_NEVER;
        due.firing_us = us;
        if (schedule->catch_up == ROUX_CATCH_UP_ALL)
            break;
    }
    if (due.firing_us < minute_us && schedule->catch_up == ROUX_CATCH_UP_NONE) {
        due.n_skipped++;
        due.firing_us = ROUX_NEVER;
    }
    due.is_late = due.firing_us < minute_us;
    due.settled_us = due.firing_us == ROUX_NEVER ? MAX(settled_us, minute_us) : due.firing_us;
    return due;
}

RouxDue roux_due_take(const RouxSchedule *schedule, json_t *state, int64_t now_us)
{
    int64_t settled_us = roux_options_integer(state, "settled_us", INT64_MIN);
    json_t *clock = json_pack("[s? s?]", schedule->cron_line, schedule->zone_name);
    if (!json_equal(clock, json_object_get(state, "clock")))
        settled_us = MAX(settled_us, start_of_minute(now_us) - 1);
    RouxDue due = decide(schedule, settled_us, now_us);
    json_object_set_new(state, "clock", clock);
    json_object_set_new(state, "settled_us", json_integer(due.settled_us));
    return due;
}
