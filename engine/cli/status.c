#include "base/text.h"
#include "build/build.h"
#include "cli/selection.h"
#include "cli/terminal.h"

static void print_statuses(const RouxReport *report)
{
    g_autoptr(RouxBuilder) listing =
        roux_listing_new((const char *[]){"recipe", "status", ">rows", "reason", NULL});
    for (size_t i = 0; i < report->outcomes->len; i++) {
        const RouxOutcome *outcome = report->outcomes->pdata[i];
        g_autofree char *rows = outcome->rows[0] < 0 ? NULL : roux_count_text(outcome->rows[0]);
        roux_listing_add(listing, (const char *[]){roux_recipe_name(outcome->recipe),
                                                   roux_status_name(outcome->status), rows,
                                                   outcome->error ? NULL : outcome->reason});
    }
    roux_listing_print(listing);
}

/* One dead connection fails many recipes in the same way, so only the first error is shown. */
static int conclude(RouxCli *cli, const RouxReport *report)
{
    for (size_t i = 0; i < report->outcomes->len && !cli->error; i++)
        cli->error = roux_error_copy(((RouxOutcome *)report->outcomes->pdata[i])->error);
    return g_str_equal(roux_report_status(report), "ok") ? ROUX_EXIT_DONE : ROUX_EXIT_FAILED;
}

static int run(RouxCli *cli)
{
    g_auto(RouxSelectionFlags) chosen = {0};
    gboolean json = false;
    const GOptionEntry flags[] = {
        ROUX_SELECTION_FLAGS(chosen),
        ROUX_FLAG("json", NONE, &json, "Print the report of a dry run, in JSON", NULL),
        {0},
    };
    g_autoptr(RouxFlow) flow = roux_cli_parse(cli, flags) ? roux_cli_load_flow(cli) : NULL;
    if (!flow)
        return ROUX_EXIT_USAGE;
    RouxBuildSettings settings = {.selection = roux_cli_selection(cli, &chosen),
                                  .dry_run = true,
                                  .n_threads = 1,
                                  .now_us = cli->now_us,
                                  .interrupted = cli->interrupted};
    g_autoptr(RouxReport) report = roux_build(flow, &settings, &cli->error);
    if (!report)
        return roux_cli_failure(cli);
    g_autoptr(json_t) result = json ? roux_report_to_json(report) : NULL;
    if (json)
        roux_cli_print_json(result);
    else
        print_statuses(report);
    return conclude(cli, report);
}

const RouxCommand roux_status_command = {
    .name = "status",
    .usage = "[TARGET...]",
    .summary = "Show what is stale, and why",
    .details = "It writes to no database.\n\n"
               "Examples:\n"
               "  roux status\n"
               "  roux status report --var top_n=10 --json",
    .max_arguments = INT_MAX,
    .run = run,
};
