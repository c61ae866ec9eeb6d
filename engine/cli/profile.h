/* A profile, for people. */
#ifndef ROUX_CLI_PROFILE_H
#define ROUX_CLI_PROFILE_H

#include "base/base.h"

void roux_print_profile(const json_t *columns);

#endif
