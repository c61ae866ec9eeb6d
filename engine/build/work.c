#include "build/work.h"

#include "build/follow.h"
#include "build/plan.h"

void roux_work_init(RouxWork *work, RouxJob *job)
{
    const RouxRecipe *recipe = job->outcome->recipe;
    *work = (RouxWork){
        job, recipe, .entries = g_new0(RouxEntry, recipe->outputs->len),
        .run.session = {job->warehouse, &job->monitor, ROUX_ACCESS_LOOK, job->settings->now_us}};
}

void roux_work_clear(RouxWork *work, bool failed)
{
    for (size_t i = 0; i < work->recipe->outputs->len; i++)
        roux_entry_clear(&work->entries[i]);
    roux_run_clear(&work->run, failed);
    roux_backfill_free(work->backfill);
    roux_fingerprint_free(work->fingerprint);
    g_free(work->entries);
    g_free(work->own_reason);
}

void roux_work_decide(RouxWork *work)
{
    const RouxBuildSettings *settings = work->job->settings;
    const RouxDataset *stale_input = work->job->stale_input;
    char *reason =
        roux_plan_reason(work->recipe, work->entries, work->fingerprint, settings->now_us, false);
    g_autofree char *of_rows = reason ? roux_plan_reason(work->recipe, work->entries,
                                                         work->fingerprint, settings->now_us, true)
                                      : NULL;
    work->rows_are_stale = of_rows || settings->full_refresh;
    if (!reason)
        reason = g_strdup(work->own_reason);
    if (!reason && stale_input)
        reason = g_strdup_printf("input %s is stale", stale_input->name);
    if (work->backfill) {
        g_autofree char *of_periods = roux_backfill_plan(
            work->backfill, work->rows_are_stale ? NULL : work->entries[0].record);
        if (!of_periods || !reason) {
            g_free(reason);
            reason = g_steal_pointer(&of_periods);
        }
    } else if (!reason && (settings->force || settings->full_refresh)) {
        reason = g_strdup("forced");
    }
    g_free(work->job->outcome->reason);
    work->job->outcome->reason = reason;
}

/* Only an instant can say the zone, but a date compared with one would fall on the wrong side. */
static bool choose_bounds(RouxWork *work, RouxError **err)
{
    const RouxPeriods *periods = &work->recipe->writing.periods;
    bool are_dates = periods->unit != ROUX_HOUR && roux_periods_are_utc(periods);
    if (periods->unit != ROUX_HOUR && !are_dates &&
        !roux_follow_only_dates(&work->run.session, work->recipe, &are_dates, err))
        return false;
    work->bounds = are_dates ? ROUX_DATE : ROUX_TIMESTAMPTZ;
    return true;
}

static bool ask_recipe(RouxWork *work, RouxError **err)
{
    const RouxRecipeType *type = work->recipe->declaration->type;
    const char *memo = roux_options_text(work->entries[0].record, "memo", NULL);
    return !type->find_work ||
           type->find_work(work->recipe, memo, work->job->settings->now_us, &work->own_reason, err);
}

bool roux_work_plan(RouxWork *work, RouxError **err)
{
    RouxJob *job = work->job;
    const RouxSession *session = &work->run.session;
    for (size_t i = 0; i < work->recipe->outputs->len; i++)
        if (!roux_warehouse_entry(job->warehouse, work->recipe->outputs->pdata[i], &job->monitor,
                                  &work->entries[i], err))
            return false;
    bool is_partitioned = work->recipe->writing.partition_column;
    work->fingerprint = roux_plan_fingerprint(session, work->recipe, err);
    if (work->fingerprint && is_partitioned)
        work->backfill =
            roux_backfill_new(session, work->recipe, job->settings, work->entries[0].record, err);
    bool is_known = work->fingerprint && ask_recipe(work, err);
    roux_work_decide(work);
    return is_known && (!is_partitioned || (work->backfill && choose_bounds(work, err)));
}
