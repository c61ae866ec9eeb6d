/* One of a table's blocks, wherever its bytes are. Threads and tables may share it. */
#ifndef ROUX_EVENTSTORE_STORE_STORED_H
#define ROUX_EVENTSTORE_STORE_STORED_H

#include "eventstore/store/draft.h"
#include "eventstore/store/table.h"

typedef struct {
    RouxBlockInfo info;
    uint64_t checksum; /* of its directory */
    uint64_t file;     /* its number; 0 for a block that the log holds, or will */
    GBytes *bytes;     /* only without a file */
    uint64_t log_at;   /* where the bytes were read from, if they were */
    RouxBlock *opened; /* on first use */
} RouxStoredBlock;

/* Takes over `bytes` and `opened`. */
RouxStoredBlock *roux_stored_new(RouxStoredBlock content);
RouxStoredBlock *roux_stored_ref(RouxStoredBlock *stored);
void roux_stored_unref(void *stored);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxStoredBlock, roux_stored_unref)

/* These give a block that is open, and has no file. The first is for the bytes from
 * roux_draft_encode; the second empties the draft. */
RouxStoredBlock *roux_stored_from_bytes(GBytes *bytes, RouxError **err);
RouxStoredBlock *roux_stored_from_draft(RouxDraft *draft, RouxError **err);

/* ROUX_ERROR_DATA if it is damaged or gone. The error does not name the block. */
const RouxBlock *roux_stored_open(RouxStoredBlock *stored, const char *folder, RouxError **err);
/* Also checks every column. Damage is no error here, but gives a NULL block. */
bool roux_stored_open_intact(RouxStoredBlock *stored, const char *folder, const RouxBlock **block,
                             RouxError **err);
char *roux_stored_name(const RouxStoredBlock *stored, const char *folder);

#endif
