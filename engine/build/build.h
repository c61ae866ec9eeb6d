/* build/ decides which recipes are stale and why, runs them on threads, and publishes what they
 * write. It knows connectors and recipe types only by their tables.
 *
 *   build.c      the order of work, and the threads
 *   job.c        one recipe, and its retries; make.c locks, runs, checks and publishes it
 *   plan.c       whether it is stale, from the fingerprint.h and the ledger.h; backfill.c, where
 *   increment.h  changing an output in place; check.h, its checks
 *   run.c        what a recipe reads, through a session.h; write.c, what it stages
 *   history.c    past builds; journal.c, one as it goes */
#ifndef ROUX_BUILD_BUILD_H
#define ROUX_BUILD_BUILD_H

#include "base/monitor.h"
#include "flow/select.h"
#include "roux/roux.h"

enum { ROUX_N_STATUSES = ROUX_CANCELLED + 1 };

struct RouxOutcome {
    const RouxRecipe *recipe;
    RouxStatus status;
    char *reason;  /* may be NULL */
    int64_t *rows; /* for each output; -1 for a view, or if there is none */
    int64_t rows_fetched;
    RouxScanReport scans;
    double seconds;
    RouxError *error;
    char *sql;          /* that it ran or, in a dry run, would start with; may be NULL */
    json_t *checks;     /* as roux_checks_run lists them */
    json_t *partitions; /* the periods that were built */
    json_t *watermark;  /* as published; may be NULL */
    int n_attempts;
};

typedef struct {
    const RouxRecipe *recipe;
    int64_t rows;
    double seconds;
    bool has_query; /* of which its server tells the progress */
    RouxQueryProgress query;
} RouxActivity;

/* Its calls come from any thread, but one at a time. Each may be NULL. */
typedef struct {
    /* `recipe` is NULL for a notice about the build itself. */
    void (*said)(void *data, const RouxRecipe *recipe, RouxSay kind, const char *text);
    void (*finished)(void *data, const RouxOutcome *outcome);
    /* About ten times a second. */
    void (*progressed)(void *data, const RouxActivity *running, size_t n_running, size_t n_done,
                       size_t n_in_all);
    void *data;
} RouxObserver;

typedef struct {
    RouxSelection selection;
    bool force, full_refresh;
    const char *from, *to; /* the periods to build, both included; may be NULL */
    bool dry_run;
    bool explain; /* in a dry run, also find the SQL */
    int n_threads;
    int64_t now_us;
    const char *trigger;      /* what started it, for the history; may be NULL */
    atomic_bool *interrupted; /* also set by the build, if it must give up */
    bool never_abandons;      /* it waits for a recipe that will not stop */
    RouxObserver observer;
} RouxBuildSettings;

struct RouxReport {
    int64_t run;   /* its number in the history; 0 if it has none */
    char *trigger; /* may be NULL */
    int64_t started_us;
    double seconds;
    GPtrArray *outcomes; /* RouxOutcome, in dependency order */
    /* A recipe would not stop. Its thread still uses the flow and the report, so the process
     * must exit without freeing either. */
    bool abandoned;
};

int roux_build_default_threads(void);
/* Fails only if the build cannot start; a recipe's failure is in its outcome. */
RouxReport *roux_build(const RouxFlow *flow, const RouxBuildSettings *settings, RouxError **err);

/* "ok", "failed" or "cancelled". */
const char *roux_report_status(const RouxReport *report);
json_t *roux_report_to_json(const RouxReport *report);
RouxOutcome *roux_outcome_new(const RouxRecipe *recipe);
void roux_outcome_free(RouxOutcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxReport, roux_report_free)

#endif
