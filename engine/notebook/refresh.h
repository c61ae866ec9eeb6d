/* Bringing a notebook's snapshots up to date, for its owner and for each role. */
#ifndef ROUX_NOTEBOOK_REFRESH_H
#define ROUX_NOTEBOOK_REFRESH_H

#include "notebook/viewer.h"

typedef struct {
    RouxGraph *graph;
    RouxRunner *runner; /* the owner's */
    GPtrArray *viewers; /* RouxViewer, for the roles that could have rows of their own */
    json_t *changes;    /* not written yet; for roux_state_files_write */
} RouxRefresh;

/* Both must outlive it. */
RouxRefresh *roux_refresh_new(RouxSession *session, const RouxNotebook *notebook);
void roux_refresh_free(RouxRefresh *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxRefresh, roux_refresh_free)

/* roux_viewer_load or, if `viewer` is NULL, the owner's snapshot. */
RouxResult *roux_refresh_load(const RouxRefresh *self, RouxViewer *viewer, const RouxCell *cell,
                              bool *is_outdated, RouxError **err);

/* To be called first if every cell is to run. */
void roux_refresh_expect_all(RouxRefresh *self);
/* Adds to `changes` the snapshots of a cell that the runner has run. */
void roux_refresh_keep(RouxRefresh *self, const RouxNode *node);
/* The same, and writes them. */
bool roux_refresh_save(RouxRefresh *self, const RouxNode *node, RouxError **err);
/* The same for the cells that ran to feed it. */
bool roux_refresh_save_inputs(RouxRefresh *self, const RouxNode *node, RouxError **err);

#endif
