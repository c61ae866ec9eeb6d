/* Telling the user how a build goes: a line for each recipe that did something and, on a
 * terminal, live lines below them for those that are running. */
#ifndef ROUX_CLI_PROGRESS_H
#define ROUX_CLI_PROGRESS_H

#include "build/build.h"

typedef struct {
    size_t n_live_lines;
} RouxProgress;

RouxObserver roux_progress_observer(RouxProgress *progress);
/* Takes the live lines away. */
void roux_progress_erase(RouxProgress *progress);
/* "2 built, 1 fresh"; nothing if all are 0. `line` must be empty. */
void roux_append_status_counts(GString *line, const size_t counts[ROUX_N_STATUSES]);
void roux_print_summary(const RouxReport *report);

#endif
