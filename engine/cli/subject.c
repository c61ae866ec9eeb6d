#include "cli/subject.h"

#include <string.h>

#include "api/builtins.h"

/* A path is taken from the current folder and, failing that, from the flow's. */
static bool find_file(RouxCli *cli, RouxSubject *subject, const char *path)
{
    const char *dir = cli->dir && !g_file_test(path, G_FILE_TEST_EXISTS) ? cli->dir : ".";
    subject->flow = roux_flow_for_file(&roux_builtins, dir, path, subject->options, &cli->error);
    subject->dataset = subject->flow ? subject->flow->datasets->pdata[0] : NULL;
    return subject->dataset;
}

static bool find_dataset(RouxCli *cli, RouxSubject *subject, const char *name)
{
    if (subject->options) {
        roux_error_set(&cli->error, ROUX_ERROR_USAGE, "--option is for a file, not a dataset");
        return roux_error_hint(&cli->error, "Name the file itself, or set the option in flow.lua.");
    }
    subject->flow = roux_cli_load_flow(cli);
    subject->dataset = subject->flow ? roux_flow_dataset(subject->flow, name, &cli->error) : NULL;
    return subject->dataset;
}

static bool find(RouxCli *cli, RouxSubject *subject, const char *name)
{
    if (strpbrk(name, "./*"))
        return find_file(cli, subject, name);
    if (find_dataset(cli, subject, name) || !g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return subject->dataset;
    g_clear_pointer(&cli->error, roux_error_free);
    g_clear_pointer(&subject->flow, roux_flow_free);
    return find_file(cli, subject, name);
}

int roux_subject_open(RouxCli *cli, RouxSubject *subject)
{
    if (!find(cli, subject, cli->arguments[0]))
        return ROUX_EXIT_USAGE;
    subject->warehouse = roux_warehouse_new(subject->flow);
    subject->session = roux_cli_session(cli, subject->warehouse, ROUX_ACCESS_LOOK);
    bool built = roux_session_check_built(&subject->session, subject->dataset, &cli->error);
    return built ? ROUX_EXIT_DONE : ROUX_EXIT_FAILED;
}

RouxReader *roux_subject_read(RouxSubject *subject, size_t rows_wanted, RouxError **err)
{
    RouxReadRequest request = {.rows_wanted = rows_wanted};
    return roux_session_read(&subject->session, subject->dataset, request, err);
}

void roux_subject_clear(RouxSubject *subject)
{
    if (subject->warehouse)
        roux_session_clear(&subject->session, false);
    roux_warehouse_free(subject->warehouse);
    roux_flow_free(subject->flow);
    g_strfreev(subject->options);
}
