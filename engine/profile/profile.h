/* profile/ describes the values in each column of some rows, in flat memory. */
#ifndef ROUX_PROFILE_PROFILE_H
#define ROUX_PROFILE_PROFILE_H

#include "base/base.h"

/* A list with an object for each column; docs/profile.md has its members. The reader must be
 * settled. */
json_t *roux_profile(RouxReader *rows, RouxError **err);

#endif
