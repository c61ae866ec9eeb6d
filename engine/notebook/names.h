/* What the cells of one statement, and their own CTEs, are called in it. Each keeps its name,
 * unless that would hide a table or a cell from another. */
#ifndef ROUX_NOTEBOOK_NAMES_H
#define ROUX_NOTEBOOK_NAMES_H

#include "notebook/graph.h"

typedef struct RouxNames RouxNames;

/* The temporary table that holds a cell's rows. */
char *roux_cell_table(const RouxNode *tabled, const RouxDialect *dialect);

/* The SQL of `bodies` is in the statement, and `tabled` are read from such tables. */
RouxNames *roux_names_new(const RouxGraph *graph, const GPtrArray *bodies, const GPtrArray *tabled,
                          const RouxDialect *dialect);
void roux_names_free(RouxNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxNames, roux_names_free)

/* As SQL, for a cell that one of the bodies reads. */
const char *roux_names_of_cell(const RouxNames *names, const RouxCell *cell);
/* As SQL; NULL if it keeps its name. */
const char *roux_names_of_cte(const RouxNames *names, const RouxNode *body, const char *name);
/* Puts them into one of the bodies. */
void roux_names_apply(const RouxNames *names, const RouxNode *body, RouxRewrite *rewrite);

#endif
