/* What the scheduler keeps in .roux/schedules/: JSON objects, each with its format's version, and a
 * lock for each schedule. `dir` is the flow's folder. */
#ifndef ROUX_SCHEDULE_STATE_H
#define ROUX_SCHEDULE_STATE_H

#include "base/base.h"

/* The file NAME.KIND. One that is not there reads as an object with nothing but the version. */
json_t *roux_state_read(const char *dir, const char *name, const char *kind, RouxError **err);
/* Whole or not at all, on the disk when it returns, and for its owner's eyes only. */
bool roux_state_write(const char *dir, const char *name, const char *kind, json_t *state,
                      RouxError **err);

/* Sets `*fd` to the lock, or to -1 if someone else holds it. A lock ends with its process. */
bool roux_state_try_lock(const char *dir, const char *name, int *fd, RouxError **err);
void roux_state_unlock(int fd);

#endif
