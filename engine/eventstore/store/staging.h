/* The inside of a writer, for the files that change which blocks a table has: those of store/, and
 * archive/move.c. */
#ifndef ROUX_EVENTSTORE_STORE_STAGING_H
#define ROUX_EVENTSTORE_STORE_STAGING_H

#include "eventstore/store/draft.h"
#include "eventstore/store/log.h"
#include "eventstore/store/writer.h"

struct RouxEventWriter {
    char *name, *folder, *log_path, *new_log_path;
    RouxMonitor *monitor;
    int lock_fd, log_fd; /* the second is -1 until there is a log */
    RouxLog log;

    RouxContents *contents; /* as they would be after a commit */
    RouxContents *added;    /* since the last one */
    bool needs_snapshot;    /* `added` does not tell the whole change, or the log is not whole */
    bool has_failed;

    uint64_t next_file, first_unsynced_file;
    struct {
        size_t n_blocks, n_rows, n_bytes;
    } loose;               /* the blocks without a file */
    int64_t next_sweep_us; /* on the monotonic clock; 0: there is nothing to sweep */
};

/* As roux_event_writer_open, but also for a table whose state is lost. */
RouxEventWriter *roux_staging_open(const char *dir, const char *name, RouxMonitor *monitor,
                                   RouxError **err);

/* Whether the next commit will merge blocks and make a new log, rather than add to this one. */
bool roux_staging_replaces_log(const RouxEventWriter *writer);

/* Whether it would be merged with neighbours of its kind. */
bool roux_staging_is_small(const RouxStoredBlock *block);
/* The same block, with a file. */
RouxStoredBlock *roux_staging_seal(RouxEventWriter *writer, RouxStoredBlock *block,
                                   RouxError **err);
/* The same block as the table keeps it: with a file, unless it is small. */
RouxStoredBlock *roux_staging_place(RouxEventWriter *writer, RouxStoredBlock *block,
                                    RouxError **err);
/* Takes the array, of RouxStoredBlock, as the table's blocks. */
void roux_staging_replace(RouxEventWriter *writer, GPtrArray *blocks);

/* Brings `loose` up to date. */
void roux_staging_recount(RouxEventWriter *writer);
/* Whether the loose blocks have added up to a merge. */
bool roux_staging_is_crowded(const RouxEventWriter *writer);
/* Merges each run of small blocks, and leaves only the last block without a file. The next commit
 * replaces the log. */
bool roux_staging_merge(RouxEventWriter *writer, RouxError **err);

#endif
