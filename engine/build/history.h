/* Past builds: one JSON file each, in .roux/runs/. A build holds a lock on its file while it
 * runs, so one that was killed can be told from one that is still going. */
#ifndef ROUX_BUILD_HISTORY_H
#define ROUX_BUILD_HISTORY_H

#include "build/build.h"

enum { ROUX_STATE_FORMAT = 1 };

typedef struct RouxRunFile RouxRunFile;

/* A run's files. The last is a request to cancel it. */
typedef enum { ROUX_RUN_REPORT, ROUX_RUN_JOURNAL, ROUX_RUN_CANCEL } RouxRunPart;
char *roux_history_path(const char *state_dir, int64_t run, RouxRunPart part);

/* Fails if a later version of Roux made the folder. */
bool roux_history_check_format(const char *state_dir, RouxError **err);

/* Gives the report its run number, and removes the runs that the flow no longer keeps. */
RouxRunFile *roux_history_begin(const RouxFlow *flow, RouxReport *report, RouxError **err);
bool roux_history_end(RouxRunFile *file, const RouxReport *report, RouxError **err);
void roux_run_file_close(RouxRunFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxRunFile, roux_run_file_close)

/* A list of reports, newest first: run number `only` or, if that is 0, the last `limit` (0: all).
 * A report's status may also be "running" or "interrupted". */
json_t *roux_history_read(const char *state_dir, int64_t only, size_t limit, RouxError **err);
/* The runs' numbers, as int64_t, newest first. */
GArray *roux_history_list(const char *state_dir);
/* One report; NULL if there is none, or a crash left it unwritten. */
json_t *roux_history_report(const char *state_dir, int64_t run);
/* How long a run has been going; negative if it is not. */
double roux_history_running_seconds(const char *state_dir, int64_t run);
/* The number of the newest run; 0 if there is none. */
int64_t roux_history_last(const char *state_dir);
/* The report of the newest run past number `after` with that trigger; NULL if there is none. */
json_t *roux_history_find(const char *state_dir, int64_t after, const char *trigger);
/* Saves the report of a build that could not speak for itself: in place of the one with its number
 * or, if it has none, under a new one, which it is given. */
bool roux_history_save(const char *state_dir, json_t *report, RouxError **err);

/* Asks a run to stop, which it does as if it were interrupted. */
bool roux_history_cancel(const char *state_dir, int64_t run, const char *asker, RouxError **err);
/* Who has asked, which may be an empty text; NULL if nobody has. */
char *roux_history_canceller(const char *state_dir, int64_t run);

#endif
