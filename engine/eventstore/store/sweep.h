/* Removing the files that no log names. Only the writer may. */
#ifndef ROUX_EVENTSTORE_STORE_SWEEP_H
#define ROUX_EVENTSTORE_STORE_SWEEP_H

#include "eventstore/store/log.h"

/* Gives the log a second name, under which sweeping finds it once it has been replaced. False on a
 * file system without hard links, where a slow reader may then find a block gone, and says so. */
bool roux_sweep_retire(const char *folder, int log_fd);
/* Nothing may be staged. It does what it can, and removes no block while the log has new damage.
 * True if readers still hold replaced logs, so that there will be more to sweep. */
bool roux_sweep(const char *folder);
/* Sets aside the block files below a number that no log names, as a damaged part of one may have.
 */
bool roux_sweep_aside(const char *folder, uint64_t below, RouxError **err);

#endif
