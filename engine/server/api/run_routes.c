/* The history of builds, the schedules and the alerts. */
#include <inttypes.h>
#include <microhttpd.h>

#include "base/calendar.h"
#include "build/history.h"
#include "build/journal.h"
#include "schedule/turn.h"
#include "schedule/watch.h"
#include "server/api/past.h"
#include "server/call.h"

enum { DEFAULT_PAGE = 30, MAX_PAGE = 200, N_FIRINGS = 5 };

/* All that is shown to those who may not build. Anything else might quote data or code. */
static const char *const public_members[] = {"name", "status", "seconds", "attempts", "event",
                                             "at",   "recipe", "done",    "of",       NULL};

static json_t *only_public_take(json_t *items)
{
    json_t *shown = json_array(), *item;
    size_t i;
    json_array_foreach (items, i, item) {
        json_t *copy = json_object();
        for (const char *const *name = public_members; *name; name++)
            json_object_set(copy, *name, json_object_get(item, *name));
        if (!json_object_get(item, "text"))
            json_array_append(shown, copy);
        json_decref(copy);
    }
    json_decref(items);
    return shown;
}

static json_t *summarize(const RouxCall *call, int64_t run, const json_t *report)
{
    json_t *counts = json_object(), *recipe;
    size_t i;
    json_array_foreach (json_object_get(report, "recipes"), i, recipe) {
        const char *status = roux_options_text(recipe, "status", "");
        json_object_set_new(counts, status,
                            json_integer(roux_options_integer(counts, status, 0) + 1));
    }
    const char *status = roux_options_text(report, "status", "interrupted");
    double so_far =
        g_str_equal(status, "running") ? roux_history_running_seconds(call->state_dir, run) : -1;
    return json_pack("{sI ss ss ss? so? so}", "run", (json_int_t)run, "status", status, "trigger",
                     roux_options_text(report, "trigger", "manual"), "started_at",
                     roux_options_text(report, "started_at", NULL), "seconds",
                     so_far < 0 ? json_incref(json_object_get(report, "seconds"))
                                : json_real(so_far),
                     "counts", counts);
}

static bool list_runs(RouxCall *call, RouxError **err)
{
    int64_t before = roux_options_integer(call->params, "before", INT64_MAX);
    int64_t limit = roux_options_integer(call->params, "limit", DEFAULT_PAGE);
    if (limit < 1 || limit > MAX_PAGE)
        return roux_error_set(err, ROUX_ERROR_USAGE, "\"limit\" must be from 1 to %d", MAX_PAGE);
    if (!roux_history_check_format(call->state_dir, err))
        return false;
    g_autoptr(GArray) runs = roux_history_list(call->state_dir);
    json_t *page = json_array();
    size_t i = 0;
    for (; i < runs->len && json_array_size(page) < (size_t)limit; i++) {
        int64_t run = g_array_index(runs, int64_t, i);
        g_autoptr(json_t) report = run < before ? roux_history_report(call->state_dir, run) : NULL;
        if (report)
            json_array_append_new(page, summarize(call, run, report));
    }
    return roux_answer_json_take(&call->answer,
                                 json_pack("{so sb}", "runs", page, "has_more", i < runs->len));
}

static json_t *find_run(const RouxCall *call, int64_t run, RouxError **err)
{
    if (!roux_history_check_format(call->state_dir, err))
        return NULL;
    json_t *report = roux_history_report(call->state_dir, run);
    if (!report) {
        roux_error_set(err, ROUX_ERROR_NOT_FOUND, "there is no run %" PRId64, run);
        roux_error_hint(err, "Old runs are removed; see history { keep = ... }.");
    }
    return report;
}

/* The report is read first, so that the journal of a run that has ended is whole. */
static bool show_run(RouxCall *call, RouxError **err)
{
    int64_t run = roux_options_integer(call->params, "run", 0);
    int64_t offset = roux_options_integer(call->params, "from", 0);
    if (offset < 0)
        return roux_error_set(err, ROUX_ERROR_USAGE, "\"from\" cannot be negative");
    g_autoptr(json_t) report = find_run(call, run, err);
    if (!report)
        return false;
    json_t *recipes = json_incref(json_object_get(report, "recipes"));
    roux_past_mask_error(report);
    for (size_t i = 0; i < json_array_size(recipes); i++)
        roux_past_mask_error(json_array_get(recipes, i));
    json_t *events = roux_journal_read(call->state_dir, run, &offset);
    g_autofree char *canceller = roux_history_canceller(call->state_dir, run);
    bool sees_all = roux_call_may(call, ROUX_RIGHT_BUILD);
    json_t *answer = summarize(call, run, report);
    json_object_update_new(answer,
                           json_pack("{ss? sb so so sI}", "error",
                                     sees_all ? roux_options_text(report, "error", NULL) : NULL,
                                     "cancel_requested", canceller != NULL, "recipes",
                                     sees_all && recipes ? recipes : only_public_take(recipes),
                                     "events", sees_all ? events : only_public_take(events), "next",
                                     (json_int_t)offset));
    return roux_answer_json_take(&call->answer, answer);
}

static bool cancel_run(RouxCall *call, RouxError **err)
{
    int64_t run = roux_options_integer(call->params, "run", 0);
    if (roux_history_running_seconds(call->state_dir, run) >= 0)
        return roux_history_cancel(call->state_dir, run, call->user, err) &&
               roux_answer_json_take(&call->answer, json_pack("{sI}", "run", (json_int_t)run));
    g_autoptr(json_t) report = find_run(call, run, err);
    if (!report)
        return false;
    call->answer.status = MHD_HTTP_CONFLICT;
    return roux_error_set(err, ROUX_ERROR_USAGE, "run %" PRId64 " has already ended", run);
}

static json_t *next_firings(const RouxCall *call, const RouxSchedule *schedule)
{
    json_t *firings = json_array();
    for (int64_t us = roux_turn_next(call->dir, schedule, call->now_us);
         us != ROUX_NEVER && json_array_size(firings) < N_FIRINGS;
         us = roux_schedule_next(schedule, us))
        json_array_append_new(firings, roux_instant_to_json(us));
    return firings;
}

static bool list_schedules(RouxCall *call, G_GNUC_UNUSED RouxError **err)
{
    json_t *all = json_array();
    for (size_t i = 0; i < call->flow->schedules->len; i++) {
        const RouxSchedule *schedule = call->flow->schedules->pdata[i];
        json_t *item = roux_schedule_describe(schedule);
        json_object_update_new(item, json_pack("{so so?}", "firings", next_firings(call, schedule),
                                               "last_run",
                                               roux_turn_last_run(call->dir, schedule->name)));
        json_array_append_new(all, item);
    }
    return roux_answer_json_take(&call->answer, json_pack("{so}", "schedules", all));
}

static bool list_alerts(RouxCall *call, RouxError **err)
{
    json_t *all = roux_watch_describe_all(call->dir, call->flow->alerts,
                                          roux_call_may(call, ROUX_RIGHT_BUILD), err);
    return all && roux_answer_json_take(&call->answer, json_pack("{so}", "alerts", all));
}

static const RouxOptionSpec page_params[] = {
    {"before", ROUX_OPTION_INTEGER, false}, {"limit", ROUX_OPTION_INTEGER, false}, {0}};
static const RouxOptionSpec show_params[] = {
    {"run", ROUX_OPTION_INTEGER, true}, {"from", ROUX_OPTION_INTEGER, false}, {0}};
static const RouxOptionSpec cancel_params[] = {{"run", ROUX_OPTION_INTEGER, true}, {0}};

const RouxRoute roux_run_routes[] = {
    {"GET", "runs", ROUX_RIGHT_VIEW, "List the runs, newest first, below the number `before`",
     page_params, "RunList", .work = list_runs, .needs_no_flow = true},
    {"GET", "runs/{run}", ROUX_RIGHT_VIEW,
     "Show a run and its journal. To follow it, pass each answer's `next` as `from`", show_params,
     "Run", .work = show_run, .needs_no_flow = true},
    {"POST", "runs/{run}/cancel", ROUX_RIGHT_BUILD, "Ask a run to stop, whatever started it",
     cancel_params, "RunCancelled", .work = cancel_run, .needs_no_flow = true},
    {"GET", "schedules", ROUX_RIGHT_VIEW, "List the schedules, with their next firings", NULL,
     "ScheduleList", .work = list_schedules},
    {"GET", "alerts", ROUX_RIGHT_VIEW, "List the alerts, and how they stand", NULL, "AlertList",
     .work = list_alerts},
    {0},
};
