/* Adding a block's events to an archive's table. */
#ifndef ROUX_EVENTSTORE_ARCHIVE_LOAD_H
#define ROUX_EVENTSTORE_ARCHIVE_LOAD_H

#include "eventstore/archive/home.h"

/* Their move is the `last_move` of `archive`, which gains their columns and their times. It makes
 * the table if need be. */
bool roux_archive_load(RouxArchiveHome *home, json_t *archive, const RouxBlock *block,
                       RouxError **err);

#endif
