/* Cron lines, and the instants at which they fire in a time zone. */
#ifndef ROUX_FLOW_CRON_H
#define ROUX_FLOW_CRON_H

#include "base/calendar.h"

#define ROUX_NEVER INT64_MAX

typedef struct {
    uint64_t values; /* bit n set: it matches n. Sunday is 0 */
    bool is_star;    /* its first character, whatever follows */
} RouxCronField;

typedef struct {
    RouxCronField minute, hour, day, month, weekday;
} RouxCron;

bool roux_cron_parse(const char *line, RouxCron *cron, RouxError **err);

/* The first firing later than `after_us`, or ROUX_NEVER.
 *
 * A line with a star for its minute or hour follows the clock. Any other fires once for a time of
 * day that comes twice, at the first, and for one that is skipped, just after the jump. */
int64_t roux_cron_next(const RouxCron *cron, GTimeZone *zone, int64_t after_us);

static inline bool roux_cron_field_has(RouxCronField field, int64_t value)
{
    return field.values >> value & 1;
}

#endif
