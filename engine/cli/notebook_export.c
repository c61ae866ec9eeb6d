/* roux notebook export */
#include "cli/notebook.h"
#include "notebook/page.h"

static bool bring_up_to_date(RouxNotebookCli *self, RouxError **err)
{
    RouxRefresh *refresh = self->refresh;
    roux_refresh_expect_all(refresh);
    for (size_t i = 0; i < self->notebook->cells->len; i++) {
        const RouxNode *node = roux_notebook_cli_node(self, self->notebook->cells->pdata[i]);
        bool is_outdated;
        g_autoptr(RouxResult) saved =
            roux_snapshot_load(refresh->graph, node->cell, NULL, &is_outdated, NULL);
        if ((!saved || is_outdated) && !roux_runner_run(refresh->runner, node))
            return roux_runner_error(refresh->runner, node, err);
    }
    /* Also those that ran only to feed another, so that a chart agrees with its table. */
    for (size_t i = 0; i < self->notebook->cells->len; i++)
        if (refresh->runner->outcomes[i].result &&
            !roux_notebook_cli_save(
                self, roux_notebook_cli_node(self, self->notebook->cells->pdata[i]), err))
            return false;
    return true;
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
    if (!bring_up_to_date(self, err))
        return false;
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)roux_result_free);
    for (size_t i = 0; i < self->notebook->cells->len; i++) {
        bool is_outdated;
        g_autoptr(RouxError) error = NULL;
        g_ptr_array_add(results, roux_notebook_cli_load(self, self->notebook->cells->pdata[i],
                                                        &is_outdated, &error));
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
