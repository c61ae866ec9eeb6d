/* What the history says of the present: which runs are going, and how each recipe last fared. */
#ifndef ROUX_SERVER_API_PAST_H
#define ROUX_SERVER_API_PAST_H

#include "flow/flow.h"

/* A list of the numbers of the runs that are going, newest first. */
json_t *roux_past_running(const char *state_dir);
/* The recipes that those runs are making now, each with its run's number. */
json_t *roux_past_busy_recipes(const char *state_dir, const json_t *running);

/* The error of a report or an outcome may quote SQL, and so a secret from the environment. */
void roux_past_mask_error(json_t *outcome);

/* An outcome is as in a report, with the "run" and its "started_at". Only recent runs are read. */

/* By name, the last outcome of each recipe that was found fresh, was built, or failed. */
json_t *roux_past_verdicts(const RouxFlow *flow);
/* The last in which the recipe was built or failed; NULL if there is none. */
json_t *roux_past_attempt(const RouxRecipe *recipe);

#endif
