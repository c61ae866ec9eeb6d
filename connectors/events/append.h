/* Adding batches of events to tables, for a process that takes them as they come. Batches that wait
 * for one table share a commit, and a table is held only while they keep coming and no other writer
 * wants it. Thread-safe. */
#ifndef ROUX_CONNECTORS_EVENTS_APPEND_H
#define ROUX_CONNECTORS_EVENTS_APPEND_H

#include "base/base.h"
#include "roux/connector.h"

enum { ROUX_APPEND_WAIT_SECONDS = 5 }; /* for another writer */

typedef struct {
    const GPtrArray *blocks; /* GBytes, each from roux_draft_encode. NULL only looks up the key */
    const char *key;         /* for idempotency; may be NULL */
    uint64_t digest;         /* of what was sent under the key. Blocks may hold the clock's time */
    const GString *rejects;  /* whole lines for the table's rejects file; may be NULL */
} RouxEventBatch;

typedef enum {
    ROUX_APPEND_FAILED,
    ROUX_APPEND_ADDED,    /* synced to disk, and visible to the next query */
    ROUX_APPEND_REPEATED, /* the table has it already, under its key */
    /* These two also set the error. */
    ROUX_APPEND_KEY_TAKEN, /* by a batch with another digest */
    ROUX_APPEND_BUSY,      /* nothing was added, and it is worth sending again */
} RouxAppended;

typedef struct RouxAppender RouxAppender;

RouxAppender *roux_appender_new(void);
/* No call may be under way. */
void roux_appender_free(RouxAppender *appender);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxAppender, roux_appender_free)

/* Adds all of the batch or none of it, and makes the table if need be. */
RouxAppended roux_events_append(RouxAppender *appender, const RouxConnSettings *settings,
                                const char *table, const RouxEventBatch *batch, RouxError **err);

#endif
