/* A lock for databases that offer none. It excludes the other builds on this machine, whoever runs
 * them, and ends with its process. */
#ifndef ROUX_COMMON_MACHINE_LOCK_H
#define ROUX_COMMON_MACHINE_LOCK_H

#include "base/base.h"

typedef struct RouxMachineLock RouxMachineLock;

/* Waits until it can hold all of the keys, which end with NULL. It holds none meanwhile. */
RouxMachineLock *roux_machine_lock_acquire(const char *const *keys, RouxMonitor *monitor,
                                           RouxError **err);
void roux_machine_lock_release(RouxMachineLock *lock);

#endif
