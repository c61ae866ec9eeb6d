#include "build/verify.h"

#include "base/reader.h"
#include "base/text.h"
#include "cli/rows.h"
#include "cli/terminal.h"

static bool count_differences(void *n_rows, const RouxBatch *batch, G_GNUC_UNUSED RouxError **err)
{
    for (size_t row = 0; row < batch->n_rows; row++)
        *(int64_t *)n_rows += batch->columns[1].i64[row];
    return true;
}

static bool check_is_output(RouxCli *cli, RouxWarehouse *warehouse, const RouxDataset *dataset)
{
    RouxSession session = roux_cli_session(cli, warehouse, ROUX_ACCESS_LOOK);
    if (roux_connection_holds_events(dataset->connection)) {
        roux_error_set(
            &cli->error, ROUX_ERROR_USAGE,
            "\"%s\" is an event table, which cannot be rebuilt from its input as it is now",
            dataset->name);
        return roux_error_hint(&cli->error, "\"roux events stats %s\" describes it.",
                               dataset->name);
    }
    if (dataset->producer)
        return roux_session_check_built(&session, dataset, &cli->error);
    roux_error_set(&cli->error, ROUX_ERROR_USAGE, "\"%s\" is a source, which no recipe makes",
                   dataset->name);
    return roux_error_hint(&cli->error, "Name a recipe's output.");
}

static int report_take(RouxCli *cli, const RouxDataset *dataset, RouxReader *differences,
                       const RouxRowFlags *output)
{
    int64_t n_rows = 0;
    g_autoptr(RouxReader) rows = roux_spool_all_take(
        roux_reader_watch_take(differences, count_differences, &n_rows), &cli->error);
    if (!rows || (n_rows && !roux_print_rows_take(g_steal_pointer(&rows), output, &cli->error)))
        return ROUX_EXIT_FAILED;
    g_autofree char *count = roux_count_of(n_rows, "row differs", "rows differ");
    g_autofree char *verdict = n_rows
                                   ? g_strdup_printf("%s: %s from a rebuild", dataset->name, count)
                                   : g_strdup_printf("%s: it equals a rebuild", dataset->name);
    roux_print_labelled(stderr, n_rows ? ROUX_RED : ROUX_GREEN, n_rows ? "failed" : "verified",
                        verdict);
    return n_rows ? ROUX_EXIT_FAILED : ROUX_EXIT_DONE;
}

static int run(RouxCli *cli)
{
    g_auto(RouxRowFlags) output = {.limit = ROUX_LIMIT_UNSET};
    const GOptionEntry flags[] = {ROUX_ROW_FLAGS(output), {0}};
    if (!roux_cli_parse(cli, flags) || !roux_row_flags_check(cli, &output))
        return ROUX_EXIT_USAGE;
    g_autoptr(RouxFlow) flow = roux_cli_load_flow(cli);
    const RouxDataset *dataset =
        flow ? roux_flow_dataset(flow, cli->arguments[0], &cli->error) : NULL;
    if (!dataset)
        return ROUX_EXIT_USAGE;
    g_autoptr(RouxWarehouse) warehouse = roux_warehouse_new(flow);
    if (!check_is_output(cli, warehouse, dataset))
        return roux_cli_failure(cli);

    RouxBuildSettings settings = {
        .full_refresh = true, .now_us = cli->now_us, .interrupted = cli->interrupted};
    RouxJob job = {warehouse, &settings, roux_outcome_new(dataset->producer),
                   .monitor.interrupted = cli->interrupted};
    RouxReader *differences = roux_verify(&job, dataset, &cli->error);
    roux_outcome_free(job.outcome);
    return report_take(cli, dataset, differences, &output);
}

const RouxCommand roux_verify_command = {
    .name = "verify",
    .usage = "DATASET",
    .summary = "Rebuild a dataset on the side, and print the rows that differ",
    .details = "Nothing is published, and its inputs are read as they are.\n\n"
               "Examples:\n"
               "  roux verify orders\n"
               "  roux verify orders --format csv > differences.csv",
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
