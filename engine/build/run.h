/* The engine's side of a RouxRun. */
#ifndef ROUX_BUILD_RUN_H
#define ROUX_BUILD_RUN_H

#include "base/spool.h"
#include "build/increment.h"

struct RouxRun {
    RouxSession session;
    char *previous_memo, *memo;
    bool is_dry;
    bool is_afresh;       /* under --full-refresh */
    bool left_rows_alone; /* the recipe knows that its output is as it was */
    /* With several outputs: the columns in `types` and `indexes` that some output has had. */
    GHashTable *columns_met;
    RouxIncrement *increment; /* NULL unless the output is written incrementally */
    json_t *kept;             /* more members for each output's record, by its name */
    json_t *files;            /* for roux_state_files_write; may be NULL */
    RouxSpool *rejects;       /* the recipe's own; may be NULL */
};

/* After the recipe has returned: checks that it wrote every output, and stages its rejects. */
bool roux_run_finish(RouxRun *run, RouxError **err);
/* The rows that its files, and the recipe itself, have left out. */
RouxReader *roux_run_take_rejects(RouxRun *run, RouxError **err);
bool roux_run_stage_rejects(RouxRun *run, RouxError **err);
/* Makes it ready to run again, with the connections that it has. */
void roux_run_reset(RouxRun *run);
void roux_run_clear(RouxRun *run, bool failed);
/* Brings the stages' row counts and columns up to date with the recipe's own statements. */
bool roux_run_recount(RouxRun *run, RouxError **err);

#endif
