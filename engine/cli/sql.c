#include <string.h>
#include <unistd.h>

#include "base/bom.h"
#include "build/statement.h"
#include "cli/prompt.h"
#include "cli/rows.h"
#include "cli/terminal.h"

typedef struct {
    RouxSession session;
    const char *connection; /* may be NULL */
    const RouxRowFlags *output;
} Shell;

static bool run_statement(Shell *shell, const RouxQuery *query, const RouxStatement *statement,
                          RouxError **err)
{
    RouxReader *rows = roux_session_ask(&shell->session, query, statement, err);
    bool is_printed = rows && roux_print_rows_take(rows, shell->output, err);
    roux_print_scans(shell->session.monitor, is_printed);
    return is_printed;
}

static bool run_text(Shell *shell, RouxSource sql, RouxError **err)
{
    RouxQuery query = {.sql = sql, .connection = shell->connection};
    g_autoptr(GPtrArray) statements = roux_session_scan(&shell->session, &query, err);
    for (size_t i = 0; statements && i < statements->len; i++)
        if (!run_statement(shell, &query, statements->pdata[i], err))
            return false;
    return statements != NULL;
}

static bool run_standard_input(Shell *shell, RouxError **err)
{
    g_autoptr(GIOChannel) input = g_io_channel_unix_new(STDIN_FILENO);
    g_autofree char *text = NULL;
    GError *error = NULL;
    gsize length;
    if (g_io_channel_read_to_end(input, &text, &length, &error) != G_IO_STATUS_NORMAL) {
        roux_error_take_glib(err, ROUX_ERROR_IO, error);
        return roux_error_wrap(err, "cannot read standard input as UTF-8");
    }
    if (strlen(text) != length)
        return roux_error_set(err, ROUX_ERROR_DATA, "standard input holds a NUL, so it is not SQL");
    const char *start = text + roux_bom_length(text, length);
    return run_text(shell, (RouxSource){start, "standard input", 1}, err);
}

static bool is_complete(Shell *shell, const char *text)
{
    RouxQuery query = {.sql.text = text, .connection = shell->connection};
    g_autoptr(GPtrArray) statements = roux_session_scan(&shell->session, &query, NULL);
    return statements && (statements->len == 0 ||
                          ((RouxStatement *)statements->pdata[statements->len - 1])->terminated);
}

static bool is_farewell(const char *line)
{
    static const char *const words[] = {"\\q", ".quit", ".exit", "quit", "exit", NULL};
    g_autofree char *word = g_strstrip(g_strdelimit(g_strdup(line), ";", ' '));
    return g_strv_contains(words, word);
}

static void converse(Shell *shell, atomic_bool *interrupted)
{
    g_autoptr(RouxPrompt) prompt = roux_prompt_new();
    g_autoptr(GString) text = g_string_new(NULL);
    fputs("End a statement with ; to run it. Ctrl-C cancels, and Ctrl-D or \\q leaves.\n", stderr);
    for (;;) {
        *interrupted = false;
        const char *line = roux_prompt_read(prompt, text->len ? "  ...> " : "roux> ");
        if (!line)
            fputc('\n', stderr);
        if (line ? !text->len && is_farewell(line) : !*interrupted)
            return;
        if (line && !is_complete(shell, g_string_append(text, line)->str))
            continue;
        RouxError *error = NULL;
        if (line)
            run_text(shell, (RouxSource){.text = text->str}, &error);
        fflush(stdout);
        roux_cli_report(&error);
        g_string_truncate(text, 0);
    }
}

static int run(RouxCli *cli)
{
    g_autofree char *connection = NULL;
    g_auto(RouxRowFlags) output = {.limit = ROUX_LIMIT_UNSET};
    const GOptionEntry flags[] = {
        {"connection", 'c', 0, G_OPTION_ARG_FILENAME, &connection,
         "Where SQL runs if no dataset in it decides", "NAME"},
        ROUX_ROW_FLAGS(output),
        {0},
    };
    if (!roux_cli_parse(cli, flags) || !roux_row_flags_check(cli, &output))
        return ROUX_EXIT_USAGE;
    g_autoptr(RouxFlow) flow = roux_cli_load_flow(cli);
    if (!flow || (connection && !roux_flow_connection(flow, connection, &cli->error)))
        return ROUX_EXIT_USAGE;
    g_autoptr(RouxWarehouse) warehouse = roux_warehouse_new(flow);
    Shell shell = {roux_cli_session(cli, warehouse, ROUX_ACCESS_QUERY), connection, &output};
    if (cli->arguments[0])
        run_text(&shell, (RouxSource){.text = cli->arguments[0]}, &cli->error);
    else if (isatty(STDIN_FILENO))
        converse(&shell, cli->interrupted);
    else
        run_standard_input(&shell, &cli->error);
    roux_session_clear(&shell.session, false);
    return cli->error ? ROUX_EXIT_FAILED : ROUX_EXIT_DONE;
}

const RouxCommand roux_sql_command = {
    .name = "sql",
    .usage = "[SQL]",
    .summary = "Run SQL over the flow's datasets",
    .details = "The statements come from the argument, from standard input, or from a prompt.\n\n"
               "Examples:\n"
               "  roux sql\n"
               "  roux sql 'SELECT count(*) FROM report'\n"
               "  roux sql -c shop --format csv < query.sql",
    .max_arguments = 1,
    .run = run,
};
