/* JSON files that hold users' data, and that only their owner may read. */
#ifndef ROUX_BASE_STATE_FILES_H
#define ROUX_BASE_STATE_FILES_H

#include "base/base.h"

/* `changes` has each path's new content, or JSON's null to remove it. They are made in order, each
 * whole or not at all, and `changes` is emptied. It may be NULL. */
bool roux_state_files_write(json_t *changes, RouxError **err);

#endif
