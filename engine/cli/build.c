#include <unistd.h>

#include "cli/progress.h"
#include "cli/selection.h"
#include "cli/terminal.h"

static void print_plan(const RouxReport *report)
{
    for (size_t i = 0; i < report->outcomes->len; i++) {
        const RouxOutcome *outcome = report->outcomes->pdata[i];
        if (outcome->status != ROUX_STALE)
            continue;
        g_autofree char *line =
            g_strdup_printf("%s (%s)", roux_recipe_name(outcome->recipe), outcome->reason);
        roux_print_labelled(stdout, ROUX_YELLOW, "stale", line);
        if (!outcome->sql)
            continue;
        g_autoptr(GString) sql = g_string_new(outcome->sql);
        g_string_replace(sql, "\r\n", "\n", 0);
        g_string_replace(sql, "\n", "\n    ", 0);
        roux_print_labelled(stdout, ROUX_DIM, NULL, g_string_prepend(sql, "    ")->str);
    }
}

static int conclude(const RouxReport *report, RouxProgress *progress, bool json)
{
    roux_progress_erase(progress);
    if (json) {
        g_autoptr(json_t) result = roux_report_to_json(report);
        roux_cli_print_json(result);
    } else {
        print_plan(report);
    }
    roux_print_summary(report);
    if (report->abandoned) {
        fflush(stdout);
        _exit(ROUX_EXIT_FAILED);
    }
    return roux_report_is_ok(report) ? ROUX_EXIT_DONE : ROUX_EXIT_FAILED;
}

static int run(RouxCli *cli)
{
    g_auto(RouxSelectionFlags) chosen = {0};
    gboolean force = false, full_refresh = false, dry_run = false, json = false;
    g_autofree char *trigger = NULL;
    g_autofree char *from = NULL, *to = NULL;
    int n_threads = roux_build_default_threads();
    const GOptionEntry flags[] = {
        ROUX_FLAG("force", NONE, &force, "Build even what is fresh", NULL),
        ROUX_FLAG("full-refresh", NONE, &full_refresh,
                  "The same, forgetting what earlier builds kept", NULL),
        ROUX_SELECTION_FLAGS(chosen),
        ROUX_FLAG("from", FILENAME, &from, "Build the periods from this one on", "DATE"),
        ROUX_FLAG("to", FILENAME, &to, "Build the periods up to this one, included", "DATE"),
        ROUX_FLAG("dry-run", NONE, &dry_run, "Show the reasons and the SQL, and build nothing",
                  NULL),
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &n_threads, "Run up to N recipes at once", "N"},
        ROUX_FLAG("trigger", FILENAME, &trigger, "Tell the history what started the build", "TEXT"),
        ROUX_FLAG("json", NONE, &json, "Print a report in JSON", NULL),
        {0},
    };
    if (!roux_cli_parse(cli, flags) || !roux_cli_check_least(cli, "-j", n_threads, 1))
        return ROUX_EXIT_USAGE;
    g_autoptr(RouxFlow) flow = roux_cli_load_flow(cli);
    if (!flow)
        return ROUX_EXIT_USAGE;

    RouxProgress progress = {0};
    RouxBuildSettings settings = {
        .selection = roux_cli_selection(cli, &chosen),
        .force = force,
        .full_refresh = full_refresh,
        .from = from,
        .to = to,
        .dry_run = dry_run,
        .explain = true,
        .n_threads = n_threads,
        .now_us = cli->now_us,
        .trigger = trigger ? trigger : "manual",
        .interrupted = cli->interrupted,
        .observer = roux_progress_observer(&progress),
    };
    g_autoptr(RouxReport) report = roux_build(flow, &settings, &cli->error);
    return report ? conclude(report, &progress, json) : roux_cli_failure(cli);
}

const RouxCommand roux_build_command = {
    .name = "build",
    .usage = "[TARGET...]",
    .summary = "Build what is stale, upstream first",
    .details = "A target is a recipe or a dataset. With none, the whole flow is built.\n\n"
               "Examples:\n"
               "  roux build\n"
               "  roux build report --var top_n=10\n"
               "  roux build orders --downstream --dry-run\n"
               "  roux build daily --from 2026-01-01 --to 2026-01-31\n"
               "  roux build --tag nightly --json",
    .max_arguments = INT_MAX,
    .run = run,
};
