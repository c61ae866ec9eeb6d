#include "build/make.h"

#include "base/state_files.h"
#include "build/batch.h"
#include "build/check.h"
#include "build/outputs.h"
#include "build/period_rows.h"
#include "build/plan.h"

static void start_run(RouxWork *work, bool afresh)
{
    RouxRun *run = &work->run;
    const json_t *memo = json_object_get(work->entries[0].record, "memo");
    roux_run_reset(run);
    run->session.recipe = work->recipe;
    run->session.fingerprint = work->fingerprint;
    run->session.stages = g_new0(RouxStage, work->recipe->outputs->len);
    run->kept = json_object();
    run->is_afresh = afresh;
    run->previous_memo = afresh ? NULL : g_strdup(json_string_value(memo));
}

/* Periods */

static void enter_period(RouxWork *work, int64_t period)
{
    const RouxPeriods *periods = &work->recipe->writing.periods;
    RouxSession *session = &work->run.session;
    RouxKind kind = work->bounds;
    session->params[0] = (RouxParam){"partition_start", roux_period_bound(periods, period, kind)};
    session->params[1] = (RouxParam){"partition_end", roux_period_bound(periods, period + 1, kind)};
    session->params[2] =
        (RouxParam){"partition_date", roux_period_bound(periods, period, ROUX_DATE)};
    session->params_were_read = false;
    if (work->run.increment)
        work->run.increment->period = period;
}

static void report_period(const RouxWork *work, json_t *labels, int64_t period)
{
    g_autofree char *label = roux_period_label(&work->recipe->writing.periods, period);
    json_array_append_new(labels, json_string(label));
}

static bool fail_in_period(const RouxWork *work, int64_t period, RouxError **err)
{
    g_autofree char *label = roux_period_label(&work->recipe->writing.periods, period);
    return roux_error_wrap(err, "period %s", label);
}

void roux_make_explain(RouxWork *work)
{
    const RouxRecipeType *type = work->recipe->declaration->type;
    int64_t first = INT64_MIN;
    for (int64_t period = first; work->backfill && roux_backfill_next(work->backfill, &period);)
        report_period(work, work->job->outcome->partitions, period);
    if (!work->job->settings->explain || !type->explain)
        return;
    g_autoptr(RouxError) error = NULL;
    start_run(work, work->job->settings->full_refresh);
    if (work->backfill && roux_backfill_next(work->backfill, &first))
        enter_period(work, first);
    work->run.is_dry = true;
    work->job->outcome->sql = type->explain(&work->run, &error);
}

/* Staging */

static bool run_recipe(RouxWork *work, RouxError **err)
{
    RouxRun *run = &work->run;
    if (run->increment && run->increment->reads_nothing) {
        roux_run_set_memo(run, run->previous_memo);
        return roux_run_stage_rejects(run, err);
    }
    work->job->running_since_us = g_get_monotonic_time();
    bool ran = work->recipe->declaration->type->run(run, err);
    work->job->running_since_us = 0;
    if (!ran) /* unless it has said why */
        return roux_error_set(err, ROUX_ERROR_SCRIPT, "the recipe failed, and gave no reason");
    return roux_run_finish(run, err);
}

static bool run_and_apply(RouxWork *work, RouxError **err)
{
    RouxIncrement *increment = work->run.increment;
    if (!increment)
        return run_recipe(work, err);
    for (;;) {
        g_autoptr(RouxError) error = NULL;
        roux_batch_forget(increment);
        roux_stage_clear(&work->run.session.stages[0]);
        if (run_recipe(work, &error) && roux_increment_apply(increment, &error))
            return true;
        if (error->code != ROUX_ERROR_RESTART)
            return roux_error_take(err, g_steal_pointer(&error));
    }
}

static bool begin(RouxWork *work, bool afresh, RouxError **err)
{
    RouxRun *run = &work->run;
    const RouxWriting *writing = &work->recipe->writing;
    const RouxEntry *entry = &work->entries[0];
    start_run(work, afresh);
    run->session.access = ROUX_ACCESS_QUERY;
    run->session.sql_log = work->job->sql_log;
    roux_monitor_start_timeout(&work->job->monitor, work->recipe->timeout_seconds);
    if (!afresh && !roux_increment_check_mode(work->recipe, entry, err))
        return false;
    if (!roux_writing_is_incremental(writing))
        return true;
    RouxIncrement *increment = run->increment =
        roux_increment_new(&run->session, entry, afresh, err);
    if (!increment)
        return false;
    /* With nothing to tell old rows from new, a changed check must not append them all again. */
    increment->reads_nothing |= writing->mode == ROUX_WRITE_APPEND && !writing->cursor &&
                                increment->table.name && !work->rows_are_stale &&
                                !work->job->settings->force;
    /* What was read for the rows that stay still counts. */
    if (increment->table.name && (!work->rows_are_stale || increment->reads_nothing))
        roux_plan_inherit(work->fingerprint, work->recipe, entry->record,
                          work->job->settings->now_us);
    return true;
}

static bool stage_period(RouxWork *work, int64_t period, RouxError **err)
{
    enter_period(work, period);
    roux_monitor_start_timeout(&work->job->monitor, work->recipe->timeout_seconds);
    if (!run_and_apply(work, err))
        return fail_in_period(work, period, err);
    roux_backfill_note(work->backfill, period, work->run.increment->state);
    return true;
}

/* Those after `period`, all into one stage. */
static bool stage_periods(RouxWork *work, int64_t period, json_t *labels, RouxError **err)
{
    work->run.increment->must_copy = true;
    while (roux_backfill_next(work->backfill, &period)) {
        if (!stage_period(work, period, err))
            return false;
        report_period(work, labels, period);
    }
    return true;
}

bool roux_make_stages(RouxWork *work, RouxError **err)
{
    g_autoptr(json_t) labels = json_array();
    return begin(work, true, err) && (work->backfill ? stage_periods(work, INT64_MIN, labels, err)
                                                     : run_and_apply(work, err));
}

/* Checking and publishing */

static void describe_increment(RouxCheckSubject *subject, const RouxIncrement *increment)
{
    bool has_only_batch_rows =
        !increment->is_staged && increment->writing->mode != ROUX_WRITE_HISTORY &&
        increment->batch.name && increment->batch.columns->n_fields == subject->columns->n_fields;
    subject->new_rows = has_only_batch_rows ? increment->batch.name : NULL;
    subject->passed = json_object_get(increment->state, "passed");
    subject->passes = json_object();
}

static bool check_stages(RouxWork *work, bool afresh, bool is_unfinished, RouxError **err)
{
    RouxRun *run = &work->run;
    size_t n = work->recipe->outputs->len - (work->recipe->rejects != NULL);
    g_autofree RouxCheckSubject *subjects = g_new(RouxCheckSubject, n);
    g_autoptr(GPtrArray) volumes = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    for (size_t i = 0; i < n; i++) {
        const RouxStage *stage = &run->session.stages[i];
        g_ptr_array_add(volumes, afresh ? NULL : roux_volumes_of(work->entries[i].record));
        subjects[i] =
            (RouxCheckSubject){work->recipe->outputs->pdata[i], stage->schema, stage->n_rows,
                               volumes->pdata[i], .is_unfinished = is_unfinished};
    }
    /* What only a check reads is no reason to write rows again. */
    g_autoptr(RouxFingerprint) of_checks = roux_fingerprint_new(work->recipe);
    if (run->increment) {
        describe_increment(subjects, run->increment);
        run->session.fingerprint = of_checks;
    }
    json_array_clear(work->job->outcome->checks);
    bool passed = roux_checks_run(&run->session, subjects, n, work->job->outcome->checks, err);
    run->session.fingerprint = work->fingerprint;
    roux_fingerprint_note_checks(work->fingerprint, of_checks);
    work->new_rows_fail = subjects->new_rows_fail;
    if (run->increment)
        json_object_set_new(run->increment->state, "passed", subjects->passes);
    for (size_t i = 0; i < n; i++)
        json_object_set_new(run->kept, subjects[i].output->name,
                            json_pack("{so* sO*}", "volumes",
                                      roux_volumes_after(work->recipe, subjects[i].volumes,
                                                         is_unfinished ? -1 : subjects[i].n_rows),
                                      "increment", run->increment ? run->increment->state : NULL));
    return passed;
}

/* Only a recipe with min_coverage comes this far with a partial answer. */
static bool check_coverage(RouxWork *work, RouxError **err)
{
    double coverage = 1 - work->job->monitor.share_missed;
    const json_t *least = json_object_get(roux_recipe_options(work->recipe), "min_coverage");
    if (!least || coverage >= 1)
        return true;
    g_autofree char *share = roux_coverage_text(coverage);
    roux_fingerprint_note_unwatched(work->fingerprint, "it was made from %s of the events", share);
    if (coverage + 1e-12 >= json_number_value(least))
        return true;
    roux_error_set(err, ROUX_ERROR_DATA, "the answer's coverage is %s, below \"min_coverage\"",
                   share);
    return roux_error_transient(err, true);
}

static bool check_and_publish(RouxWork *work, bool afresh, bool is_unfinished, RouxError **err)
{
    RouxJob *job = work->job;
    const RouxIncrement *increment = work->run.increment;
    if (!check_stages(work, afresh, is_unfinished, err) || !check_coverage(work, err) ||
        !roux_monitor_check(&job->monitor, err) || !roux_state_files_write(work->run.files, err))
        return false;
    /* An output that is as it was leaves those that are made from it fresh. */
    bool is_same = (increment ? !increment->has_changed : work->run.left_rows_alone) &&
                   !work->recipe->rejects && work->entries[0].build_id;
    g_free(job->build_id);
    job->build_id = is_same ? NULL : g_uuid_string_random();
    g_autofree char *build_id = g_strdup(is_same ? work->entries[0].build_id : job->build_id);
    if (!roux_outputs_publish(&work->run, build_id, work->entries, err))
        return false;
    if (increment && increment->writing->cursor)
        job->outcome->watermark = json_incref(json_object_get(increment->state, "watermark"));
    return true;
}

/* What is there stays until all of its successor is ready. */
static bool make_periods_together(RouxWork *work, int64_t after, bool afresh, RouxError **err)
{
    g_autoptr(json_t) labels = json_array();
    if (afresh)
        g_free(roux_backfill_plan(work->backfill, NULL));
    if (!begin(work, afresh, err) || !stage_periods(work, after, labels, err))
        return false;
    if (check_and_publish(work, afresh, false, err))
        return json_array_extend(work->job->outcome->partitions, labels) == 0;
    return roux_error_wrap(err, "periods %s to %s", json_string_value(json_array_get(labels, 0)),
                           json_string_value(json_array_get(labels, json_array_size(labels) - 1)));
}

static bool make_period(RouxWork *work, int64_t period, bool is_unfinished, RouxError **err)
{
    if (!stage_period(work, period, err))
        return false;
    if (!check_and_publish(work, work->job->settings->full_refresh, is_unfinished, err))
        return fail_in_period(work, period, err);
    report_period(work, work->job->outcome->partitions, period);
    work->rows_are_stale = false;
    return true;
}

/* Ends a transaction, so another build may take a turn here. */
static bool lock_again(RouxWork *work, RouxError **err)
{
    g_autoptr(json_t) ours = json_incref(work->entries[0].record);
    roux_outputs_unlock(&work->run.session, work->recipe);
    if (!roux_outputs_lock(&work->run.session, work->recipe, work->entries, err))
        return false;
    if (ours != work->entries[0].record && !json_equal(ours, work->entries[0].record))
        roux_work_decide(work);
    return true;
}

/* Each period is published by itself, unless the table is to be laid out anew, or passes its
 * checks only once the later periods are in. */
static bool make_periods(RouxWork *work, RouxError **err)
{
    bool afresh = work->job->settings->full_refresh;
    for (int64_t done = INT64_MIN, period = done; roux_backfill_next(work->backfill, &period);
         done = period) {
        bool is_whole = done == INT64_MIN && roux_backfill_is_whole(work->backfill);
        bool is_unfinished = roux_backfill_next(work->backfill, &(int64_t){period});
        g_autoptr(RouxError) error = NULL;
        if (!begin(work, afresh && done == INT64_MIN, err))
            return false;
        RouxIncrement *increment = work->run.increment;
        if (work->entries[0].exists && !increment->table.name)
            return make_periods_together(work, INT64_MIN, true, err);
        increment->keeps_columns = is_whole;
        bool made = make_period(work, period, is_unfinished, &error);
        bool is_laid_out_anew = !made && is_whole && increment->has_other_columns;
        bool may_pass_later =
            !made && is_unfinished && error->code == ROUX_ERROR_CHECK && !work->new_rows_fail;
        if (!made && !is_laid_out_anew && !may_pass_later)
            return roux_error_take(err, g_steal_pointer(&error));
        if (!made) {
            roux_backfill_undo(work->backfill, period);
            roux_session_forget_files(&work->run.session); /* the rollback may take them */
        }
        if ((is_unfinished || !made) && !lock_again(work, err))
            return false;
        if (!made)
            return make_periods_together(work, done, is_laid_out_anew, err);
    }
    return true;
}

/* An earlier attempt may have lost only the answer to its commit. */
static bool was_published(const RouxWork *work)
{
    const char *build_id = work->job->build_id;
    bool has_all = build_id && !work->backfill;
    for (size_t i = 0; has_all && i < work->recipe->outputs->len; i++)
        has_all = g_strcmp0(build_id, work->entries[i].build_id) == 0;
    return has_all;
}

RouxStatus roux_make(RouxWork *work, RouxError **err)
{
    RouxJob *job = work->job;
    RouxSession *session = &work->run.session;
    bool afresh = job->settings->full_refresh;
    if (!roux_check_env_is_set(roux_recipe_options(work->recipe), err) ||
        !roux_outputs_lock(session, work->recipe, work->entries, err))
        return ROUX_FAILED;
    bool is_done = was_published(work);
    if (!is_done)
        roux_work_decide(work); /* another build may have done the work while this one waited */
    RouxStatus status = is_done ? ROUX_BUILT : ROUX_FRESH;
    if (!is_done && job->outcome->reason) {
        bool made = work->backfill ? make_periods(work, err)
                                   : begin(work, afresh, err) && run_and_apply(work, err) &&
                                         check_and_publish(work, afresh, false, err);
        status = made ? ROUX_BUILT : ROUX_FAILED;
    }
    roux_outputs_unlock(session, work->recipe);
    return status;
}
