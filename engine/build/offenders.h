/* The rows that failed an output's checks when they last ran, in .roux/checks/. */
#ifndef ROUX_BUILD_OFFENDERS_H
#define ROUX_BUILD_OFFENDERS_H

#include "build/finding.h"

/* {"check", "message"} and, if there are rows, the members of base/table_json.h. */
json_t *roux_offenders_entry(const char *check, const RouxFinding *finding);
/* Replaces the output's list of entries. An empty one is removed. */
bool roux_offenders_save(const char *state_dir, const char *output, const json_t *entries,
                         RouxError **err);
/* Empty if nothing failed. */
json_t *roux_offenders_load(const char *state_dir, const char *output);

#endif
