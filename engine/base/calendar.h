/* Dates and times as integers, in the years 1 to 9999, and their ISO 8601 text. */
#ifndef ROUX_BASE_CALENDAR_H
#define ROUX_BASE_CALENDAR_H

#include "base/base.h"

#define ROUX_US_PER_SECOND INT64_C(1000000)
#define ROUX_US_PER_MINUTE (60 * ROUX_US_PER_SECOND)
#define ROUX_US_PER_HOUR (60 * ROUX_US_PER_MINUTE)
#define ROUX_US_PER_DAY (24 * ROUX_US_PER_HOUR)
enum { ROUX_MIN_DAY = -719162, ROUX_MAX_DAY = 2932896 };

typedef struct {
    int year, month, day;
} RouxCivilDate;

/* The whole units in a time, counted downwards before the epoch too. */
static inline int64_t roux_floor_divide(int64_t value, int64_t unit)
{
    return value / unit - (value % unit < 0);
}

/* False for a date that does not exist. */
bool roux_date_from_civil(RouxCivilDate date, int64_t *days);
RouxCivilDate roux_date_to_civil(int64_t days);
/* The day that an instant falls on. */
int64_t roux_date_of(int64_t us);

/* YYYY-MM-DD[( |T)HH:MM[:SS[.ffffff]][Z|±HH[[:]MM]]]. The text decides whether the value is a
 * date, a timestamp or a timestamptz. Digits past the microsecond must be zeros. */
bool roux_time_parse(const char *text, size_t length, RouxValue *value);
void roux_date_print(GString *out, int64_t days);
/* YYYY-MM-DD HH:MM:SS[.ffffff], with `separator` for the space. */
void roux_timestamp_print(GString *out, int64_t us, char separator);
/* YYYY-MM-DDTHH:MM:SSZ */
json_t *roux_instant_to_json(int64_t us);

#endif
