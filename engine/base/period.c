#include "base/period.h"

#include <string.h>

#include "base/calendar.h"
#include "base/suggest.h"
#include "base/zone.h"

static const char *const unit_names[] = {"hour", "day", "month", "year"};

bool roux_periods_init(RouxPeriods *periods, const char *unit, const char *zone, RouxError **err)
{
    size_t found = 0;
    while (found < G_N_ELEMENTS(unit_names) && !g_str_equal(unit, unit_names[found]))
        found++;
    if (found == G_N_ELEMENTS(unit_names)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "there is no period called \"%s\"", unit);
        return roux_error_suggest(err, unit, unit_names, G_N_ELEMENTS(unit_names));
    }
    *periods = (RouxPeriods){found, roux_zone_new(zone, err), g_intern_string(zone)};
    return periods->zone != NULL;
}

void roux_periods_clear(RouxPeriods *periods)
{
    g_clear_pointer(&periods->zone, g_time_zone_unref);
}

char *roux_periods_name(const RouxPeriods *periods)
{
    return g_strjoin(" in ", unit_names[periods->unit], periods->zone_name, NULL);
}

bool roux_periods_are_utc(const RouxPeriods *periods)
{
    return g_str_has_suffix(periods->zone_name, "UTC");
}

static int64_t offset_at(const RouxPeriods *periods, int64_t instant_us)
{
    return roux_zone_offset(periods->zone, roux_floor_divide(instant_us, ROUX_US_PER_SECOND)) *
           ROUX_US_PER_SECOND;
}

/* A time that the clocks repeat is its first occurrence, and one that they skip the gap's end. */
static int64_t instant_of(const RouxPeriods *periods, int64_t local_us)
{
    gint64 seconds = roux_floor_divide(local_us, ROUX_US_PER_SECOND);
    int interval = g_time_zone_adjust_time(periods->zone, G_TIME_TYPE_DAYLIGHT, &seconds);
    return (seconds - g_time_zone_get_offset(periods->zone, interval)) * ROUX_US_PER_SECOND;
}

/* Every hour is sixty minutes long, and starts where the zone's did at the start of 2020. */
static int64_t hour_shift(const RouxPeriods *periods)
{
    const int64_t start_of_2020_us = 1577836800 * ROUX_US_PER_SECOND;
    return offset_at(periods, start_of_2020_us) % ROUX_US_PER_HOUR;
}

static int64_t period_on(const RouxPeriods *periods, int64_t days)
{
    if (periods->unit == ROUX_DAY)
        return days;
    if (periods->unit == ROUX_HOUR)
        return roux_floor_divide(instant_of(periods, days * ROUX_US_PER_DAY) + hour_shift(periods),
                                 ROUX_US_PER_HOUR);
    RouxCivilDate date = roux_date_to_civil(days);
    return periods->unit == ROUX_YEAR ? date.year : date.year * INT64_C(12) + date.month - 1;
}

int64_t roux_period_at(const RouxPeriods *periods, int64_t instant_us)
{
    if (periods->unit == ROUX_HOUR)
        return roux_floor_divide(instant_us + hour_shift(periods), ROUX_US_PER_HOUR);
    return period_on(periods, roux_date_of(instant_us + offset_at(periods, instant_us)));
}

bool roux_period_of(const RouxPeriods *periods, const RouxValue *value, int64_t *period)
{
    RouxValue time = *value;
    if (value->type.kind == ROUX_TEXT &&
        !roux_time_parse(value->text.bytes, value->text.length, &time))
        return false;
    if (!roux_kind_is_time(time.type.kind))
        return false;
    *period = time.type.kind == ROUX_DATE ? period_on(periods, time.i64)
                                          : roux_period_at(periods, time.i64);
    return true;
}

int64_t roux_period_date(const RouxPeriods *periods, int64_t period)
{
    int64_t days = period;
    if (periods->unit == ROUX_HOUR) {
        int64_t start = period * ROUX_US_PER_HOUR - hour_shift(periods);
        return roux_date_of(start + offset_at(periods, start));
    }
    if (periods->unit == ROUX_DAY)
        return days;
    RouxCivilDate first = periods->unit == ROUX_YEAR
                              ? (RouxCivilDate){(int)period, 1, 1}
                              : (RouxCivilDate){(int)(period / 12), (int)(period % 12) + 1, 1};
    return roux_date_from_civil(first, &days) ? days : ROUX_MAX_DAY;
}

int64_t roux_period_start(const RouxPeriods *periods, int64_t period)
{
    if (periods->unit == ROUX_HOUR)
        return period * ROUX_US_PER_HOUR - hour_shift(periods);
    return instant_of(periods, roux_period_date(periods, period) * ROUX_US_PER_DAY);
}

char *roux_period_label(const RouxPeriods *periods, int64_t period)
{
    GString *label = g_string_new(NULL);
    if (periods->unit != ROUX_HOUR) {
        roux_date_print(label, roux_period_date(periods, period));
        return g_string_free(label, false);
    }
    roux_timestamp_print(label, roux_period_start(periods, period), 'T');
    return g_string_free(g_string_append_c(label, 'Z'), false);
}

bool roux_period_parse(const RouxPeriods *periods, const char *text, RouxPeriodRange *range,
                       RouxError **err)
{
    static const char earliest[] = "0000-01-01T00:00";
    size_t length = strlen(text);
    bool is_short = length == 4 || length == 7 || length == 13;
    g_autofree char *whole =
        g_strdup_printf("%s%.*s", text, is_short ? (length == 13 ? 3 : 10 - (int)length) : 0,
                        is_short ? earliest + length : "");
    RouxValue time;
    if (!roux_time_parse(whole, strlen(whole), &time)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is not a date or a time", text);
        return roux_error_hint(err, "Write it as 2026-01-31, 2026-01 or 2026-01-31T08:00.");
    }
    if (time.type.kind != ROUX_DATE) {
        int64_t instant =
            time.type.kind == ROUX_TIMESTAMP ? instant_of(periods, time.i64) : time.i64;
        range->first = range->last = roux_period_at(periods, instant);
        return true;
    }
    RouxPeriods written = {length == 4   ? ROUX_YEAR
                           : length == 7 ? ROUX_MONTH
                                         : ROUX_DAY,
                           periods->zone, periods->zone_name};
    int64_t end = roux_period_start(&written, period_on(&written, time.i64) + 1);
    *range = (RouxPeriodRange){period_on(periods, time.i64), roux_period_at(periods, end - 1)};
    return true;
}
