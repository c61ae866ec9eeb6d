/* The one writer of an event table, used by one thread at a time. After a kill or a full disk, the
 * table is as at the last commit that returned, or at the one that was under way. */
#ifndef ROUX_EVENTSTORE_STORE_WRITER_H
#define ROUX_EVENTSTORE_STORE_WRITER_H

#include "eventstore/store/table.h"

typedef struct RouxEventWriter RouxEventWriter;

/* Waits, with a notice, for a writer in another process. A new table exists from its first commit.
 */
RouxEventWriter *roux_event_writer_open(const char *dir, const char *name, RouxMonitor *monitor,
                                        RouxError **err);
/* What was not committed is dropped. */
void roux_event_writer_close(RouxEventWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxEventWriter, roux_event_writer_close)

/* Whether another is waiting for the table. */
bool roux_event_writer_is_wanted(const RouxEventWriter *writer);

/* The table as it would be after a commit now. Read its blocks before the next commit. */
RouxEventTable *roux_event_writer_table(RouxEventWriter *writer, RouxError **err);

/* Stages a block from roux_draft_encode, in flat memory however many there are. Fails, and stages
 * nothing, if the table would pass ROUX_MAX_EVENT_FIELDS. */
bool roux_event_writer_add(RouxEventWriter *writer, GBytes *block, RouxError **err);
/* Stages the removal of every row, those staged so far too. */
void roux_event_writer_clear(RouxEventWriter *writer);
/* Stages members that replace those of the table's state. */
void roux_event_writer_set_state(RouxEventWriter *writer, const json_t *state);
/* Makes all that is staged durable and visible at once, together with `state`, whose members
 * replace those of the table's. It may be NULL. Small blocks are merged as they add up. After a
 * failure, the writer can only be closed. */
bool roux_event_writer_commit(RouxEventWriter *writer, const json_t *state, RouxError **err);

/* Moves what is damaged out of the table, into the folder damaged/ in its own, and forgets the rows
 * that were lost. Gives a sentence for each such part. If there is any, `state` is committed. */
char **roux_event_table_repair(const char *dir, const char *name, const json_t *state,
                               RouxMonitor *monitor, RouxError **err);

#endif
