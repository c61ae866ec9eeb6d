/* Adding batches of events to tables, for a process that takes them as they come. Batches that wait
 * for one table share a commit, and a table is held only while they keep coming and no other writer
 * wants it. Thread-safe. */
#ifndef ROUX_CONNECTORS_EVENTS_APPEND_H
#define ROUX_CONNECTORS_EVENTS_APPEND_H

#include "eventstore/intake/event_batch.h"
#include "roux/connector.h"

enum { ROUX_APPEND_WAIT_SECONDS = 5 }; /* for another writer */

typedef struct RouxAppender RouxAppender;

RouxAppender *roux_appender_new(void);
/* No call may be under way. */
void roux_appender_free(RouxAppender *appender);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxAppender, roux_appender_free)

/* Adds all of the batch or none of it, and makes the table if need be. */
RouxAppended roux_events_append(RouxAppender *appender, const RouxConnSettings *settings,
                                const char *table, const RouxEventBatch *batch, RouxError **err);

#endif
