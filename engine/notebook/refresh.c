#include "notebook/refresh.h"

#include "base/calendar.h"
#include "base/state_files.h"

RouxRefresh *roux_refresh_new(RouxSession *session, const RouxNotebook *notebook)
{
    const RouxFlow *flow = roux_session_flow(session);
    RouxGraph *graph = roux_graph_new(flow, notebook);
    graph->today = roux_date_of(session->now_us);
    RouxRefresh *self = g_new(RouxRefresh, 1);
    *self = (RouxRefresh){graph, roux_runner_new(session, graph),
                          g_ptr_array_new_with_free_func((GDestroyNotify)roux_viewer_free),
                          json_object()};
    for (size_t i = 0; i < flow->roles->len; i++)
        if (roux_role_has_logins(flow->roles->pdata[i]))
            g_ptr_array_add(self->viewers, roux_viewer_new(self->runner, flow->roles->pdata[i]));
    return self;
}

void roux_refresh_free(RouxRefresh *self)
{
    if (!self)
        return;
    json_decref(self->changes);
    g_ptr_array_unref(self->viewers);
    roux_runner_free(self->runner);
    roux_graph_free(self->graph);
    g_free(self);
}

RouxResult *roux_refresh_load(const RouxRefresh *self, RouxViewer *viewer, const RouxCell *cell,
                              bool *is_outdated, RouxError **err)
{
    return viewer ? roux_viewer_load(viewer, cell, is_outdated, err)
                  : roux_snapshot_load(self->graph, cell, NULL, is_outdated, err);
}

void roux_refresh_expect_all(RouxRefresh *self)
{
    const GPtrArray *cells = self->graph->notebook->cells;
    /* One query then serves both to show a cell and to feed another. */
    for (size_t i = 0; i < cells->len; i++) {
        const RouxNode *node = roux_graph_node(self->graph, cells->pdata[i]);
        for (size_t j = 0; node->cell->kind != ROUX_CELL_SQL && j < node->inputs->len; j++)
            roux_runner_outcome(self->runner, node->inputs->pdata[j])->is_wanted_whole = true;
    }
    roux_snapshot_sweep(self->changes, self->graph);
}

void roux_refresh_keep(RouxRefresh *self, const RouxNode *node)
{
    const RouxResult *result = roux_runner_outcome(self->runner, node)->result;
    roux_snapshot_put(self->changes, self->graph, node->cell, NULL, result);
    for (size_t i = 0; i < self->viewers->len; i++)
        roux_viewer_refresh(self->viewers->pdata[i], node, result, self->changes);
}

bool roux_refresh_save(RouxRefresh *self, const RouxNode *node, RouxError **err)
{
    char *const *overrides = self->graph->flow->overrides;
    if (overrides && *overrides)
        roux_snapshot_unstamp(self->changes, self->graph);
    roux_refresh_keep(self, node);
    return roux_state_files_write(self->changes, err);
}

bool roux_refresh_save_inputs(RouxRefresh *self, const RouxNode *node, RouxError **err)
{
    g_autoptr(GPtrArray) upstream = roux_graph_upstream(self->graph, node, NULL, NULL);
    for (size_t i = 0; i + 1 < upstream->len; i++)
        if (roux_runner_outcome(self->runner, upstream->pdata[i])->result &&
            !roux_refresh_save(self, upstream->pdata[i], err))
            return false;
    return true;
}
