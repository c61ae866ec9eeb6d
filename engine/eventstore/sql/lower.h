/* From terms to the query engine's expressions and plans, which the tree then owns. A column of a
 * view becomes the expression behind it, and its filter joins the plan's. */
#ifndef ROUX_EVENTSTORE_SQL_LOWER_H
#define ROUX_EVENTSTORE_SQL_LOWER_H

#include "eventstore/sql/tree.h"

typedef struct {
    RouxTree *tree;
    /* Runs a subquery, and appends the distinct constants of its first column; or only the first.
     * It may be NULL if there are no subqueries. */
    bool (*run_subquery)(void *data, const RouxRelation *, bool wants_all, GPtrArray *terms,
                         RouxError **err);
    void *data;

    GHashTable *exprs; /* by term; NULL at first */
    RouxError *error;  /* of a subquery, until the plan is made */
} RouxLowerer;

/* For a term over an event's fields, with no subquery. */
const RouxExpr *roux_lower_term(RouxLowerer *self, const RouxTerm *term);

/* The plan of a relation that runs in the engine, or of the groups of one that runs in both.
 * `outputs` are its own terms. `filters`, which may be NULL, are over its columns. */
const RouxEventPlan *roux_lower_plan(RouxLowerer *self, const RouxRelation *relation,
                                     const GPtrArray *outputs, const GPtrArray *filters,
                                     RouxError **err);

#endif
