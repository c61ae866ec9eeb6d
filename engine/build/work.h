/* The state of one attempt at a recipe: job.c decides, and make.c runs and publishes. */
#ifndef ROUX_BUILD_WORK_H
#define ROUX_BUILD_WORK_H

#include "build/backfill.h"
#include "build/job.h"
#include "build/run.h"

typedef struct {
    RouxJob *job;
    const RouxRecipe *recipe;
    RouxEntry *entries; /* one for each output */
    RouxFingerprint *fingerprint;
    RouxBackfill *backfill; /* of a partitioned recipe */
    RouxKind bounds;        /* of :partition_start and :partition_end */
    bool rows_are_stale;    /* and not only the checks or the indexes */
    bool new_rows_fail;     /* a check, whatever the other rows are */
    char *own_reason;       /* that the recipe's type has to run; may be NULL */
    RouxRun run;
} RouxWork;

void roux_work_init(RouxWork *work, RouxJob *job);
void roux_work_clear(RouxWork *work, bool failed);
/* Reads the ledger and the inputs' versions, and decides. */
bool roux_work_plan(RouxWork *work, RouxError **err);
/* Sets the outcome's reason from the entries; it is NULL if there is nothing to do. */
void roux_work_decide(RouxWork *work);

#endif
