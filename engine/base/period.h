/* Hours, days, months or years in a zone. Periods are half-open, and numbered in their order. */
#ifndef ROUX_BASE_PERIOD_H
#define ROUX_BASE_PERIOD_H

#include "base/base.h"

typedef enum { ROUX_HOUR, ROUX_DAY, ROUX_MONTH, ROUX_YEAR } RouxPeriodUnit;

typedef struct {
    RouxPeriodUnit unit;
    GTimeZone *zone;
    const char *zone_name;
} RouxPeriods;

/* Periods `first` to `last`, both included. */
typedef struct {
    int64_t first, last;
} RouxPeriodRange;

bool roux_periods_init(RouxPeriods *periods, const char *unit, const char *zone, RouxError **err);
void roux_periods_clear(RouxPeriods *periods);
/* "day in Europe/Berlin". */
char *roux_periods_name(const RouxPeriods *periods);
bool roux_periods_are_utc(const RouxPeriods *periods);

int64_t roux_period_at(const RouxPeriods *periods, int64_t instant_us);
/* Of a date, which is one in the zone; of a time; or of the ISO text of either. Not of NULL. */
bool roux_period_of(const RouxPeriods *periods, const RouxValue *value, int64_t *period);
int64_t roux_period_start(const RouxPeriods *periods, int64_t period);
/* The date, in the zone, on which it starts. */
int64_t roux_period_date(const RouxPeriods *periods, int64_t period);
/* That date or, for an hour, its start in UTC. */
char *roux_period_label(const RouxPeriods *periods, int64_t period);
/* The periods that 2026, 2026-01, 2026-01-31, 2026-01-31T08 or a whole time touches. */
bool roux_period_parse(const RouxPeriods *periods, const char *text, RouxPeriodRange *range,
                       RouxError **err);

#endif
