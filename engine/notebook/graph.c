#include "notebook/graph.h"

#include "notebook/lua_cell.h"
#include "notebook/placement.h"
#include "notebook/query.h"

RouxGraph *roux_graph_new(const RouxFlow *flow, const RouxNotebook *notebook)
{
    RouxGraph *graph = g_new(RouxGraph, 1);
    *graph = (RouxGraph){flow, notebook, g_new0(RouxNode, notebook->cells->len),
                         .trail = g_ptr_array_new()};
    return graph;
}

void roux_graph_free(RouxGraph *graph)
{
    if (!graph)
        return;
    for (size_t i = 0; i < graph->notebook->cells->len; i++) {
        g_clear_pointer(&graph->nodes[i].inputs, g_ptr_array_unref);
        g_clear_pointer(&graph->nodes[i].scanned, g_ptr_array_unref);
        roux_error_free(graph->nodes[i].error);
        g_free(graph->nodes[i].digest);
    }
    g_ptr_array_unref(graph->trail);
    g_free(graph->nodes);
    g_free(graph);
}

const RouxCell *roux_graph_cell_at(const RouxGraph *graph, const RouxNode *node,
                                   const RouxTableRef *table)
{
    const RouxCell *cell = roux_notebook_cell(graph->notebook, table->name, NULL);
    return table->qualified || cell == node->cell ? NULL : cell;
}

static bool fail_in_cycle(const RouxGraph *graph, const RouxNode *first, RouxError **err)
{
    guint start = 0;
    g_ptr_array_find(graph->trail, first, &start);
    g_autoptr(GString) path = g_string_new(NULL);
    for (size_t i = start; i < graph->trail->len; i++)
        g_string_append_printf(path, "%s -> ", ((RouxNode *)graph->trail->pdata[i])->cell->name);
    roux_error_set(err, ROUX_ERROR_SQL, "cells form a cycle: %s%s", path->str, first->cell->name);
    return roux_error_hint(err, "Each reads the next. If a table or dataset is meant, rename the "
                                "cell that has its name.");
}

static bool add_input(RouxGraph *graph, RouxNode *node, const RouxCell *cell, RouxError **err)
{
    RouxNode *input = &graph->nodes[cell->index];
    if (input->is_open)
        return fail_in_cycle(graph, input, err);
    if (roux_graph_node(graph, cell)->error) {
        node->culprit = input->culprit;
        return roux_error_take(err, roux_error_copy(input->error));
    }
    if (!g_ptr_array_find(node->inputs, input, NULL))
        g_ptr_array_add(node->inputs, input);
    return true;
}

static bool check_sql_can_read(const RouxCell *input, RouxError **err)
{
    if (input->kind == ROUX_CELL_SQL)
        return true;
    roux_error_set(err, ROUX_ERROR_SQL, "SQL cannot read \"%s\", which is a %s cell", input->name,
                   input->kind == ROUX_CELL_LUA ? "Lua" : "chart");
    return roux_error_hint(err, "%s",
                           input->kind == ROUX_CELL_LUA ? "Only Lua and chart cells can name it."
                                                        : "Name the cell that the chart draws.");
}

static bool find_sql_inputs(RouxGraph *graph, RouxNode *node, RouxError **err)
{
    const GArray *tables = node->statement->tables;
    g_ptr_array_set_size(node->inputs, 0);
    for (size_t i = 0; i < tables->len; i++) {
        const RouxTableRef *table = &g_array_index(tables, RouxTableRef, i);
        const RouxCell *input = roux_graph_cell_at(graph, node, table);
        if (input && (!check_sql_can_read(input, err) || !add_input(graph, node, input, err)))
            return roux_query_blame(node->cell, (long)table->span.start, err);
    }
    return roux_node_place(graph, node, err);
}

/* The names in a cell tell its dialect, which is needed to read them. So it is read in any dialect
 * that fits first, and then again in its own. */
static bool link_sql(RouxGraph *graph, RouxNode *node, RouxError **err)
{
    const RouxConnection *guess = roux_cell_stated_connection(graph->flow, node->cell, err);
    if (!guess)
        return false;
    g_autoptr(RouxError) error = NULL;
    bool scanned = roux_query_scan(node, roux_connection_dialect(guess), &error);
    for (size_t i = 0; !scanned && i < graph->flow->connections->len; i++)
        scanned = roux_query_scan(node, roux_connection_dialect(graph->flow->connections->pdata[i]),
                                  NULL);
    if (!scanned)
        return roux_error_take(err, g_steal_pointer(&error));
    if (!find_sql_inputs(graph, node, err))
        return false;
    const RouxDialect *own = roux_connection_dialect(node->connection);
    return own == node->dialect ||
           (roux_query_scan(node, own, err) && find_sql_inputs(graph, node, err));
}

static bool add_held_input(RouxGraph *graph, RouxNode *node, const RouxCell *input, RouxError **err)
{
    if (input->kind != ROUX_CELL_CHART)
        return add_input(graph, node, input, err);
    roux_error_set(err, ROUX_ERROR_SCRIPT, "\"%s\" is a chart, which no cell can read",
                   input->name);
    return roux_error_hint(err, "Name the cell that the chart draws.");
}

static bool link_lua(RouxGraph *graph, RouxNode *node, RouxError **err)
{
    g_autoptr(GPtrArray) inputs = roux_lua_cell_inputs(graph->notebook, node->cell, err);
    for (size_t i = 0; inputs && i < inputs->len; i++)
        if (!add_held_input(graph, node, inputs->pdata[i], err))
            return false;
    return inputs != NULL;
}

static bool link_chart(RouxGraph *graph, RouxNode *node, RouxError **err)
{
    const char *name = roux_options_text(node->cell->options, "data", NULL);
    if (!name)
        return true;
    if (!roux_notebook_cell(graph->notebook, name, NULL) &&
        roux_flow_dataset(graph->flow, name, NULL)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is a dataset, but a chart draws a cell",
                       name);
        return roux_error_hint(err, "Add a cell: sql %s, with SELECT * FROM %s.", name, name);
    }
    const RouxCell *input = roux_notebook_cell(graph->notebook, name, err);
    return input && add_held_input(graph, node, input, err);
}

const RouxNode *roux_graph_node(RouxGraph *graph, const RouxCell *cell)
{
    static bool (*const linkers[])(RouxGraph *, RouxNode *, RouxError **) = {
        [ROUX_CELL_SQL] = link_sql, [ROUX_CELL_LUA] = link_lua, [ROUX_CELL_CHART] = link_chart};
    RouxNode *node = &graph->nodes[cell->index];
    if (node->cell)
        return node;
    *node = (RouxNode){cell, g_ptr_array_new(), .is_open = true};
    g_ptr_array_add(graph->trail, node);
    if (!linkers[cell->kind](graph, node, &node->error) && !node->culprit) {
        node->culprit = cell;
        roux_cell_blame(cell, -1, &node->error);
        roux_error_wrap(&node->error, "cell \"%s\"", cell->name);
    }
    g_ptr_array_set_size(graph->trail, (int)graph->trail->len - 1);
    node->is_open = false;
    return node;
}

typedef struct {
    RouxLeafTest is_leaf;
    const void *data;
    bool *seen; /* by the cell's index */
    GPtrArray *order;
} Walk;

static void visit(const Walk *walk, const RouxNode *node, bool is_leaf)
{
    walk->seen[node->cell->index] = true;
    for (size_t i = 0; !is_leaf && i < node->inputs->len; i++) {
        const RouxNode *input = node->inputs->pdata[i];
        if (!walk->seen[input->cell->index])
            visit(walk, input, walk->is_leaf && walk->is_leaf(input, walk->data));
    }
    g_ptr_array_add(walk->order, (RouxNode *)node);
}

GPtrArray *roux_graph_upstream(const RouxGraph *graph, const RouxNode *node, RouxLeafTest is_leaf,
                               const void *data)
{
    g_autofree bool *seen = g_new0(bool, graph->notebook->cells->len);
    Walk walk = {is_leaf, data, seen, g_ptr_array_new()};
    visit(&walk, node, false);
    return walk.order;
}
