/* A schedule: what to build, when, and whom to tell if that fails. It stands apart from its flow,
 * so that the scheduler can have one without running flow.lua. Once made, it is read-only. */
#ifndef ROUX_FLOW_SCHEDULE_H
#define ROUX_FLOW_SCHEDULE_H

#include "flow/cron.h"
#include "roux/options.h"

typedef enum { ROUX_CATCH_UP_NONE, ROUX_CATCH_UP_LATEST, ROUX_CATCH_UP_ALL } RouxCatchUp;

typedef struct {
    char *name;
    json_t *options;
    const char *cron_line, *zone_name; /* both NULL if the clock does not trigger it */
    RouxCron cron;
    GTimeZone *zone;
    RouxCatchUp catch_up;
    double timeout_seconds, poll_seconds;
} RouxSchedule;

/* Checks all that can be checked without the flow. `*culprit` is the option at fault, or NULL. */
RouxSchedule *roux_schedule_new(const char *name, json_t *options, const char **culprit,
                                RouxError **err);
void roux_schedule_free(RouxSchedule *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxSchedule, roux_schedule_free)

/* In a list of RouxSchedule. A miss is an error that suggests a name. */
const RouxSchedule *roux_schedule_find(const GPtrArray *schedules, const char *name,
                                       RouxError **err);
/* Its first firing later than `after_us`, or ROUX_NEVER. */
int64_t roux_schedule_next(const RouxSchedule *schedule, int64_t after_us);
/* Whether its option `after` names that schedule. */
bool roux_schedule_follows(const RouxSchedule *schedule, const char *leader);
/* As in "roux graph --json": without its command or URL, which may hold a secret. */
json_t *roux_schedule_describe(const RouxSchedule *schedule);

#endif
