/* Writing a relation as SQL for SQLite. Each part that the query engine runs becomes an inlet, with
 * only the columns that the SQL reads. */
#ifndef ROUX_EVENTSTORE_SQL_EMIT_H
#define ROUX_EVENTSTORE_SQL_EMIT_H

#include "eventstore/sql/inlet.h"

/* The tree owns it. */
typedef struct {
    const char *sql;
    GPtrArray *inlets;
    GHashTable *inlet_of;   /* by relation or, if it has filters, by item */
    GPtrArray *aggregators; /* the relations whose aggregates SQLite works out */
} RouxEmitted;

const RouxEmitted *roux_emit(RouxTree *tree, const RouxRelation *relation, RouxError **err);
/* NULL if the relation has none. `item`, which is its use, may be NULL. */
RouxInlet *roux_emitted_inlet(const RouxEmitted *emitted, const RouxRelation *relation,
                              const RouxFromItem *item);

#endif
