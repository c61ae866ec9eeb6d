#include "schedule/claim.h"

#include "build/history.h"
#include "schedule/child.h"

json_t *roux_claim_new(const char *dir, const char *trigger, const char *clock)
{
    g_autofree char *state_dir = g_build_filename(dir, ROUX_STATE_DIR, NULL);
    return json_pack("{ss ss sI}", "trigger", trigger, "clock", clock, "after_run",
                     (json_int_t)roux_history_last(state_dir));
}

/* What the build left in the history or, failing that, a report without a number. */
static json_t *find_report(const json_t *claim, const char *dir)
{
    g_autofree char *state_dir = g_build_filename(dir, ROUX_STATE_DIR, NULL);
    const char *trigger = roux_options_text(claim, "trigger", "");
    json_t *report =
        roux_history_find(state_dir, roux_options_integer(claim, "after_run", 0), trigger);
    return report ? report
                  : json_pack("{sn ss ss ss sn s[]}", "run", "status", "interrupted", "trigger",
                              trigger, "started_at", roux_options_text(claim, "clock", ""),
                              "seconds", "recipes");
}

/* The report goes on to the alert even if the history cannot take it. */
static json_t *amend(json_t *report, const RouxSchedulerSettings *settings, const char *status,
                     const char *cause)
{
    g_autofree char *valid = g_utf8_make_valid(cause, -1);
    json_object_update_new(report, json_pack("{ss ss}", "status", status, "error", valid));
    g_autofree char *state_dir = g_build_filename(settings->dir, ROUX_STATE_DIR, NULL);
    g_autoptr(RouxError) error = NULL;
    if (!roux_history_save(state_dir, report, &error))
        settings->log(settings->data, NULL, true, error->message);
    return report;
}

static char **build_arguments(const json_t *claim, const json_t *options)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add_many(arguments, "build", "--json", "--now",
                            roux_options_text(claim, "clock", ""), "--trigger",
                            roux_options_text(claim, "trigger", ""), NULL);
    if (roux_options_boolean(options, "downstream", false))
        g_strv_builder_add(arguments, "--downstream");
    const char *item;
    for (size_t i = 0; (item = roux_options_item(options, "tags", i)); i++) {
        g_autofree char *flag = g_strconcat("--tag=", item, NULL);
        g_strv_builder_add(arguments, flag);
    }
    for (size_t i = 0; (item = roux_options_item(options, "build", i)); i++)
        g_strv_builder_add(arguments, item);
    return g_strv_builder_end(arguments);
}

json_t *roux_claim_build(const json_t *claim, const RouxSchedulerSettings *settings,
                         const RouxSchedule *schedule)
{
    g_auto(GStrv) arguments = build_arguments(claim, schedule->options);
    RouxChild child = {settings, schedule->name, .timeout_seconds = schedule->timeout_seconds};
    json_t *report = NULL;
    g_autoptr(RouxError) error = NULL;
    if (roux_child_run_roux(child, (const char *const *)arguments, &report, &error))
        return report;
    bool was_stopped = error->code == ROUX_ERROR_TIMEOUT || error->code == ROUX_ERROR_CANCELLED;
    if (report && !was_stopped)
        return report; /* its recipes say what went wrong */
    if (!report)
        report = find_report(claim, settings->dir);
    if (error->code == ROUX_ERROR_CANCELLED)
        return amend(report, settings, "cancelled", "the scheduler was stopped during the run");
    if (error->code == ROUX_ERROR_TIMEOUT)
        roux_error_hint(&error, "If the run needs longer, raise the schedule's \"timeout\".");
    g_autofree char *cause = roux_error_format(error);
    return amend(report, settings, "failed", cause);
}

json_t *roux_claim_fail(const json_t *claim, const RouxSchedulerSettings *settings,
                        const RouxError *cause)
{
    g_autofree char *text = roux_error_format(cause);
    return amend(find_report(claim, settings->dir), settings, "failed", text);
}

json_t *roux_claim_recover(const json_t *claim, const RouxSchedulerSettings *settings)
{
    static const char *const unfinished[] = {"running", "interrupted", NULL};
    json_t *report = find_report(claim, settings->dir);
    if (!g_strv_contains(unfinished, roux_options_text(report, "status", "")))
        return report;
    return amend(report, settings, "interrupted",
                 "the scheduler was killed during the run, or its machine stopped");
}
