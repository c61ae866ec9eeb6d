/* A SQL cell, and the cells that it needs, as one statement. Dataset names and :parameters stay
 * in it, to be bound as in any other SQL. */
#ifndef ROUX_NOTEBOOK_COMPILE_H
#define ROUX_NOTEBOOK_COMPILE_H

#include "notebook/graph.h"

typedef struct {
    GString *sql;
    GPtrArray *tabled;  /* RouxNode: the cells that it reads from temporary tables */
    GPtrArray *exposed; /* RouxNode: those that need the dialect's `scope_check` */
    bool takes_limit;   /* it may be followed by a LIMIT */
    bool reads_date;
    GArray *pieces; /* where each cell is in it */
} RouxCompiled;

typedef struct {
    int64_t today;
    bool whole; /* however many copies the database would make of its CTEs */
} RouxCompileSettings;

/* The node has no error. Linear in the text of the cells that it needs. */
RouxCompiled *roux_compile(const RouxGraph *graph, const RouxNode *node,
                           RouxCompileSettings settings, RouxError **err);
void roux_compiled_free(RouxCompiled *compiled);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxCompiled, roux_compiled_free)

/* Moves an error that has a position in the statement to its own cell and line, and gives that
 * cell. NULL, with the error as it was, if it has none. */
const RouxCell *roux_compiled_blame(const RouxCompiled *compiled, RouxError **err);

#endif
