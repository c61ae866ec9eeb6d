/* What a build does, as it does it: JSON lines beside its report, for other processes to follow.
 * docs/history.md lists them. The file is made only once a recipe runs or fails, so a build with
 * nothing to do has none. Failing to write it never fails the build. */
#ifndef ROUX_BUILD_JOURNAL_H
#define ROUX_BUILD_JOURNAL_H

#include "build/build.h"

typedef struct RouxJournal RouxJournal;

RouxJournal *roux_journal_new(const char *state_dir, int64_t run);
void roux_journal_free(RouxJournal *journal);

/* These accept a NULL journal. They may be called from any thread, but one at a time. */
void roux_journal_started(RouxJournal *journal, const RouxOutcome *outcome);
void roux_journal_said(RouxJournal *journal, const RouxRecipe *recipe, RouxSay kind,
                       const char *text);
void roux_journal_finished(RouxJournal *journal, const RouxOutcome *outcome);
void roux_journal_progressed(RouxJournal *journal, const RouxActivity *running, size_t n_running,
                             size_t n_done, size_t n_in_all);

/* A list of the whole lines from byte `*offset` on, which is moved past them. */
json_t *roux_journal_read(const char *state_dir, int64_t run, int64_t *offset);

#endif
