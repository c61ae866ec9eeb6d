/* Running a notebook's cells. */
#include "base/reader.h"
#include "base/state_files.h"
#include "notebook/statement.h"
#include "server/api/notebook_cells.h"
#include "server/api/rows.h"

/* As on the command line, the owner's cells may make a database that is not there yet. */
static bool open_to_run(RouxCells *cells, RouxCall *call, RouxError **err)
{
    if (!call->role)
        call->session.access = ROUX_ACCESS_QUERY;
    return roux_cells_open(cells, call, err);
}

static GPtrArray *choose(const RouxCells *cells, const json_t *params, RouxError **err)
{
    if (!json_object_get(params, "cells"))
        return g_ptr_array_ref(cells->notebook->cells);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    const char *name;
    for (size_t i = 0; (name = roux_options_item(params, "cells", i)); i++) {
        const RouxCell *cell = roux_notebook_cell(cells->notebook, name, err);
        if (!cell)
            return NULL;
        g_ptr_array_add(chosen, (RouxCell *)cell);
    }
    return g_steal_pointer(&chosen);
}

static json_t *failure_to_json(const RouxCellOutcome *outcome)
{
    const RouxError *root = roux_error_root(outcome->error);
    const RouxSource *source = &outcome->culprit->source;
    bool is_inside = g_strcmp0(root->file, source->file) == 0 && root->line >= source->line;
    return json_pack("{ss so so}", "cell", outcome->culprit->name, "line",
                     is_inside ? json_integer(root->line - source->line + 1) : json_null(), "error",
                     roux_error_to_json(outcome->error));
}

static void append_outcome(GString *out, const RouxCell *cell, const RouxCellOutcome *outcome,
                           bool wants_result)
{
    roux_json_begin_take(out, json_pack("{ss so*}", "name", cell->name, "failure",
                                        outcome->error ? failure_to_json(outcome) : NULL));
    if (!outcome->error && wants_result)
        roux_json_append_result(out, outcome->result, false);
    g_string_append_c(out, '}');
}

/* Of several cells, the owner's results are left to be read as snapshots, when they are wanted. */
bool roux_api_run_cells(RouxCall *call, RouxError **err)
{
    g_auto(RouxCells) cells = {0};
    g_autoptr(GPtrArray) chosen =
        open_to_run(&cells, call, err) ? choose(&cells, call->params, err) : NULL;
    if (!chosen)
        return false;
    RouxRefresh *refresh = cells.refresh;
    bool is_all = chosen == cells.notebook->cells;
    if (is_all)
        roux_refresh_expect_all(refresh);
    GString *out = g_string_append(call->answer.body, "{\"cells\":[");
    for (size_t i = 0; i < chosen->len; i++) {
        const RouxNode *node = roux_graph_node(refresh->graph, chosen->pdata[i]);
        bool has_run = (is_all ? roux_runner_run_in_turn : roux_runner_run)(refresh->runner, node);
        if (!roux_monitor_check(call->monitor, err))
            return false;
        if (has_run && !call->role &&
            !(roux_refresh_save(refresh, node, err) &&
              (is_all || roux_refresh_save_inputs(refresh, node, err))))
            return false;
        append_outcome(g_string_append(out, i ? "," : ""), node->cell,
                       roux_runner_outcome(refresh->runner, node), call->role || chosen->len == 1);
        if (!roux_answer_check_size(&call->answer, err))
            return false;
    }
    g_string_append_c(out, ']');
    roux_call_end_answer(call, NULL);
    return call->role || roux_state_files_write(refresh->changes, err);
}

bool roux_api_cell_sql(RouxCall *call, RouxError **err)
{
    g_auto(RouxCells) cells = {0};
    if (!roux_cells_open(&cells, call, err))
        return false;
    g_autofree char *sql = roux_cell_sql(cells.refresh->runner, cells.node, err);
    return sql && roux_answer_json_take(&call->answer,
                                        json_pack("{ss sO}", "sql", sql, "notices", call->notices));
}

bool roux_api_cell_csv(RouxCall *call, RouxError **err)
{
    g_auto(RouxCells) cells = {0};
    if (!open_to_run(&cells, call, err))
        return false;
    RouxRunner *runner = cells.refresh->runner;
    const RouxNode *node = cells.node;
    if (node->cell->kind == ROUX_CELL_SQL)
        return roux_runner_stream(runner, node, 0, roux_answer_csv_take, &call->answer) ||
               roux_runner_error(runner, node, err);
    const RouxResult *result = roux_runner_run(runner, node);
    if (!result)
        return roux_runner_error(runner, node, err);
    if (!result->rows)
        return roux_error_set(err, ROUX_ERROR_USAGE, "cell \"%s\" gave no rows", node->cell->name);
    return roux_answer_csv_take(&call->answer, roux_reader_of_batch(&result->rows->batch), err);
}
