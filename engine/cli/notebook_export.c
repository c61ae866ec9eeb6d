/* roux notebook export */
#include <string.h>

#include "cli/notebook.h"
#include "notebook/page.h"

static bool check_replaceable(const char *path, RouxError **err)
{
    g_autoptr(GMappedFile) old =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t length = old ? g_mapped_file_get_length(old) : 0;
    if (length == 0 || (length > strlen(ROUX_PAGE_OPENING) &&
                        memcmp(g_mapped_file_get_contents(old), ROUX_PAGE_OPENING,
                               strlen(ROUX_PAGE_OPENING)) == 0))
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED, "%s is not a page that Roux made", path);
    return roux_error_hint(err, "Move or remove it, or give -o another name.");
}

static bool run_cell(RouxNotebookCli *self, const RouxNode *node, RouxError **err)
{
    RouxRunner *runner = self->refresh->runner;
    return roux_runner_run(runner, node) || roux_runner_error(runner, node, err);
}

/* Whether its snapshot, or that of a cell that it needs, is missing or out of date. */
static bool is_due(RouxGraph *graph, const RouxNode *node, GHashTable *known)
{
    void *answer;
    if (g_hash_table_lookup_extended(known, node, NULL, &answer))
        return answer != NULL;
    bool due = true;
    g_autoptr(RouxResult) saved = roux_snapshot_load(graph, node->cell, NULL, &due, NULL);
    due |= !saved;
    for (size_t i = 0; !due && i < node->inputs->len; i++)
        due = is_due(graph, node->inputs->pdata[i], known);
    g_hash_table_insert(known, (RouxNode *)node, GINT_TO_POINTER(due));
    return due;
}

static bool bring_up_to_date(RouxNotebookCli *self, RouxError **err)
{
    RouxRefresh *refresh = self->refresh;
    const GPtrArray *cells = self->notebook->cells;
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    roux_refresh_expect_all(refresh);
    for (size_t i = 0; i < cells->len; i++) {
        const RouxNode *node = roux_notebook_cli_node(self, cells->pdata[i]);
        if ((node->error || is_due(refresh->graph, node, known)) && !run_cell(self, node, err))
            return false;
    }
    /* Also those that ran only to feed another, so that a chart agrees with its table. */
    for (size_t i = 0; i < cells->len; i++)
        if (refresh->runner->outcomes[i].result &&
            !roux_refresh_save(self->refresh, roux_notebook_cli_node(self, cells->pdata[i]), err))
            return false;
    return true;
}

/* If a role lacks only a snapshot of its own, one is made. */
static RouxResult *load_for_page(RouxNotebookCli *self, const RouxCell *cell, RouxError **err)
{
    bool run_may_help;
    RouxResult *result = roux_refresh_load(self->refresh, self->viewer, cell, &run_may_help, err);
    const RouxNode *node = roux_notebook_cli_node(self, cell);
    if (result || !run_may_help || roux_runner_outcome(self->refresh->runner, node)->result)
        return result;
    g_clear_pointer(err, roux_error_free);
    return run_cell(self, node, err) && roux_refresh_save(self->refresh, node, err)
               ? roux_refresh_load(self->refresh, self->viewer, cell, &run_may_help, err)
               : NULL;
}

static bool write_page(const char *path, const GString *page, RouxError **err)
{
    bool is_piped = g_str_equal(path, "-");
    g_autofree char *dir = g_path_get_dirname(path);
    FILE *out = is_piped ? stdout : g_mkdir_with_parents(dir, 0777) == 0 ? fopen(path, "w") : NULL;
    bool written = out && fwrite(page->str, 1, page->len, out) == page->len;
    bool closed = !out || is_piped || fclose(out) == 0;
    return (written && closed) || roux_error_errno(err, "cannot write %s", path);
}

bool roux_notebook_cli_export(RouxNotebookCli *self, RouxError **err)
{
    if (!check_replaceable(self->page_path, err) || !bring_up_to_date(self, err))
        return false;
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)roux_result_free);
    for (size_t i = 0; i < self->notebook->cells->len; i++) {
        g_autoptr(RouxError) error = NULL;
        g_ptr_array_add(results, load_for_page(self, self->notebook->cells->pdata[i], &error));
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
    return roux_monitor_check(&self->cli->monitor, err) && write_page(self->page_path, html, err);
}
