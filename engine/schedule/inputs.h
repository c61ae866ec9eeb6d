/* The sources that a schedule watches. */
#ifndef ROUX_SCHEDULE_INPUTS_H
#define ROUX_SCHEDULE_INPUTS_H

#include "build/session.h"
#include "flow/schedule.h"
#include "schedule/scheduler.h"

/* The child's side: each source's version, by name. */
json_t *roux_inputs_measure(const RouxSession *session, const RouxSchedule *schedule);

/* The scheduler's side: has a child measure them, notes the versions in the schedule's state, and
 * adds "NAME changed" to `causes` for each that differs from the one noted before. */
bool roux_inputs_take_changes(const RouxSchedulerSettings *settings, const RouxSchedule *schedule,
                              int64_t now_us, json_t *state, GPtrArray *causes, RouxError **err);

#endif
