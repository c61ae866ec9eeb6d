/* Events that are added to a table all together or not at all, and what came of that. */
#ifndef ROUX_EVENTSTORE_INTAKE_EVENT_BATCH_H
#define ROUX_EVENTSTORE_INTAKE_EVENT_BATCH_H

#include "base/base.h"

/* All of it is borrowed. */
typedef struct {
    const GPtrArray *blocks; /* GBytes, each from roux_draft_encode. NULL only looks up the key */
    const char *key;         /* for idempotency; may be NULL */
    uint64_t digest;         /* of what was sent under the key. Blocks may hold the clock's time */
    const GString *rejects;  /* whole lines for the table's rejects file; may be NULL */
} RouxEventBatch;

/* These numbers pass between leaves and their clients. */
typedef enum {
    ROUX_APPEND_FAILED,
    ROUX_APPEND_ADDED,    /* synced to disk, and visible to the next query */
    ROUX_APPEND_REPEATED, /* the table has it already, under its key */
    /* These two also set the error. */
    ROUX_APPEND_KEY_TAKEN, /* by a batch with another digest */
    ROUX_APPEND_BUSY,      /* nothing was added, and it is worth sending again */
} RouxAppended;

#endif
