/* The files of one table:
 *
 *   log          what the table holds
 *   log.new      its replacement in the making; alone, the sign of a table before its first commit
 *   log.old-N    one that was replaced, for as long as a reader has it open
 *   N.block      a sealed block
 *   last-move    the move to an archive that was begun last
 *   keys         the idempotency keys of the latest batches
 *   rejects.tsv  the lines that were bad
 *   damaged/     what was set aside, which nothing reads or removes */
#ifndef ROUX_EVENTSTORE_STORE_FOLDER_H
#define ROUX_EVENTSTORE_STORE_FOLDER_H

#include <sys/stat.h>

#include "base/base.h"

#define ROUX_LOG_FILE "log"
#define ROUX_NEW_LOG_FILE "log.new"
#define ROUX_MOVE_FILE "last-move"
#define ROUX_KEYS_FILE "keys"
#define ROUX_REJECTS_FILE "rejects.tsv"
#define ROUX_ASIDE_FOLDER "damaged"

/* The path of a table's folder, which is within the store whatever the name. */
char *roux_folder_path(const char *dir, const char *name, RouxError **err);
/* Makes it if need be, and waits until no other writer has it. Closing the descriptor unlocks it.
 * -1 on failure. */
int roux_folder_lock(const char *folder, RouxMonitor *monitor, RouxError **err);
/* Whether another writer is waiting for the folder that is open. */
bool roux_folder_is_wanted(int fd);

char *roux_folder_block_path(const char *folder, uint64_t number);
/* The numbers of the block files, as uint64_t, in no order. */
GArray *roux_folder_list_blocks(const char *folder);
/* Whether it holds a table, though perhaps one that has lost its log. */
bool roux_folder_has_table(const char *folder);
/* Moves a file into damaged/, or with `is_kept` copies it there. */
bool roux_folder_set_aside(const char *folder, const char *path, bool is_kept, RouxError **err);

#endif
