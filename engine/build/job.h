/* One recipe's part in a build. */
#ifndef ROUX_BUILD_JOB_H
#define ROUX_BUILD_JOB_H

#include "build/build.h"
#include "build/warehouse.h"

typedef struct {
    RouxWarehouse *warehouse;
    const RouxBuildSettings *settings;
    RouxOutcome *outcome;
    bool named;                     /* by the user, as a protected recipe must be */
    const RouxDataset *stale_input; /* in a dry run: one that a real build would make anew */
    RouxMonitor monitor;
    void (*started)(void *data); /* at each attempt to run; gets the monitor's data; may be NULL */
    /* When the recipe's own code began, on the monotonic clock; 0 while it is not running. */
    _Atomic int64_t running_since_us;
    GString *sql_log; /* gets the statements that it runs; may be NULL */
    char *build_id;   /* that it last tried to publish */
} RouxJob;

/* Fills the outcome. */
void roux_job_perform(RouxJob *job);

#endif
