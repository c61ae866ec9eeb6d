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

/* These two go by the rows that the inlets have been given so far. */

/* Whether its rows are raw events, some of which stand for several. */
bool roux_emitted_is_sampled(const RouxEmitted *emitted, const RouxRelation *relation);
/* Fails if SQLite would aggregate such rows, as it would give each the same weight. */
bool roux_emitted_check_weights(const RouxEmitted *emitted, const RouxTree *tree, RouxError **err);

#endif
