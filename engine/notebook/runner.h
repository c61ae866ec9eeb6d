/* Running cells through one session. Each outcome is kept, so a cell that several others read
 * runs once, and one that has failed is not tried again. */
#ifndef ROUX_NOTEBOOK_RUNNER_H
#define ROUX_NOTEBOOK_RUNNER_H

#include "build/session.h"
#include "notebook/graph.h"
#include "notebook/result.h"

typedef struct {
    RouxResult *result;
    size_t n_rows_asked; /* for that result */
    RouxError *error;
    const RouxCell *culprit; /* that `error` is about: this cell, or one that it needs */
    bool stands_alone;       /* the database has found it valid by itself */
    bool is_wanted_whole;    /* a Lua or chart cell will read it */
} RouxCellOutcome;

typedef struct {
    RouxSession *session;
    RouxGraph *graph;
    RouxCellOutcome *outcomes; /* one for each cell */
    GHashTable *tables;        /* the temporary ones that hold cells */
} RouxRunner;

/* Both must outlive it. */
RouxRunner *roux_runner_new(RouxSession *session, RouxGraph *graph);
void roux_runner_free(RouxRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxRunner, roux_runner_free)

static inline RouxCellOutcome *roux_runner_outcome(const RouxRunner *runner, const RouxNode *node)
{
    return &runner->outcomes[node->cell->index];
}

/* A result that is NULL has its error in the outcome. One that is not lasts until the cell is asked
 * for again. */

/* With at least the rows that are shown. */
const RouxResult *roux_runner_run(RouxRunner *runner, const RouxNode *node);
/* The same, after the cells that it needs, so that it is skipped if one of those fails. */
const RouxResult *roux_runner_run_in_turn(RouxRunner *runner, const RouxNode *node);
/* The same for a SQL cell, whose first `n_rows` (0: all) also stream through `consume_take`. */
const RouxResult *roux_runner_stream(RouxRunner *runner, const RouxNode *node, size_t n_rows,
                                     RouxConsumer consume_take, void *data);
/* With all its rows, for another cell, which fails if this one does or has too many. */
const RouxResult *roux_runner_input(RouxRunner *runner, const RouxNode *input,
                                    const RouxNode *reader);

/* These set a cell's outcome, and return false. The error is to name its culprit already. */
bool roux_runner_fail_take(RouxRunner *runner, const RouxNode *node, const RouxCell *culprit,
                           RouxError *error);
bool roux_runner_fail_with(RouxRunner *runner, const RouxNode *node, const RouxNode *input);

/* Hands on a copy of a failed cell's error. Returns false. */
bool roux_runner_error(const RouxRunner *runner, const RouxNode *node, RouxError **err);

#endif
