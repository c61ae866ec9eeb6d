/* Answering a plan from an event table and its archive as one. What the plan needs of the archive
 * is fetched into blocks, which the query engine reads together with the live ones. */
#ifndef ROUX_EVENTSTORE_ARCHIVE_SPAN_H
#define ROUX_EVENTSTORE_ARCHIVE_SPAN_H

#include "eventstore/archive/archive.h"
#include "eventstore/query/plan.h"
#include "eventstore/sql/tree.h"

/* Whether a filter, which may be NULL, leaves in some of the archived times. */
bool roux_archive_is_reached(const RouxEventTable *table, const RouxExpr *filter);

/* If the plan reaches the archive, replaces it and its table with ones that the tree owns. */
bool roux_archive_span(RouxTree *tree, const RouxEventHost *host, const RouxEventTable **table,
                       const RouxEventPlan **plan, RouxError **err);

#endif
