/* One run of a schedule, from its claim to its report in the history. A claim is JSON, which is
 * kept while the run lasts, so that another scheduler can account for it if this one is killed. */
#ifndef ROUX_SCHEDULE_CLAIM_H
#define ROUX_SCHEDULE_CLAIM_H

#include "flow/schedule.h"
#include "schedule/scheduler.h"

/* `clock` is the instant that the build takes for now. */
json_t *roux_claim_new(const char *dir, const char *trigger, const char *clock);

/* Each of these gives the run's report, whatever became of it, with any cause that the build could
 * not give as "error". */

json_t *roux_claim_build(const json_t *claim, const RouxSchedulerSettings *settings,
                         const RouxSchedule *schedule);
/* For a run that cannot start. */
json_t *roux_claim_fail(const json_t *claim, const RouxSchedulerSettings *settings,
                        const RouxError *cause);
/* For a run whose scheduler is gone. */
json_t *roux_claim_recover(const json_t *claim, const RouxSchedulerSettings *settings);

#endif
