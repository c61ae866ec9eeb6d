#include "cli/rows.h"
#include "cli/subject.h"

static int run(RouxCli *cli)
{
    g_auto(RouxSubject) subject = {0};
    g_auto(RouxRowFlags) output = {.limit = ROUX_LIMIT_UNSET};
    const GOptionEntry flags[] = {ROUX_ROW_FLAGS(output), ROUX_SUBJECT_FLAGS(subject), {0}};
    if (!roux_cli_parse(cli, flags) || !roux_row_flags_check(cli, &output))
        return ROUX_EXIT_USAGE;
    int status = roux_subject_open(cli, &subject);
    if (status != ROUX_EXIT_DONE)
        return status;
    bool shown =
        roux_print_rows_take(roux_subject_read(&subject, &cli->error), &output, &cli->error);
    return shown ? ROUX_EXIT_DONE : roux_cli_failure(cli);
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
