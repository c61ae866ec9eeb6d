#include <string.h>
#include <sys/stat.h>

#include "api/builtins.h"
#include "base/calendar.h"
#include "base/state_files.h"
#include "base/text.h"
#include "cli/cell_output.h"
#include "cli/terminal.h"
#include "notebook/page.h"
#include "notebook/refresh.h"
#include "notebook/statement.h"

enum { RUN, SHOW, SQL, EXPORT };
static const char *const actions[] = {"run", "show", "sql", "export", NULL};

typedef struct {
    RouxCli *cli;
    RouxCellOutput output;
    char *role_name, *page_path;
    gboolean wants_sql;

    char *file; /* the notebook's, from the current folder */
    RouxFlow *flow;
    RouxNotebook *notebook;
    const RouxCell *cell; /* NULL: all */
    RouxSession session;
    RouxRefresh *refresh;
    RouxViewer *viewer; /* with --as */
} Command;

static void command_clear(Command *self)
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
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Command, command_clear)

static const RouxNode *node_of(const Command *self, const RouxCell *cell)
{
    return roux_graph_node(self->refresh->graph, cell);
}

/* sql */

static bool print_sql(Command *self, RouxError **err)
{
    if (self->cell->kind != ROUX_CELL_SQL) {
        roux_error_set(err, ROUX_ERROR_USAGE, "cell \"%s\" is a %s cell, so it has no SQL",
                       self->cell->name, roux_cell_language(self->cell));
        return roux_cell_blame(self->cell, -1, err);
    }
    g_autofree char *sql = roux_cell_sql(self->refresh->runner, node_of(self, self->cell), err);
    return sql && puts(sql) >= 0;
}

/* run */

static bool save(Command *self, const RouxNode *node, RouxError **err)
{
    roux_refresh_keep(self->refresh, node);
    return roux_state_files_write(self->refresh->changes, err);
}

static bool needs_streaming(const Command *self, const RouxCell *cell)
{
    int limit = self->output.flags.limit;
    return cell->kind == ROUX_CELL_SQL && (limit == 0 || limit > ROUX_SHOWN_ROWS);
}

static bool run_and_print(Command *self, const RouxNode *node, RouxError **err)
{
    RouxRunner *runner = self->refresh->runner;
    const RouxResult *result = roux_runner_outcome(runner, node)->result;
    size_t limit = (size_t)self->output.flags.limit;
    if (needs_streaming(self, node->cell) && (!result || result->has_more))
        result = roux_runner_stream(runner, node, limit ? limit + 1 : 0,
                                    roux_cell_output_stream_take, &self->output);
    else if ((result = roux_runner_run(runner, node)) &&
             !roux_cell_output_print(&self->output, result, err))
        return false;
    return result ? save(self, node, err) : roux_runner_error(runner, node, err);
}

static bool run_one(Command *self, RouxError **err)
{
    const RouxNode *node = node_of(self, self->cell);
    if (!run_and_print(self, node, err))
        return false;
    g_autoptr(GPtrArray) upstream = roux_graph_upstream(self->refresh->graph, node, NULL, NULL);
    for (size_t i = 0; i + 1 < upstream->len; i++)
        if (roux_runner_outcome(self->refresh->runner, upstream->pdata[i])->result &&
            !save(self, upstream->pdata[i], err))
            return false;
    return true;
}

static char *describe(const Command *self, const RouxResult *result)
{
    bool is_cut = result->rows && !result->chart &&
                  (result->has_more || result->rows->batch.n_rows > ROUX_SHOWN_ROWS);
    if (!is_cut || self->output.flags.limit == ROUX_SHOWN_ROWS)
        return roux_result_summary(result);
    g_autofree char *count = roux_count_text((int64_t)result->rows->batch.n_rows);
    return g_strconcat(result->has_more ? "over " : "", count, " rows", NULL);
}

/* An error is printed once, at the cell that it is about. */
static bool report_cell(Command *self, const RouxNode *node)
{
    RouxRunner *runner = self->refresh->runner;
    const RouxResult *result = roux_runner_run_in_turn(runner, node);
    const RouxCell *culprit = roux_runner_outcome(runner, node)->culprit;
    bool is_skipped = !result && culprit != node->cell &&
                      roux_runner_outcome(runner, node_of(self, culprit))->culprit == culprit;
    g_autofree char *remark = result       ? describe(self, result)
                              : is_skipped ? g_strdup_printf("skipped, as %s failed", culprit->name)
                                           : g_strdup("failed");
    roux_cell_output_begin(&self->output, node->cell, remark);
    RouxError *error = NULL;
    bool is_done = !is_skipped && run_and_print(self, node, &error);
    if (!result)
        roux_cell_output_skip(&self->output);
    roux_cli_report(&error);
    return is_done;
}

static bool run_all(Command *self, RouxError **err)
{
    const GPtrArray *cells = self->notebook->cells;
    roux_refresh_expect_all(self->refresh);
    roux_cell_output_start(&self->output, self->notebook);
    size_t n_done = 0;
    for (size_t i = 0; i < cells->len && roux_monitor_check(&self->cli->monitor, NULL); i++)
        n_done += report_cell(self, node_of(self, cells->pdata[i]));
    roux_cell_output_finish(&self->output);
    if (cells->len == 0)
        roux_print_said(NULL, ROUX_SAY_NOTICE, "it has no cells; a cell starts with ```sql NAME");
    if (!roux_state_files_write(self->refresh->changes, err))
        return false;
    return n_done == cells->len ||
           roux_error_set(err, ROUX_ERROR_SQL, "%zu of %u cells in %s did not run",
                          cells->len - n_done, cells->len, self->notebook->path);
}

static bool run_cells(Command *self, RouxError **err)
{
    return self->cell ? run_one(self, err) : run_all(self, err);
}

/* show */

static RouxResult *load(Command *self, const RouxCell *cell, bool *is_outdated, RouxError **err)
{
    return self->viewer ? roux_viewer_load(self->viewer, cell, is_outdated, err)
                        : roux_snapshot_load(self->refresh->graph, cell, NULL, is_outdated, err);
}

static char *describe_age(const Command *self, const RouxResult *result, bool is_outdated)
{
    g_autofree char *age = roux_result_age(result, self->cli->now_us);
    g_autoptr(json_t) instant = roux_instant_to_json(result->at_us);
    return g_strdup_printf("snapshot from %s (%s)%s", age, json_string_value(instant),
                           is_outdated ? "; the cell has changed since" : "");
}

static bool show_one(Command *self, RouxError **err)
{
    bool is_outdated;
    g_autoptr(RouxResult) result = load(self, self->cell, &is_outdated, err);
    if (!result)
        return false;
    g_autofree char *age = describe_age(self, result, is_outdated);
    roux_print_said(NULL, ROUX_SAY_NOTICE, age);
    if (!self->wants_sql)
        return roux_cell_output_print(&self->output, result, err);
    return result->sql ? puts(result->sql) >= 0
                       : roux_error_set(err, ROUX_ERROR_USAGE, "only a SQL cell has saved SQL");
}

static bool show_in_report(Command *self, const RouxCell *cell, RouxError **err)
{
    bool is_outdated;
    g_autoptr(RouxError) error = NULL;
    g_autoptr(RouxResult) result = load(self, cell, &is_outdated, &error);
    g_autofree char *remark =
        result ? describe_age(self, result, is_outdated)
               : g_strdup(error->code == ROUX_ERROR_REFUSED && self->viewer ? "no access"
                                                                            : "no snapshot");
    roux_cell_output_begin(&self->output, cell, remark);
    if (!result)
        roux_cell_output_skip(&self->output);
    return !result || roux_cell_output_print(&self->output, result, err);
}

static bool show(Command *self, RouxError **err)
{
    if (self->cell)
        return show_one(self, err);
    roux_cell_output_start(&self->output, self->notebook);
    bool shown = true;
    for (size_t i = 0; shown && i < self->notebook->cells->len; i++)
        shown = show_in_report(self, self->notebook->cells->pdata[i], err);
    roux_cell_output_finish(&self->output);
    return shown;
}

/* export */

static bool bring_up_to_date(Command *self, RouxError **err)
{
    RouxRefresh *refresh = self->refresh;
    roux_refresh_expect_all(refresh);
    for (size_t i = 0; i < self->notebook->cells->len; i++) {
        const RouxNode *node = node_of(self, self->notebook->cells->pdata[i]);
        bool is_outdated;
        g_autoptr(RouxResult) saved =
            roux_snapshot_load(refresh->graph, node->cell, NULL, &is_outdated, NULL);
        if ((!saved || is_outdated) && !roux_runner_run(refresh->runner, node))
            return roux_runner_error(refresh->runner, node, err);
    }
    /* Also those that ran only to feed another, so that a chart agrees with its table. */
    for (size_t i = 0; i < self->notebook->cells->len; i++)
        if (refresh->runner->outcomes[i].result &&
            !save(self, node_of(self, self->notebook->cells->pdata[i]), err))
            return false;
    return true;
}

static bool write_page(const Command *self, const GString *page, RouxError **err)
{
    const char *path = self->page_path;
    if (g_str_equal(path, "-"))
        return fwrite(page->str, 1, page->len, stdout) == page->len;
    g_autofree char *dir = g_path_get_dirname(path);
    if (g_mkdir_with_parents(dir, 0777) != 0)
        return roux_error_errno(err, "cannot make %s", dir);
    /* A device or a link is written through, and not replaced. */
    struct stat there;
    bool is_special = lstat(path, &there) == 0 && !S_ISREG(there.st_mode);
    FILE *out = is_special ? fopen(path, "w") : NULL;
    if (is_special) {
        bool written = out && fwrite(page->str, 1, page->len, out) == page->len;
        return ((!out || fclose(out) == 0) && written) ||
               roux_error_errno(err, "cannot write %s", path);
    }
    GError *error = NULL;
    return g_file_set_contents(path, page->str, (gssize)page->len, &error) ||
           roux_error_take_glib(err, ROUX_ERROR_IO, error);
}

static bool export(Command *self, RouxError **err)
{
    if (!bring_up_to_date(self, err))
        return false;
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)roux_result_free);
    for (size_t i = 0; i < self->notebook->cells->len; i++) {
        bool is_outdated;
        g_autoptr(RouxError) error = NULL;
        g_ptr_array_add(results, load(self, self->notebook->cells->pdata[i], &is_outdated, &error));
        if (error && (!self->viewer || error->code != ROUX_ERROR_REFUSED))
            return roux_error_take(err, g_steal_pointer(&error));
        if (error)
            roux_monitor_notice(&self->cli->monitor, "%s: %s", error->message,
                                roux_error_root(error)->message);
    }
    g_autoptr(GString) html = g_string_new(NULL);
    RouxPage page = {self->notebook, (RouxResult *const *)results->pdata, self->role_name,
                     self->cli->now_us, &self->cli->monitor};
    roux_page_render(html, &page);
    return roux_monitor_check(&self->cli->monitor, err) && write_page(self, html, err);
}

/* Opening */

static bool check_usage(const Command *self, int action, RouxError **err)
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
static void locate(Command *self, const char *path)
{
    RouxCli *cli = self->cli;
    g_autofree char *flow_dir = g_canonicalize_filename(cli->dir ? cli->dir : ".", NULL);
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

static bool check_page_path(const Command *self, RouxError **err)
{
    struct stat page, notebook;
    if (!self->page_path || stat(self->page_path, &page) != 0 || stat(self->file, &notebook) != 0 ||
        page.st_ino != notebook.st_ino || page.st_dev != notebook.st_dev)
        return true;
    return roux_error_set(err, ROUX_ERROR_USAGE, "-o names the notebook itself");
}

static int open_notebook(Command *self, RouxError **err)
{
    RouxCli *cli = self->cli;
    locate(self, cli->arguments[1]);
    self->flow = roux_cli_load_flow(cli);
    const RouxRole *role =
        self->flow && self->role_name ? roux_flow_role(self->flow, self->role_name, err) : NULL;
    if (*err || !check_page_path(self, err))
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
    static bool (*const performers[])(Command *, RouxError **) = {
        [RUN] = run_cells, [SHOW] = show, [SQL] = print_sql, [EXPORT] = export};
    g_auto(Command) self = {cli, .output.flags.limit = ROUX_LIMIT_UNSET};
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
