/* Which values of which fields set some of a table's events apart from the rest. */
#ifndef ROUX_EVENTSTORE_OUTLIERS_OUTLIERS_H
#define ROUX_EVENTSTORE_OUTLIERS_OUTLIERS_H

#include "base/builder.h"
#include "eventstore/query/query.h"

typedef struct {
    const RouxEventTable *table;
    const RouxExpr *chosen; /* the fields that it names are not ranked */
    const RouxExpr *within; /* the events to compare at all; may be NULL */
    RouxMonitor *monitor;
    const bool *hidden_fields; /* for each of the table's, whether to pass over it; may be NULL */
    bool wants_conditions;     /* gives each value bare, with columns for its "test" and "type" */

    /* Filled in. */
    double n_chosen, n_others; /* weighted */
    double coverage;
    int64_t rows_scanned; /* by all of its queries */
} RouxContrast;

/* Rows of field, value, events, share, share_elsewhere and score, the best first. The score is by
 * how much the first share surely exceeds the second, given how few rows they may rest on. */
RouxBuilder *roux_outliers_find(RouxContrast *contrast, RouxError **err);

#endif
