/* The text of one SQL cell. */
#ifndef ROUX_NOTEBOOK_QUERY_H
#define ROUX_NOTEBOOK_QUERY_H

#include "notebook/graph.h"

/* Sets the node's `statement` and `dialect`. Fails unless the cell is one whole SELECT. */
bool roux_query_scan(RouxNode *node, const RouxDialect *dialect, RouxError **err);
/* Places an error at a byte of the cell, and quotes the SQL there. Returns false. */
bool roux_query_blame(const RouxCell *cell, long offset, RouxError **err);

/* Whether the table named at `place` is read by a subquery that can see a query around it. */
bool roux_query_is_in_expression(const RouxToken *first, const char *place);
/* The most times that one item of a select list names one column. */
size_t roux_query_count_repeats(const RouxNode *node);

#endif
