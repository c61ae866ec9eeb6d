/* The scheduler's child processes: roux itself, and the commands of alerts. */
#ifndef ROUX_SCHEDULE_CHILD_H
#define ROUX_SCHEDULE_CHILD_H

#include "schedule/scheduler.h"

typedef struct {
    const RouxSchedulerSettings *settings;
    const char *schedule; /* its messages are logged under this name; NULL: not at all */
    double timeout_seconds;
    /* For a child with nothing to clean up, which is killed without warning: at its time limit, or
     * as soon as this says that roux's answer is no longer wanted. May be NULL. */
    bool (*is_moot)(const void *data);
    const void *data;
} RouxChild;

/* The command line of roux on the flow, with these further arguments, which end with NULL. */
char **roux_child_command(const RouxSchedulerSettings *settings, const char *const *arguments);

/* Both fail as roux_process_run does. */

/* Runs roux on the flow, with these further arguments, which end with NULL. `*output` is the JSON
 * that it printed, even if it failed; or NULL. It is stopped if the scheduler is interrupted. */
bool roux_child_run_roux(RouxChild child, const char *const *arguments, json_t **output,
                         RouxError **err);
/* Runs a command in the flow's folder, with `input` on its standard input. */
bool roux_child_run_command(RouxChild child, const char *const *argv, const char *input,
                            RouxError **err);

#endif
