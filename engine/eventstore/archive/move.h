/* A move takes the events that retention removes to the archive.
 *
 * It notes a new number in a file of the event table's folder, adds the rows to the archive under
 * that number, and stages the number in the table's state. So the commit that removes the events is
 * also what makes their copies count. A move that was noted and not committed is abandoned: the
 * next one deletes its rows. Its number is never used again, as a statement of a killed process may
 * still be running on the server. */
#ifndef ROUX_EVENTSTORE_ARCHIVE_MOVE_H
#define ROUX_EVENTSTORE_ARCHIVE_MOVE_H

#include "eventstore/archive/archive.h"
#include "eventstore/store/retention.h"

/* The option `archive`. */
typedef struct {
    const char *connection, *table; /* NULL: there is none */
    RouxLender lender;
    bool is_impatient; /* a move fails if it has waited a second for a lock of the warehouse's */
} RouxArchiveTarget;

/* roux_retention_apply, with the rows that go by age or for size moved to the target, if there is
 * one. It touches the warehouse only if it must. After a failure, nothing may be committed. */
bool roux_archive_retain(RouxEventWriter *writer, const RouxArchiveTarget *target,
                         const RouxRetention *retention, RouxRetained *outcome, RouxError **err);
/* Whether the table's state needs no change to agree with the target. */
bool roux_archive_agrees(const json_t *state, const RouxArchiveTarget *target);
/* For a table that starts over. Fails while the target still holds its earlier events. */
bool roux_archive_forget(RouxEventWriter *writer, const RouxArchiveTarget *target, RouxError **err);

#endif
