/* What a table holds, or what a commit adds to it. */
#ifndef ROUX_EVENTSTORE_STORE_CONTENTS_H
#define ROUX_EVENTSTORE_STORE_CONTENTS_H

#include "eventstore/store/stored.h"

typedef struct {
    GPtrArray *blocks;  /* of RouxStoredBlock */
    int64_t n_rows;     /* in them */
    GArray *fields;     /* of RouxEventField */
    GHashTable *places; /* a field's name, which it owns, to its place in `fields` */
    json_t *state;
    GPtrArray *damage; /* sentences */
    int64_t n_lost_rows;
    uint64_t version; /* a hash of what has been done to the rows */
} RouxContents;

/* It has the field "time", and nothing else. */
RouxContents *roux_contents_new(void);
void roux_contents_free(RouxContents *contents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxContents, roux_contents_free)

void roux_contents_add_field(RouxContents *contents, const char *name, unsigned kinds);
void roux_contents_add_fields_of(RouxContents *contents, const RouxBlock *block);
/* Leaves only "time". */
void roux_contents_clear_fields(RouxContents *contents);
/* Takes a reference to the block. */
void roux_contents_add_block(RouxContents *contents, RouxStoredBlock *block);
/* Takes the array. */
void roux_contents_replace_blocks(RouxContents *contents, GPtrArray *blocks);
/* Adds all that `more` holds, and takes its version. */
void roux_contents_add_all(RouxContents *contents, const RouxContents *more);
/* Derives a new version from the last and a number that tells the change apart. */
void roux_contents_advance(RouxContents *contents, uint64_t change);

/* A table of `contents`, which it takes, and of the descriptor of the log that they were read from,
 * or -1. `status` is that of the log at the time. */
struct stat;
RouxEventTable *roux_event_table_new(const char *folder, const char *name, RouxContents *contents,
                                     int log_fd, const struct stat *status);
/* A table with `n` RouxStoredBlock, which have no file, before the blocks of another. */
RouxEventTable *roux_event_table_prepend(const RouxEventTable *table, void *const *blocks,
                                         size_t n);

#endif
