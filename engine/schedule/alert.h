/* A schedule's on_failure. Its URL and its command's arguments reach no message. */
#ifndef ROUX_SCHEDULE_ALERT_H
#define ROUX_SCHEDULE_ALERT_H

#include "flow/schedule.h"
#include "schedule/scheduler.h"

/* In the option `alert`, which may be NULL, writes these variables as if they were unset. */
void roux_alert_hide_environment(json_t *alert, json_t *environment);

/* Hands the report to the command, the URL or both, trying each once. What is hidden comes from
 * this process's environment. Logs whatever goes wrong. */
void roux_alert_send(const RouxSchedulerSettings *settings, const RouxSchedule *schedule,
                     const json_t *report);

#endif
