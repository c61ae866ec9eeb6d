#include "build/build.h"

#include <pthread.h>

#include "base/plain_locale.h"
#include "build/history.h"
#include "build/job.h"
#include "build/journal.h"

enum { TICK_MS = 100, GRACE_SECONDS = 5, MAX_DEFAULT_THREADS = 8 };

typedef struct Build Build;

typedef struct {
    RouxJob job; /* its outcome is NULL for a recipe that was left out */
    Build *build;
    size_t n_awaited; /* inputs that have still to be made */
    int64_t overdue_since_us;
} Task;

/* The mutex guards everything here, and the calls to the observer. A task's outcome belongs to
 * its worker until it has finished. */
struct Build {
    const RouxBuildSettings *settings;
    RouxWarehouse *warehouse;
    RouxReport *report;
    Task *tasks;        /* one for each recipe of the flow */
    GTree *ready;       /* Task, by address, which is the flow's order */
    GPtrArray *running; /* Task */
    size_t n_done;
    pthread_mutex_t mutex;
    pthread_cond_t work_came, work_ended;
    RouxJournal *journal; /* NULL in a dry run */
};

static bool is_done(const Build *build)
{
    return build->n_done == build->report->outcomes->len || build->report->abandoned;
}

static void tell_said(Build *build, const RouxRecipe *recipe, RouxSay kind, const char *text)
{
    const RouxObserver *observer = &build->settings->observer;
    roux_journal_said(build->journal, recipe, kind, text);
    if (observer->said)
        observer->said(observer->data, recipe, kind, text);
}

static void tell_finished(Build *build, const RouxOutcome *outcome)
{
    const RouxObserver *observer = &build->settings->observer;
    roux_journal_finished(build->journal, outcome);
    if (observer->finished)
        observer->finished(observer->data, outcome);
}

static void say(void *data, RouxSay kind, const char *text)
{
    const Task *task = data;
    pthread_mutex_lock(&task->build->mutex);
    tell_said(task->build, task->job.outcome->recipe, kind, text);
    pthread_mutex_unlock(&task->build->mutex);
}

static void note_start(void *data)
{
    const Task *task = data;
    pthread_mutex_lock(&task->build->mutex);
    roux_journal_started(task->build->journal, task->job.outcome);
    pthread_mutex_unlock(&task->build->mutex);
}

/* NULL if only the recipe's checks read what the producer makes. */
static const RouxDataset *input_from(const RouxRecipe *recipe, const RouxRecipe *producer)
{
    for (size_t i = 0; i < recipe->n_read_inputs; i++) {
        const RouxDataset *input = recipe->inputs->pdata[i];
        if (input->producer == producer)
            return input;
    }
    return NULL;
}

/* Passes a recipe's fate on to one that reads from it. */
static void inherit(Task *task, const RouxOutcome *upstream)
{
    RouxOutcome *outcome = task->job.outcome;
    if (upstream->status == ROUX_STALE && !task->job.stale_input)
        task->job.stale_input = input_from(outcome->recipe, upstream->recipe);
    if (upstream->status < ROUX_FAILED || outcome->status != ROUX_PENDING)
        return;
    outcome->status = upstream->status == ROUX_CANCELLED ? ROUX_CANCELLED : ROUX_SKIPPED;
    outcome->reason = upstream->status == ROUX_FAILED
                          ? g_strdup_printf("%s failed", roux_recipe_name(upstream->recipe))
                          : g_strdup(upstream->status == ROUX_SKIPPED ? upstream->reason : NULL);
}

static void finish(Build *build, const RouxOutcome *outcome)
{
    tell_finished(build, outcome);
    const GPtrArray *consumers = outcome->recipe->consumers;
    for (size_t i = 0; i < consumers->len; i++) {
        Task *task = &build->tasks[((RouxRecipe *)consumers->pdata[i])->index];
        if (!task->job.outcome)
            continue;
        inherit(task, outcome);
        if (--task->n_awaited == 0)
            g_tree_insert(build->ready, task, task);
    }
    build->n_done++;
    pthread_cond_broadcast(&build->work_came);
    if (is_done(build))
        pthread_cond_signal(&build->work_ended);
}

static void *work(void *data)
{
    ROUX_USE_PLAIN_LOCALE();
    Build *build = data;
    pthread_mutex_lock(&build->mutex);
    while (!is_done(build)) {
        GTreeNode *first = g_tree_node_first(build->ready);
        if (!first) {
            pthread_cond_wait(&build->work_came, &build->mutex);
            continue;
        }
        Task *task = g_tree_node_key(first);
        g_tree_remove(build->ready, task);
        if (task->job.outcome->status == ROUX_PENDING) {
            g_ptr_array_add(build->running, task);
            pthread_mutex_unlock(&build->mutex);
            roux_job_perform(&task->job);
            pthread_mutex_lock(&build->mutex);
            g_ptr_array_remove(build->running, task);
        }
        if (!build->report->abandoned)
            finish(build, task->job.outcome);
    }
    pthread_mutex_unlock(&build->mutex);
    return NULL;
}

/* Some calls into C, such as a Lua pattern that backtracks, cannot be interrupted. */
static bool is_stuck(Task *task, int64_t now_us)
{
    if (!task->job.running_since_us || roux_monitor_check(&task->job.monitor, NULL))
        return false;
    if (!task->overdue_since_us)
        task->overdue_since_us = now_us;
    return now_us - task->overdue_since_us > (int64_t)GRACE_SECONDS * G_USEC_PER_SEC;
}

/* The stuck recipe may hold locks that others need, so the whole build ends. Exiting is as safe
 * as a kill. Workers keep the outcomes that they have, and the report gets new ones. */
static void abandon(Build *build, const Task *stuck)
{
    GPtrArray *outcomes = build->report->outcomes;
    for (size_t i = 0; i < outcomes->len; i++) {
        RouxOutcome *outcome = outcomes->pdata[i];
        const Task *task = &build->tasks[outcome->recipe->index];
        if (!g_ptr_array_find(build->running, task, NULL) && outcome->status != ROUX_PENDING)
            continue;
        outcome = outcomes->pdata[i] = roux_outcome_new(outcome->recipe);
        outcome->status = ROUX_CANCELLED;
        if (task == stuck && !*build->settings->interrupted) {
            outcome->status = ROUX_FAILED;
            roux_monitor_check(&task->job.monitor, &outcome->error);
            roux_recipe_blame(outcome->recipe, "timeout", &outcome->error);
        }
        tell_finished(build, outcome);
    }
    build->report->abandoned = true;
    *build->settings->interrupted = true;
}

static void heed_cancel(Build *build)
{
    const char *state_dir = roux_warehouse_flow(build->warehouse)->state_dir;
    if (!build->report->run || *build->settings->interrupted)
        return;
    g_autofree char *asker = roux_history_canceller(state_dir, build->report->run);
    if (!asker)
        return;
    g_autofree char *text = g_strdup_printf("cancelled by %s", *asker ? asker : "request");
    tell_said(build, NULL, ROUX_SAY_NOTICE, text);
    *build->settings->interrupted = true;
}

static void tick(Build *build)
{
    const RouxObserver *observer = &build->settings->observer;
    g_autofree RouxActivity *activities = g_new(RouxActivity, build->running->len);
    size_t n = 0;
    int64_t now_us = g_get_monotonic_time();
    heed_cancel(build);
    for (size_t i = 0; i < build->running->len; i++) {
        Task *task = build->running->pdata[i];
        int64_t since_us = task->job.running_since_us;
        if (!build->settings->never_abandons && is_stuck(task, now_us)) {
            abandon(build, task);
            return;
        }
        if (!since_us)
            continue;
        RouxActivity *activity = &activities[n++];
        *activity = (RouxActivity){task->job.outcome->recipe, task->job.monitor.rows_moved,
                                   .seconds = (double)(now_us - since_us) / G_USEC_PER_SEC};
        activity->has_query = roux_monitor_query(&task->job.monitor, &activity->query);
    }
    roux_journal_progressed(build->journal, activities, n, build->n_done,
                            build->report->outcomes->len);
    if (observer->progressed)
        observer->progressed(observer->data, activities, n, build->n_done,
                             build->report->outcomes->len);
}

static void supervise(Build *build)
{
    size_t n_threads = MIN((size_t)build->settings->n_threads, build->report->outcomes->len);
    g_autofree GThread **threads = g_new(GThread *, n_threads);
    for (size_t i = 0; i < n_threads; i++)
        threads[i] = g_thread_new("recipes", work, build);
    pthread_mutex_lock(&build->mutex);
    while (!is_done(build))
        if (!roux_wait_briefly(&build->work_ended, &build->mutex, TICK_MS))
            tick(build);
    pthread_mutex_unlock(&build->mutex);
    for (size_t i = 0; i < n_threads && !build->report->abandoned; i++)
        g_thread_join(threads[i]);
}

static int compare_addresses(const void *a, const void *b)
{
    return (a > b) - (a < b);
}

static void add_task(Build *build, const RouxRecipe *recipe, const RouxChoice *choices)
{
    Task *task = &build->tasks[recipe->index];
    *task = (Task){
        .job = {build->warehouse, build->settings, roux_outcome_new(recipe),
                choices[recipe->index] == ROUX_NAMED,
                .monitor = {.interrupted = build->settings->interrupted,
                            .say = say,
                            .data = task,
                            .needs_whole_answers =
                                !json_object_get(roux_recipe_options(recipe), "min_coverage")},
                .started = note_start},
        .build = build,
    };
    g_ptr_array_add(build->report->outcomes, task->job.outcome);
    for (size_t i = 0; i < recipe->inputs->len; i++) {
        const RouxRecipe *producer = ((RouxDataset *)recipe->inputs->pdata[i])->producer;
        task->n_awaited += producer && choices[producer->index] != ROUX_LEFT_OUT;
    }
    if (task->n_awaited == 0)
        g_tree_insert(build->ready, task, task);
}

/* A ledger that cannot be read now may be on a retry, so its tables are taken to be there. */
static bool would_lose_rows(Task *task)
{
    RouxJob *job = &task->job;
    const RouxRecipe *recipe = job->outcome->recipe;
    bool gathers =
        roux_writing_is_incremental(&recipe->writing) || recipe->declaration->type->writes_events;
    if (!gathers || roux_options_boolean(roux_recipe_options(recipe), "protected", false))
        return false;
    g_auto(RouxEntry) entry = {0};
    return !roux_warehouse_entry(task->build->warehouse, recipe->outputs->pdata[0], &job->monitor,
                                 &entry, NULL) ||
           entry.exists;
}

/* --full-refresh reaches all that is chosen, which is more than the targets. */
static void notice_unnamed_losses(Build *build, const RouxFlow *flow, const RouxChoice *choices)
{
    const RouxSelection *selection = &build->settings->selection;
    if (!build->settings->full_refresh || !selection->targets || !*selection->targets)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < flow->recipes->len; i++)
        if (choices[i] == ROUX_INCLUDED && would_lose_rows(&build->tasks[i]))
            g_string_append_printf(names, "%s\"%s\"", names->len ? ", " : "",
                                   roux_recipe_name(flow->recipes->pdata[i]));
    if (!names->len)
        return;
    g_autofree char *text = g_strdup_printf(
        "--full-refresh also discards the rows gathered by %s; to refresh just the targets, "
        "use --only%s",
        names->str, selection->downstream ? " without --downstream" : "");
    tell_said(build, NULL, ROUX_SAY_NOTICE, text);
}

static void run_tasks(const RouxFlow *flow, const RouxBuildSettings *settings,
                      const RouxChoice *choices, RouxReport *report)
{
    Build *build = g_new(Build, 1);
    *build = (Build){
        .settings = settings,
        .warehouse = roux_warehouse_new(flow),
        .report = report,
        .tasks = g_new0(Task, flow->recipes->len),
        .ready = g_tree_new(compare_addresses),
        .running = g_ptr_array_new(),
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .work_came = PTHREAD_COND_INITIALIZER,
        .work_ended = PTHREAD_COND_INITIALIZER,
        .journal = report->run ? roux_journal_new(flow->state_dir, report->run) : NULL,
    };
    for (size_t i = 0; i < flow->recipes->len; i++)
        if (choices[i] != ROUX_LEFT_OUT)
            add_task(build, flow->recipes->pdata[i], choices);
    notice_unnamed_losses(build, flow, choices);
    supervise(build);
    if (report->abandoned)
        return;
    roux_journal_free(build->journal);
    g_ptr_array_unref(build->running);
    g_tree_unref(build->ready);
    g_free(build->tasks);
    roux_warehouse_free(build->warehouse);
    g_free(build);
}

static bool check_range(const RouxFlow *flow, const RouxBuildSettings *settings,
                        const RouxChoice *choices, RouxError **err)
{
    const RouxPeriods *periods = NULL;
    if (!settings->from && !settings->to)
        return true;
    for (size_t i = 0; i < flow->recipes->len; i++) {
        const RouxWriting *writing = &((RouxRecipe *)flow->recipes->pdata[i])->writing;
        periods =
            choices[i] != ROUX_LEFT_OUT && writing->partition_column ? &writing->periods : periods;
    }
    if (!periods)
        return roux_error_set(
            err, ROUX_ERROR_USAGE,
            "--from and --to choose periods, and no chosen recipe has a \"partition\"");
    if (settings->full_refresh) {
        roux_error_set(err, ROUX_ERROR_USAGE, "--full-refresh is for all periods, not some");
        return roux_error_hint(err,
                               "Leave it out: --from and --to build even periods that are fresh.");
    }
    RouxPeriodRange from = {INT64_MIN, INT64_MIN}, to = {INT64_MAX, INT64_MAX};
    return (!settings->from || roux_period_parse(periods, settings->from, &from, err)) &&
           (!settings->to || roux_period_parse(periods, settings->to, &to, err)) &&
           (from.first <= to.last || roux_error_set(err, ROUX_ERROR_USAGE, "--from is after --to"));
}

int roux_build_default_threads(void)
{
    return CLAMP((int)g_get_num_processors(), 2, MAX_DEFAULT_THREADS);
}

RouxReport *roux_build(const RouxFlow *flow, const RouxBuildSettings *settings, RouxError **err)
{
    g_autofree RouxChoice *choices = roux_flow_select(flow, &settings->selection, err);
    if (!choices || !check_range(flow, settings, choices, err))
        return NULL;
    g_autoptr(RouxReport) report = g_new(RouxReport, 1);
    *report =
        (RouxReport){.trigger = g_strdup(settings->trigger),
                     .started_us = settings->now_us,
                     .outcomes = g_ptr_array_new_with_free_func((GDestroyNotify)roux_outcome_free)};
    g_autoptr(RouxRunFile) record = NULL;
    if (!settings->dry_run && !(record = roux_history_begin(flow, report, err)))
        return NULL;

    int64_t start_us = g_get_monotonic_time();
    run_tasks(flow, settings, choices, report);
    report->seconds = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;

    /* The data is published by now, so a failure to write the history does not undo the build. */
    g_autoptr(RouxError) error = NULL;
    if (record && !roux_history_end(record, report, &error) && settings->observer.said)
        settings->observer.said(settings->observer.data, NULL, ROUX_SAY_NOTICE, error->message);
    return g_steal_pointer(&report);
}
