/* One look at one schedule, and the run that it may lead to. The schedule's lock is held
 * throughout, so no two runs overlap, whatever process they are in. A run is written down before it
 * starts, and again before its alert is sent, so that neither can happen twice. */
#ifndef ROUX_SCHEDULE_TURN_H
#define ROUX_SCHEDULE_TURN_H

#include "flow/schedule.h"
#include "schedule/scheduler.h"

typedef struct {
    const RouxSchedulerSettings *settings;
    const RouxSchedule *schedule;
    GPtrArray *schedules;  /* all of the flow's */
    RouxError *flow_error; /* why the flow does not load; NULL if it does */
    int64_t now_us;
    bool polls;     /* it looks at the inputs */
    bool announces; /* if nothing is due, it logs what it waits for */
} RouxTurn;

typedef enum {
    ROUX_TURN_IDLE,
    ROUX_TURN_LOCKED, /* another process has the schedule */
    ROUX_TURN_SUCCEEDED,
    ROUX_TURN_FAILED,
} RouxTurnResult;

/* Fails if the scheduler itself is in trouble. That may be so even though a run took place. */
bool roux_turn_take(const RouxTurn *turn, RouxTurnResult *result, RouxError **err);

/* Its next firing, which is later than `now_us` alone would say if it has seen a later clock. */
int64_t roux_turn_next(const char *dir, const RouxSchedule *schedule, int64_t now_us);
/* The number and status of the schedule's last finished run; NULL if it has had none. */
json_t *roux_turn_last_run(const char *dir, const char *schedule);

#endif
