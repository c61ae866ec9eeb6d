/* Where a SQL cell runs, and how the rows of other cells reach it there. */
#ifndef ROUX_NOTEBOOK_PLACEMENT_H
#define ROUX_NOTEBOOK_PLACEMENT_H

#include "notebook/graph.h"

/* The one on its fence, or else "default". */
const RouxConnection *roux_cell_stated_connection(const RouxFlow *flow, const RouxCell *cell,
                                                  RouxError **err);
/* Sets the `connection`, `is_tied` and counts of a node whose inputs are placed. */
bool roux_node_place(const RouxGraph *graph, RouxNode *node, RouxError **err);

/* How one SQL cell gets another's rows. */
typedef enum {
    ROUX_PASSAGE_INLINE,  /* as a CTE */
    ROUX_PASSAGE_ASIDE,   /* from a temporary table, as too many copies would be made of it */
    ROUX_PASSAGE_APART,   /* from a temporary table, as its CTE would not be seen */
    ROUX_PASSAGE_CARRIED, /* from a temporary table, as it runs elsewhere */
} RouxPassage;

RouxPassage roux_node_passage(const RouxNode *input, const RouxNode *reader);
/* Whether its CTE must be worked out by itself, lest its formulas multiply through those after it.
 */
bool roux_node_is_materialized(const RouxNode *node);

#endif
