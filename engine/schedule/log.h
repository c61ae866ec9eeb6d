/* Errors in the scheduler's log. `name` is that of a schedule or an alert; NULL for the flow. */
#ifndef ROUX_SCHEDULE_LOG_H
#define ROUX_SCHEDULE_LOG_H

#include "schedule/scheduler.h"

void roux_log_error(const RouxSchedulerSettings *settings, const char *name,
                    const RouxError *error);
/* The same, unless it is NULL or reads as `*last` does, which it then replaces. */
void roux_log_if_new(const RouxSchedulerSettings *settings, const char *name,
                     const RouxError *error, char **last);

#endif
