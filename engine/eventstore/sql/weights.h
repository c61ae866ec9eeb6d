/* Following sampled events through the SQL that SQLite runs, which knows nothing of their weights.
 * It goes by the rows that the inlets have been given so far. */
#ifndef ROUX_EVENTSTORE_SQL_WEIGHTS_H
#define ROUX_EVENTSTORE_SQL_WEIGHTS_H

#include "eventstore/sql/emit.h"

/* Whether its rows are raw events, some of which stand for several. */
bool roux_emitted_is_sampled(const RouxEmitted *emitted, const RouxRelation *relation);
/* Fails if SQLite would aggregate such rows, as it would give each the same weight. */
bool roux_emitted_check_weights(const RouxEmitted *emitted, const RouxTree *tree, RouxError **err);

#endif
