/* Which firing of a cron line is owed. No I/O here. */
#ifndef ROUX_SCHEDULE_DUE_H
#define ROUX_SCHEDULE_DUE_H

#include "flow/schedule.h"

typedef struct {
    int64_t firing_us; /* ROUX_NEVER if none is owed */
    bool is_late;      /* its minute has passed */
    int64_t n_skipped; /* missed firings that catch_up lets go */
    /* No firing up to here will ever be owed again. It never moves back, so that neither a restart
     * nor a change of the clock can repeat one. */
    int64_t settled_us;
} RouxDue;

/* Decides, and notes in the schedule's state that the firing is taken. A line or a zone that the
 * state has not seen before owes nothing from before the present minute. */
RouxDue roux_due_take(const RouxSchedule *schedule, json_t *state, int64_t now_us);

#endif
