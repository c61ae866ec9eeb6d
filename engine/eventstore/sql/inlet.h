/* An inlet is a table through which SQLite reads the rows of a plan. Its columns are c0, c1 and so
 * on, and have no type, so SQLite changes no value. */
#ifndef ROUX_EVENTSTORE_SQL_INLET_H
#define ROUX_EVENTSTORE_SQL_INLET_H

#include "eventstore/query/query.h"
#include "eventstore/sql/tree.h"

typedef struct RouxInlet RouxInlet;
struct RouxInlet {
    /* As the SQL that reads it has it. */
    const char *name;
    const RouxRelation *relation;
    const GPtrArray *filters; /* may be NULL */
    GPtrArray *outputs;       /* RouxTerm */
    GPtrArray *indexes;       /* for its rows, if they are stored: each such as "c0, c2" */
    size_t n_uses;
    bool streams; /* it is read once, so its rows need not be stored */

    /* To be set before it is opened. */
    const RouxEventTable *table;
    const RouxEventPlan *plan; /* NULL: it has no rows */
    RouxMonitor *monitor;
    /* Is told of new `stats` before SQLite sees their rows, and may stop it. */
    bool (*watch)(void *data, const RouxInlet *inlet, RouxError **err);
    void *data;

    RouxScanStats stats;
    RouxError *error; /* why a statement that read it has failed; may be NULL */
};

/* False if SQLite failed. It must be closed either way. */
bool roux_inlet_open(RouxInlet *inlet, sqlite3 *db);
void roux_inlet_close(RouxInlet *inlet, sqlite3 *db);

#endif
