#include "build/job.h"

#include <math.h>

#include "build/make.h"
#include "build/secrets.h"

#define MAX_RETRY_DELAY_S 300.0

static bool is_held_back(const RouxWork *work)
{
    return !work->job->named &&
           roux_options_boolean(roux_recipe_options(work->recipe), "protected", false);
}

static bool plan(RouxWork *work, RouxError **err)
{
    RouxJob *job = work->job;
    g_autoptr(RouxError) error = NULL;
    if (roux_work_plan(work, &error))
        return true;
    /* A missing input stops only a recipe that is about to run. */
    if (error->code != ROUX_ERROR_NOT_FOUND || !(job->settings->dry_run || is_held_back(work)))
        return roux_error_take(err, g_steal_pointer(&error));
    if (!job->outcome->reason)
        job->outcome->reason = g_strdup(roux_error_root(error)->message);
    return true;
}

static RouxStatus perform(RouxWork *work, RouxError **err)
{
    if (!roux_monitor_check(&work->job->monitor, err) || !plan(work, err))
        return ROUX_FAILED;
    if (!work->job->outcome->reason)
        return ROUX_FRESH;
    if (is_held_back(work))
        return ROUX_PROTECTED;
    if (work->job->settings->dry_run) {
        roux_make_explain(work);
        return ROUX_STALE;
    }
    if (work->job->started)
        work->job->started(work->job->monitor.data);
    return roux_make(work, err);
}

static void attempt(RouxJob *job)
{
    RouxOutcome *outcome = job->outcome;
    RouxWork work;
    roux_work_init(&work, job);
    outcome->n_attempts++;
    job->monitor.share_missed = 0;
    outcome->status = perform(&work, &outcome->error);
    for (size_t i = 0; i < work.recipe->outputs->len; i++)
        if (work.entries[i].exists && outcome->status < ROUX_FAILED)
            outcome->rows[i] = roux_options_integer(work.entries[i].record, "rows", -1);
    outcome->rows_fetched += work.run.session.rows_fetched;
    roux_work_clear(&work, outcome->status >= ROUX_FAILED);
}

/* Waits for the next attempt, if there is to be one. Each wait is twice the last. */
static bool back_off(RouxJob *job)
{
    RouxOutcome *outcome = job->outcome;
    const RouxRecipe *recipe = outcome->recipe;
    const RouxError *cause = roux_error_root(outcome->error);
    if (!cause || !cause->is_transient || outcome->n_attempts > recipe->n_retries ||
        job->settings->dry_run)
        return false;
    double delay_s = MIN(ldexp(recipe->retry_delay_seconds, outcome->n_attempts - 1),
                         MAX(recipe->retry_delay_seconds, MAX_RETRY_DELAY_S));
    roux_monitor_notice(&job->monitor, "attempt %d of %d failed, so trying again in %gs: %s",
                        outcome->n_attempts, recipe->n_retries + 1, delay_s, cause->message);
    g_clear_pointer(&outcome->error, roux_error_free);
    job->monitor.deadline_us = 0;
    int64_t until_us = g_get_monotonic_time() + (int64_t)(delay_s * G_USEC_PER_SEC);
    for (int n_pauses = 0; g_get_monotonic_time() < until_us; n_pauses++)
        if (!roux_monitor_pause(&job->monitor, n_pauses, NULL))
            break;
    roux_warehouse_reconnect(job->warehouse);
    return true;
}

void roux_job_perform(RouxJob *job)
{
    RouxOutcome *outcome = job->outcome;
    int64_t start_us = g_get_monotonic_time();
    g_autoptr(GString) sql_log = g_string_new(NULL);
    job->sql_log = sql_log;
    do
        attempt(job);
    while (back_off(job));
    if (outcome->error && outcome->error->code == ROUX_ERROR_CANCELLED) {
        outcome->status = ROUX_CANCELLED;
        g_clear_pointer(&outcome->error, roux_error_free);
    }
    roux_recipe_blame(outcome->recipe, NULL, &outcome->error);
    if (sql_log->len)
        outcome->sql = roux_without_secrets(sql_log->str);
    g_clear_pointer(&job->build_id, g_free);
    outcome->scans = roux_monitor_take_scans(&job->monitor);
    outcome->seconds = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
}
