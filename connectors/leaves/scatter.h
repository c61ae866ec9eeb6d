/* One level of a query's fan-out. The leaves are cut into at most four groups. A group of one scans
 * its table, and the first leaf of a larger group does all this again as its aggregator. */
#ifndef ROUX_CONNECTORS_LEAVES_SCATTER_H
#define ROUX_CONNECTORS_LEAVES_SCATTER_H

#include "eventstore/query/partial.h"

typedef struct {
    const char *token, *table;
    int64_t deadline_ms;  /* for a leaf's own scan */
    const json_t *leaves; /* each with its "url", and the "rows" that are missed without it */
    const GString *plan;
    RouxMonitor *monitor;
} RouxScatter;

/* Has the query absorb what the leaves find, always in one order, and miss the rows of those that
 * do not answer. */
bool roux_scatter(const RouxScatter *scatter, RouxEventQuery *query, RouxError **err);

#endif
