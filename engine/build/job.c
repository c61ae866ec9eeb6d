#include "build/job.h"

#include "build/outputs.h"
#include "build/plan.h"

typedef struct {
    RouxJob *job;
    const RouxRecipe *recipe;
    RouxEntry *entries; /* one for each output */
    RouxFingerprint *fingerprint;
    RouxRun run;
} Work;

static bool is_forced(const Work *work)
{
    return work->job->settings->force || work->job->settings->full_refresh;
}

static void decide(Work *work)
{
    RouxOutcome *outcome = work->job->outcome;
    g_free(outcome->reason);
    outcome->reason = roux_plan_reason(work->recipe, work->entries, work->fingerprint,
                                       work->job->settings->now_us);
    if (!outcome->reason && work->job->stale_input)
        outcome->reason = g_strdup_printf("input %s is stale", work->job->stale_input->name);
    if (!outcome->reason && is_forced(work))
        outcome->reason = g_strdup("forced");
}

static bool is_held_back(const Work *work)
{
    return !work->job->named &&
           roux_options_boolean(roux_recipe_options(work->recipe), "protected", false);
}

static bool plan(Work *work, RouxError **err)
{
    RouxJob *job = work->job;
    for (size_t i = 0; i < work->recipe->outputs->len; i++)
        if (!roux_warehouse_entry(job->warehouse, work->recipe->outputs->pdata[i], &job->monitor,
                                  &work->entries[i], err))
            return false;
    g_autoptr(RouxError) error = NULL;
    work->fingerprint = roux_plan_fingerprint(&work->run.session, work->recipe, &error);
    decide(work);
    if (!error)
        return true;
    /* A missing input stops only a recipe that is about to run. */
    if (error->code != ROUX_ERROR_NOT_FOUND || !(job->settings->dry_run || is_held_back(work)))
        return roux_error_take(err, g_steal_pointer(&error));
    if (!job->outcome->reason)
        job->outcome->reason = g_strdup(roux_error_root(error)->message);
    return true;
}

static void start_run(Work *work)
{
    const json_t *memo = json_object_get(work->entries[0].record, "memo");
    work->run.session.recipe = work->recipe;
    work->run.session.fingerprint = work->fingerprint;
    work->run.session.stages = g_new0(RouxStage, work->recipe->outputs->len);
    if (!work->job->settings->full_refresh)
        work->run.previous_memo = g_strdup(json_string_value(memo));
}

/* The SQL is left out where it depends on inputs that a dry run does not build. */
static void explain(Work *work)
{
    const RouxRecipeType *type = work->recipe->declaration->type;
    if (!work->job->settings->explain || !type->explain)
        return;
    g_autoptr(RouxError) error = NULL;
    start_run(work);
    work->run.is_dry = true;
    work->job->outcome->sql = type->explain(&work->run, &error);
}

static bool run_and_publish(Work *work, RouxError **err)
{
    RouxJob *job = work->job;
    start_run(work);
    work->run.session.access = ROUX_ACCESS_QUERY;
    roux_monitor_start_timeout(&job->monitor, work->recipe->timeout_seconds);
    job->running_since_us = g_get_monotonic_time();
    bool ran = work->recipe->declaration->type->run(&work->run, err);
    job->running_since_us = 0;
    return ran && roux_run_finish(&work->run, err) && roux_monitor_check(&job->monitor, err) &&
           roux_outputs_publish(&work->run, work->entries, err);
}

static RouxStatus build(Work *work, RouxError **err)
{
    RouxSession *session = &work->run.session;
    if (!roux_check_env_is_set(roux_recipe_options(work->recipe), err) ||
        !roux_outputs_lock(session, work->recipe, work->entries, err))
        return ROUX_FAILED;
    decide(work); /* another build may have done the work while this one waited */
    RouxStatus status = ROUX_FRESH;
    if (work->job->outcome->reason)
        status = run_and_publish(work, err) ? ROUX_BUILT : ROUX_FAILED;
    roux_outputs_unlock(session, work->recipe);
    return status;
}

static RouxStatus perform(Work *work, RouxError **err)
{
    if (!roux_monitor_check(&work->job->monitor, err) || !plan(work, err))
        return ROUX_FAILED;
    if (!work->job->outcome->reason)
        return ROUX_FRESH;
    if (is_held_back(work))
        return ROUX_PROTECTED;
    if (!work->job->settings->dry_run)
        return build(work, err);
    explain(work);
    return ROUX_STALE;
}

void roux_job_perform(RouxJob *job)
{
    RouxOutcome *outcome = job->outcome;
    const RouxRecipe *recipe = outcome->recipe;
    int64_t start_us = g_get_monotonic_time();
    Work work = {
        job, recipe, .entries = g_new0(RouxEntry, recipe->outputs->len),
        .run.session = {job->warehouse, &job->monitor, ROUX_ACCESS_LOOK, job->settings->now_us}};

    outcome->status = perform(&work, &outcome->error);
    if (outcome->error && outcome->error->code == ROUX_ERROR_CANCELLED) {
        outcome->status = ROUX_CANCELLED;
        g_clear_pointer(&outcome->error, roux_error_free);
    }
    roux_recipe_blame(recipe, NULL, &outcome->error);

    for (size_t i = 0; i < recipe->outputs->len; i++) {
        if (work.entries[i].exists && outcome->status < ROUX_FAILED)
            outcome->rows[i] = roux_options_integer(work.entries[i].record, "rows", -1);
        roux_entry_clear(&work.entries[i]);
    }
    outcome->rows_fetched = work.run.session.rows_fetched;
    roux_run_clear(&work.run, outcome->status >= ROUX_FAILED);
    roux_fingerprint_free(work.fingerprint);
    g_free(work.entries);
    outcome->seconds = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
}
