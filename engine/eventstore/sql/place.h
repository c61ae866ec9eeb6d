/* Deciding what the query engine does, and what is left for SQLite. */
#ifndef ROUX_EVENTSTORE_SQL_PLACE_H
#define ROUX_EVENTSTORE_SQL_PLACE_H

#include "eventstore/sql/parser.h"

/* Hands the parts of a condition to those of the current SELECT's items, from `first` up to `end`,
 * that the query engine can filter by them. Gives what is left, or NULL. */
const RouxTerm *roux_push_down(RouxParser *p, const RouxTerm *condition, size_t first, size_t end);

/* Once all of a SELECT has been read: lists its aggregates, and sets its placement. */
void roux_place_select(RouxRelation *select);

#endif
