/* roux notebook run */
#include "base/state_files.h"
#include "base/text.h"
#include "cli/notebook.h"
#include "cli/terminal.h"

static bool needs_streaming(const RouxNotebookCli *self, const RouxCell *cell)
{
    int limit = self->output.flags.limit;
    return cell->kind == ROUX_CELL_SQL && (limit == 0 || limit > ROUX_SHOWN_ROWS);
}

static bool run_and_print(RouxNotebookCli *self, const RouxNode *node, RouxError **err)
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
    roux_print_scans(&self->cli->monitor, result != NULL);
    return result ? roux_refresh_save(self->refresh, node, err)
                  : roux_runner_error(runner, node, err);
}

static bool run_one(RouxNotebookCli *self, RouxError **err)
{
    const RouxNode *node = roux_notebook_cli_node(self, self->cell);
    return run_and_print(self, node, err) && roux_refresh_save_inputs(self->refresh, node, err);
}

static char *describe_size(const RouxNotebookCli *self, const RouxResult *result)
{
    bool is_cut = !result->chart && roux_result_is_cut(result);
    if (!is_cut || self->output.flags.limit == ROUX_SHOWN_ROWS)
        return roux_result_summary(result);
    g_autofree char *count = roux_count_text((int64_t)result->rows->batch.n_rows);
    return g_strconcat(result->has_more ? "over " : "", count, " rows", NULL);
}

static char *describe(const RouxNotebookCli *self, const RouxResult *result)
{
    g_autofree char *size = describe_size(self, result);
    g_autofree char *caveat = roux_result_caveat(result);
    return g_strconcat(size, caveat, NULL);
}

/* An error is printed once, at the cell that it is about. */
static bool report_cell(RouxNotebookCli *self, const RouxNode *node)
{
    RouxRunner *runner = self->refresh->runner;
    const RouxResult *result = roux_runner_run_in_turn(runner, node);
    const RouxCell *culprit = roux_runner_outcome(runner, node)->culprit;
    bool is_skipped =
        !result && culprit != node->cell &&
        roux_runner_outcome(runner, roux_notebook_cli_node(self, culprit))->culprit == culprit;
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

static bool run_all(RouxNotebookCli *self, RouxError **err)
{
    const GPtrArray *cells = self->notebook->cells;
    roux_refresh_expect_all(self->refresh);
    roux_cell_output_start(&self->output, self->notebook);
    size_t n_done = 0;
    for (size_t i = 0; i < cells->len && roux_monitor_check(&self->cli->monitor, NULL); i++)
        n_done += report_cell(self, roux_notebook_cli_node(self, cells->pdata[i]));
    roux_cell_output_finish(&self->output);
    if (cells->len == 0)
        roux_print_said(NULL, ROUX_SAY_NOTICE, "it has no cells; a cell starts with ```sql NAME");
    if (!roux_state_files_write(self->refresh->changes, err))
        return false;
    return n_done == cells->len ||
           roux_error_set(err, ROUX_ERROR_SQL, "%zu of %u cells in %s did not run",
                          cells->len - n_done, cells->len, self->notebook->path);
}

bool roux_notebook_cli_run(RouxNotebookCli *self, RouxError **err)
{
    return self->cell ? run_one(self, err) : run_all(self, err);
}
