/* store/ keeps an event table on disk.
 *
 *   table.h      reading one, as it stood at one commit; summary.h reads all of it
 *   writer.h     adding to it; retention.h drops and thins, and keys.h knows a batch again
 *   block.h      reading a block; draft.h makes one
 *   log.h        the file that says which blocks there are
 *   folder.h     all of a table's files, and its lock
 *
 * A table does not change while it is open, whatever a writer does meanwhile, and threads may
 * share it. Opening one reads no column data. */
#ifndef ROUX_EVENTSTORE_STORE_TABLE_H
#define ROUX_EVENTSTORE_STORE_TABLE_H

#include "eventstore/store/block.h"

/* A format, for the table's name. */
#define ROUX_REPAIR_HINT                                                                           \
    "Restore its folder from a backup, or give up what is damaged with \"roux events repair %s\"."

/* The member of a table's state that is an object once some events are in an archive. */
#define ROUX_ARCHIVE_STATE "archive"

/* What is known of a block without opening it. */
typedef struct {
    uint32_t n_rows;
    int64_t min_time, max_time;
    bool is_sampled; /* some row has a sample_rate other than 1 */
    size_t n_bytes;
} RouxBlockInfo;

typedef struct {
    const char *name;
    unsigned kinds; /* a bit for each RouxDatumKind that it has */
} RouxEventField;

typedef struct {
    const char *name;
    size_t n_blocks;
    const RouxBlockInfo *blocks; /* sealed or still in the log, in the order that they were added */
    int64_t n_rows;              /* in those */
    size_t n_fields;
    const RouxEventField *fields; /* "time" first, then in the order that they came */
    const json_t *state;          /* an object: what writers have kept with their commits */
    size_t n_bytes;               /* of its files */
    const char *version;          /* changes whenever the rows do */

    /* Of the parts of the log that are damaged. */
    int64_t n_lost_rows;
    const char *const *damage; /* a sentence for each, that names it; NULL-terminated */

    /* Of a table that other processes hold, and that has no blocks here; otherwise NULL. */
    struct RouxRemoteRows *remote;
    GDestroyNotify free_remote;
} RouxEventTable;

/* `dir` is the store's. ROUX_ERROR_NOT_FOUND if it has no such table. */
RouxEventTable *roux_event_table_open(const char *dir, const char *name, RouxError **err);
RouxEventTable *roux_event_table_ref(RouxEventTable *table);
void roux_event_table_unref(RouxEventTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxEventTable, roux_event_table_unref)

/* Whether nothing has been committed since it was opened. Cheap. */
bool roux_event_table_is_current(const RouxEventTable *table);
/* The store's tables, in order; none if there is no store. */
char **roux_event_store_list(const char *dir);

/* Maps it on first use; it lasts as long as the table. ROUX_ERROR_DATA if it is damaged or gone;
 * the message says how, and leaves it to the caller to say which. */
const RouxBlock *roux_event_table_block(const RouxEventTable *table, size_t index, RouxError **err);
/* Where it is, for messages. */
char *roux_event_table_block_name(const RouxEventTable *table, size_t index);

#endif
