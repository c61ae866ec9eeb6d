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
void roux_print_summary(const RouxReport *report);

#endif
