/* Past builds: one JSON file each, in .roux/runs/. A build holds a lock on its file while it
 * runs, so one that was killed can be told from one that is still going. */
#ifndef ROUX_BUILD_HISTORY_H
#define ROUX_BUILD_HISTORY_H

#include "build/build.h"

enum { ROUX_STATE_FORMAT = 1 };

typedef struct RouxRunFile RouxRunFile;

/* Gives the report its run number. */
RouxRunFile *roux_history_begin(const char *state_dir, RouxReport *report, RouxError **err);
bool roux_history_end(RouxRunFile *file, const RouxReport *report, RouxError **err);
void roux_run_file_close(RouxRunFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxRunFile, roux_run_file_close)

/* A list of reports, newest first: run number `only` or, if that is 0, the last `limit` (0: all).
 * A report's status may also be "running" or "interrupted". */
json_t *roux_history_read(const char *state_dir, int64_t only, size_t limit, RouxError **err);

#endif
