/* A notebook's snapshots as one role may see them. */
#ifndef ROUX_NOTEBOOK_VIEWER_H
#define ROUX_NOTEBOOK_VIEWER_H

#include "notebook/runner.h"
#include "notebook/snapshot.h"

typedef struct RouxViewer RouxViewer;

/* It takes the clock and the monitor of the owner's runner, which must outlive it. */
RouxViewer *roux_viewer_new(const RouxRunner *owner, const RouxRole *role);
void roux_viewer_free(RouxViewer *viewer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxViewer, roux_viewer_free)

/* The owner's snapshot if the role would get the same rows, or else its own. Without a right to
 * either, ROUX_ERROR_REFUSED; `*is_outdated` then says whether a run might change that. */
RouxResult *roux_viewer_load(RouxViewer *viewer, const RouxCell *cell, bool *is_outdated,
                             RouxError **err);
/* Given the owner's new result, runs the cell as the role if that would get other rows, and adds
 * its snapshot to `changes`. A failure is a notice, and leaves the role without one. */
void roux_viewer_refresh(RouxViewer *viewer, const RouxNode *node, const RouxResult *owners,
                         json_t *changes);
/* Whether a refresh found that its login does not work. */
bool roux_viewer_is_cut_off(const RouxViewer *viewer);

#endif
