/* A hash of all that decides what a cell means, but for the data. By it a snapshot is known to be
 * out of date. */
#ifndef ROUX_NOTEBOOK_DIGEST_H
#define ROUX_NOTEBOOK_DIGEST_H

#include "notebook/graph.h"

/* It lasts as long as the graph, and is empty for a cell that has an error. */
const char *roux_cell_digest(RouxGraph *graph, const RouxCell *cell);

#endif
