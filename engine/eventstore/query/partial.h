/* Running one plan in several processes. Each saves what it has found so far as a partial state,
 * which another can absorb, and so on until one finishes the answer. */
#ifndef ROUX_EVENTSTORE_QUERY_PARTIAL_H
#define ROUX_EVENTSTORE_QUERY_PARTIAL_H

#include "eventstore/query/query.h"

enum { ROUX_MAX_PARTIAL_VALUES = 10000000 }; /* in raw rows */

/* The rows of a table that other processes hold. */
typedef struct RouxRemoteRows {
    /* Has the query absorb, or miss, each part of them. */
    bool (*gather)(const struct RouxRemoteRows *self, const RouxEventPlan *plan,
                   RouxEventQuery *query, RouxMonitor *monitor, RouxError **err);
} RouxRemoteRows;

/* Adds a state that was saved for the same plan. The bytes are not trusted. */
bool roux_event_query_absorb(RouxEventQuery *query, const char *bytes, size_t length,
                             RouxError **err);
/* Counts rows that the answer has to do without. */
void roux_event_query_miss(RouxEventQuery *query, int64_t n_rows);
/* Scans the query's own table, and appends the state of all. The query can then only be freed. */
bool roux_event_query_save(RouxEventQuery *query, GString *out, RouxError **err);

#endif
