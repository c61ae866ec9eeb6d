/* A file that is being replaced. Its lock and its stage are hidden files beside it, under fixed
 * names, so the next build takes over whatever a kill has left. */
#ifndef ROUX_FILES_OUTPUT_H
#define ROUX_FILES_OUTPUT_H

#include "connectors/files/paths.h"
#include "roux/connector.h"

typedef struct {
    RouxFile *file, *stage;
    char *name;       /* the place's */
    char *stage_name; /* the place that reads the stage */
    char *lock_path;
    int lock_fd; /* -1: not held */
    bool is_staged;
} RouxOutput;

/* Makes the file's folder. */
RouxOutput *roux_output_new(const char *base_dir, const char *name, RouxError **err);
/* Discards the stage, and unlocks. */
void roux_output_free(RouxOutput *output);

/* Does not wait: if another build has the lock, `lock_fd` stays -1. */
bool roux_output_try_lock(RouxOutput *output, RouxError **err);

bool roux_output_stage(RouxOutput *output, const RouxStageRequest *request,
                       const RouxMonitor *monitor, RouxStage *stage, RouxError **err);
/* Publishing has two steps. The first gets the stage onto the disk and into the ledger; the second,
 * which needs no room, puts it in the file's place. */
bool roux_output_prepare(RouxOutput *output, const RouxLedgerRow *row, const RouxMonitor *monitor,
                         RouxError **err);
bool roux_output_replace(RouxOutput *output, RouxError **err);

#endif
