/* Committing several batches to one table at once, each with an outcome of its own. Used by one
 * thread at a time. */
#ifndef ROUX_CONNECTORS_EVENTS_GROUP_H
#define ROUX_CONNECTORS_EVENTS_GROUP_H

#include "connectors/events/append.h"

/* Start it with only the batch. */
typedef struct {
    const RouxEventBatch *batch;
    RouxAppended outcome;
    RouxError *error; /* the caller's to free */
} RouxGroupMember;

typedef struct RouxGroupWriter RouxGroupWriter;

RouxGroupWriter *roux_group_writer_new(const char *dir, const char *table);
void roux_group_writer_free(RouxGroupWriter *self);

/* Gives each RouxGroupMember its outcome. It takes the table if need be, and keeps it. */
void roux_group_writer_commit(RouxGroupWriter *self, const GPtrArray *group);
/* Gives the table up until the next commit. */
void roux_group_writer_let_go(RouxGroupWriter *self, bool only_if_wanted);

#endif
