/* Following files for as long as one is let. The marks of the files commit with their rows, in the
 * table's state, where every tail of that table keeps its own. The table is locked only while there
 * are lines to take. */
#ifndef ROUX_RECIPES_EVENTS_TAIL_H
#define ROUX_RECIPES_EVENTS_TAIL_H

#include "recipes/events/follow.h"

typedef struct {
    const char *dir, *table; /* the store's folder, and a table in it */
    RouxLogs logs;
    RouxIntakeRules rules;
} RouxTail;

/* Succeeds once the monitor stops it. `*counts` are of what was committed, also after a failure. */
bool roux_tail_run(const RouxTail *tail, RouxMonitor *monitor, RouxIntakeCounts *counts,
                   RouxError **err);

#endif
