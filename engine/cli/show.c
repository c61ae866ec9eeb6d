#include "base/reader.h"
#include "base/table_json.h"
#include "build/offenders.h"
#include "cli/rows.h"
#include "cli/subject.h"
#include "cli/terminal.h"

/* The dataset need not be built: its very first rows may be the ones that failed. */
static int show_failed(RouxCli *cli, const RouxRowFlags *output)
{
    g_autoptr(RouxFlow) flow = roux_cli_load_flow(cli);
    const RouxDataset *dataset =
        flow ? roux_flow_dataset(flow, cli->arguments[0], &cli->error) : NULL;
    if (!dataset)
        return ROUX_EXIT_USAGE;
    g_autoptr(json_t) entries = roux_offenders_load(flow->state_dir, dataset->name);
    if (json_array_size(entries) == 0)
        roux_print_said(NULL, ROUX_SAY_NOTICE, "no check failed when its checks last ran");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        g_autofree char *title =
            g_strdup_printf("\"%s\": %s", roux_options_text(entry, "check", ""),
                            roux_options_text(entry, "message", ""));
        roux_print_labelled(stderr, ROUX_RED, "check", title);
        if (!json_object_get(entry, "types"))
            continue;
        g_autoptr(RouxBuilder) rows = roux_table_from_json(entry, &cli->error);
        if (!rows || !roux_print_rows_take(roux_reader_of_batch(&rows->batch), output, &cli->error))
            return ROUX_EXIT_FAILED;
    }
    return ROUX_EXIT_DONE;
}

static int run(RouxCli *cli)
{
    g_auto(RouxSubject) subject = {0};
    g_auto(RouxRowFlags) output = {.limit = ROUX_LIMIT_UNSET};
    gboolean failed = false;
    const GOptionEntry flags[] = {
        ROUX_ROW_FLAGS(output),
        ROUX_FLAG("failed", NONE, &failed, "Print the rows that failed its checks", NULL),
        ROUX_SUBJECT_FLAGS(subject),
        {0},
    };
    if (!roux_cli_parse(cli, flags) || !roux_row_flags_check(cli, &output))
        return ROUX_EXIT_USAGE;
    if (failed)
        return show_failed(cli, &output);
    int status = roux_subject_open(cli, &subject);
    if (status != ROUX_EXIT_DONE)
        return status;
    /* One more row tells whether there are others. */
    size_t limit = roux_row_flags_limit(&output);
    RouxReader *rows = roux_subject_read(&subject, limit ? limit + 1 : 0, &cli->error);
    return roux_print_rows_take(rows, &output, &cli->error) ? ROUX_EXIT_DONE
                                                            : roux_cli_failure(cli);
}

const RouxCommand roux_show_command = {
    .name = "show",
    .usage = "DATASET|FILE",
    .summary = "Print the rows of a dataset or a file",
    .details = "A file needs no flow.\n\n"
               "Examples:\n"
               "  roux show report\n"
               "  roux show report --format csv > report.csv\n"
               "  roux show export.csv --option encoding=cp1252 --option types.zip=text",
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
