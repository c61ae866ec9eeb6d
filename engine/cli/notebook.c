#include "cli/notebook.h"

#include <string.h>

#include "base/script_file.h"
#include "notebook/statement.h"

enum { RUN, SHOW, SQL, EXPORT };
static const char *const actions[] = {"run", "show", "sql", "export", NULL};

static void command_clear(RouxNotebookCli *self)
{
    roux_viewer_free(self->viewer);
    roux_refresh_free(self->refresh);
    if (self->session.warehouse)
        roux_session_clear(&self->session, false);
    roux_warehouse_free(self->session.warehouse);
    roux_notebook_free(self->notebook);
    roux_flow_free(self->flow);
    roux_row_flags_clear(&self->output.flags);
    g_free(self->file);
    g_free(self->role_name);
    g_free(self->page_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxNotebookCli, command_clear)

static bool print_sql(RouxNotebookCli *self, RouxError **err)
{
    g_autofree char *sql =
        roux_cell_sql(self->refresh->runner, roux_notebook_cli_node(self, self->cell), err);
    return sql && puts(sql) >= 0;
}

static bool check_usage(const RouxNotebookCli *self, int action, RouxError **err)
{
    const RouxRowFlags *rows = &self->output.flags;
    bool has_cell = self->cli->arguments[2];
    const struct {
        bool is_so;
        const char *fault;
    } faults[] = {
        {action == SQL && !has_cell, "needs a cell"},
        {action == EXPORT && has_cell, "takes no cell"},
        {action == EXPORT && !self->page_path, "needs -o OUT.html"},
        {action != EXPORT && self->page_path, "takes no -o"},
        {action != SHOW && action != EXPORT && self->role_name, "takes no --as"},
        {self->wants_sql && (action != SHOW || !has_cell), "takes --sql only to show one cell"},
        {action >= SQL && (rows->format_name || rows->limit != ROUX_LIMIT_UNSET),
         "takes neither --format nor --limit"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        if (faults[i].is_so) {
            roux_error_set(err, ROUX_ERROR_USAGE, "\"roux notebook %s\" %s", actions[action],
                           faults[i].fault);
            return roux_error_hint(err, "See \"roux notebook --help\".");
        }
    }
    return true;
}

static bool has_flow(const char *dir)
{
    g_autofree char *path = g_build_filename(dir, "flow.lua", NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The file is taken from the flow's folder and, failing that, from the current one. With no flow
 * here or named, the nearest one above the file is meant. */
static void locate(RouxNotebookCli *self, const char *path)
{
    RouxCli *cli = self->cli;
    g_autofree char *flow_dir = g_canonicalize_filename(roux_cli_dir(cli), NULL);
    g_autofree char *in_flow = g_canonicalize_filename(path, flow_dir);
    self->file = g_file_test(in_flow, G_FILE_TEST_EXISTS) || !g_file_test(path, G_FILE_TEST_EXISTS)
                     ? g_steal_pointer(&in_flow)
                     : g_canonicalize_filename(path, NULL);
    g_autofree char *dir = g_strdup(self->file);
    for (char *slash; !cli->dir && !has_flow(".") && (slash = strrchr(dir, '/'));) {
        *slash = '\0';
        cli->dir = *dir && has_flow(dir) ? g_strdup(dir) : NULL;
    }
}

static int open_notebook(RouxNotebookCli *self, RouxError **err)
{
    RouxCli *cli = self->cli;
    locate(self, cli->arguments[1]);
    self->flow = roux_cli_load_flow(cli);
    const RouxRole *role =
        self->flow && self->role_name ? roux_flow_role(self->flow, self->role_name, err) : NULL;
    if (!self->flow || *err)
        return ROUX_EXIT_USAGE;
    g_autofree char *path = roux_notebook_path(self->flow->dir, self->file);
    g_autofree char *text = roux_read_script(self->flow->dir, path, err);
    self->notebook = text ? roux_notebook_parse(path, text, err) : NULL;
    if (!self->notebook)
        return (*err)->code == ROUX_ERROR_NOT_FOUND ? ROUX_EXIT_USAGE : ROUX_EXIT_FAILED;
    if (cli->arguments[2] &&
        !(self->cell = roux_notebook_cell(self->notebook, cli->arguments[2], err)))
        return ROUX_EXIT_USAGE;
    self->session = roux_cli_session(cli, roux_warehouse_new(self->flow), ROUX_ACCESS_QUERY);
    self->refresh = roux_refresh_new(&self->session, self->notebook);
    self->viewer = role ? roux_viewer_new(self->refresh->runner, role) : NULL;
    return ROUX_EXIT_DONE;
}

static int run(RouxCli *cli)
{
    static bool (*const performers[])(RouxNotebookCli *,
                                      RouxError **) = {[RUN] = roux_notebook_cli_run,
                                                       [SHOW] = roux_notebook_cli_show,
                                                       [SQL] = print_sql,
                                                       [EXPORT] = roux_notebook_cli_export};
    g_auto(RouxNotebookCli) self = {cli, .output.flags.limit = ROUX_LIMIT_UNSET};
    RouxRowFlags *rows = &self.output.flags;
    const GOptionEntry flags[] = {
        ROUX_FORMAT_FLAG(*rows),
        ROUX_FLAG("limit", INT, &rows->limit, "Show N rows of a cell (0: all; default 1000)", "N"),
        ROUX_FLAG("as", FILENAME, &self.role_name, "show, export: as this role may see it", "ROLE"),
        ROUX_FLAG("sql", NONE, &self.wants_sql, "show: print the snapshot's SQL", NULL),
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &self.page_path, "export: the page", "OUT.html"},
        {0},
    };
    int action = RUN;
    if (!roux_cli_parse(cli, flags) || !roux_row_flags_check(cli, rows) ||
        !roux_cli_choose(cli, "the action", cli->arguments[0], actions, &action) ||
        !check_usage(&self, action, &cli->error))
        return ROUX_EXIT_USAGE;
    rows->limit = rows->limit == ROUX_LIMIT_UNSET ? ROUX_SHOWN_ROWS : rows->limit;
    int status = open_notebook(&self, &cli->error);
    if (status != ROUX_EXIT_DONE)
        return status;
    return performers[action](&self, &cli->error) ? ROUX_EXIT_DONE : ROUX_EXIT_FAILED;
}

const RouxCommand roux_notebook_command = {
    .name = "notebook",
    .usage = "run|show|sql|export FILE [CELL]",
    .summary = "Run a notebook, show its snapshots or its SQL, or export it",
    .details =
        "A notebook is a Markdown file whose named fences, such as ```sql revenue, are cells.\n\n"
        "Examples:\n"
        "  roux notebook run report.md\n"
        "  roux notebook run report.md top3 --format csv --limit 0\n"
        "  roux notebook sql report.md top3\n"
        "  roux notebook show report.md top3 --as analyst\n"
        "  roux notebook export report.md -o report.html",
    .min_arguments = 2,
    .max_arguments = 3,
    .run = run,
};
