/* Saved results, in .roux/snapshots/: a folder for each notebook, and in it a JSON file for each
 * cell and for each role that has rows of its own. Only their owner can read the files. */
#ifndef ROUX_NOTEBOOK_SNAPSHOT_H
#define ROUX_NOTEBOOK_SNAPSHOT_H

#include "flow/role.h"
#include "notebook/graph.h"
#include "notebook/result.h"

enum { ROUX_SNAPSHOT_FORMAT = 1 };
/* Ends the name of a file by which a recipe knows that it made the snapshots beside it. */
#define ROUX_STAMP_SUFFIX ".built"

/* The folder of a notebook's snapshots. */
char *roux_snapshot_dir(const RouxFlow *flow, const char *notebook_path);

/* In these, a NULL role stands for the flow's owner. `changes` is for roux_state_files_write. */

/* A NULL result removes the snapshot. */
void roux_snapshot_put(json_t *changes, RouxGraph *graph, const RouxCell *cell,
                       const RouxRole *role, const RouxResult *result);
/* Removes those of cells and roles that are gone. */
void roux_snapshot_sweep(json_t *changes, const RouxGraph *graph);
/* Has the next build make them again. */
void roux_snapshot_unstamp(json_t *changes, const RouxGraph *graph);
/* ROUX_ERROR_NOT_FOUND if there is none. `*is_outdated` says whether the cell, one that it needs,
 * or a variable, udf, connection or date of theirs has changed since, or one that it reads has run
 * again. */
RouxResult *roux_snapshot_load(RouxGraph *graph, const RouxCell *cell, const RouxRole *role,
                               bool *is_outdated, RouxError **err);

#endif
