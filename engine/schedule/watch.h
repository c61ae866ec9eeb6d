/* One look at one alert: the check that is due, if any, and then the messages that wait. The
 * alert's lock is held throughout, so that two schedulers make each check, and tell of it, once. */
#ifndef ROUX_SCHEDULE_WATCH_H
#define ROUX_SCHEDULE_WATCH_H

#include "flow/alert.h"
#include "schedule/scheduler.h"

typedef struct {
    const RouxSchedulerSettings *settings;
    const RouxAlert *alert;
    RouxError *flow_error; /* why the flow does not load; NULL if it does */
    int64_t now_us;
    bool announces; /* it logs how the alert stands, even if that is no news */
} RouxWatch;

/* Logs a check that fails, and sets `*has_failed`. Fails itself if someone cannot be told, or the
 * scheduler is in trouble. */
bool roux_watch_take(const RouxWatch *watch, bool *has_failed, RouxError **err);

/* As in "roux alert list --json"; see roux_standing_describe. */
json_t *roux_watch_describe_all(const char *dir, const GPtrArray *alerts, bool shows_data,
                                RouxError **err);

#endif
