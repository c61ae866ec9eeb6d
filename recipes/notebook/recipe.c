#include "recipes/notebook/recipe.h"

#include <string.h>

#include "base/hash.h"
#include "base/reader.h"
#include "build/run.h"
#include "notebook/refresh.h"
#include "notebook/statement.h"

static const RouxOptionSpec options[] = {
    {"notebook", ROUX_OPTION_TEXT, true},
    {0},
};

static RouxNotebook *parse(const RouxRecipe *recipe, RouxError **err)
{
    return roux_notebook_parse(recipe->script_path, recipe->script, err);
}

/* The cell that an output is made from. NULL for the one output of a recipe that names none, unless
 * a cell that could be it has the recipe's name. */
static const RouxCell *cell_of_output(const RouxRecipe *recipe, const RouxNotebook *notebook,
                                      const char *name)
{
    const json_t *named = json_object_get(roux_recipe_options(recipe), "outputs");
    const RouxCell *cell = roux_notebook_cell(notebook, name, NULL);
    bool is_meant = named ? json_array_size(named) > 0 : cell && cell->kind != ROUX_CELL_CHART;
    return is_meant ? cell : NULL;
}

/* Declaring */

static bool check_outputs(const RouxRecipe *recipe, const RouxNotebook *notebook, RouxError **err)
{
    const char *name;
    for (size_t i = 0; (name = roux_options_item(roux_recipe_options(recipe), "outputs", i)); i++) {
        const RouxCell *cell = roux_notebook_cell(notebook, name, err);
        if (cell && cell->kind != ROUX_CELL_CHART)
            continue;
        if (cell) {
            roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is a chart, not a table", name);
            roux_error_hint(err, "Name the cell that the chart draws.");
        }
        return roux_recipe_blame(recipe, "outputs", err);
    }
    return true;
}

static void add_inputs(RouxRecipe *recipe, const RouxNotebook *notebook)
{
    g_autoptr(RouxGraph) graph = roux_graph_new(recipe->flow, notebook);
    for (size_t i = 0; i < notebook->cells->len; i++) {
        const RouxCell *cell = notebook->cells->pdata[i];
        const RouxNode *node = cell->kind == ROUX_CELL_SQL ? roux_graph_node(graph, cell) : NULL;
        for (size_t j = 0; node && node->statement && j < node->statement->tables->len; j++) {
            const RouxTableRef *table = &g_array_index(node->statement->tables, RouxTableRef, j);
            if (!roux_graph_cell_at(graph, node, table))
                roux_recipe_add_input(recipe, roux_flow_dataset_at(recipe->flow, table));
        }
    }
}

/* A fault in the notebook itself fails its recipe when that runs, and holds up no other. */
static bool declare(RouxRecipe *recipe, RouxError **err)
{
    if (!roux_recipe_load_script(recipe, "notebook", err))
        return false;
    g_autoptr(RouxNotebook) notebook = parse(recipe, NULL);
    if (!notebook)
        return true;
    if (!check_outputs(recipe, notebook, err))
        return false;
    add_inputs(recipe, notebook);
    if (!cell_of_output(recipe, notebook, roux_recipe_output(recipe, 0)))
        roux_recipe_keep_output_private(recipe);
    return true;
}

/* Snapshots are in the flow's folder and not in the ledger, so a stamp beside them says what they
 * were made for. */

static char *stamp_path(const RouxRecipe *recipe)
{
    g_autofree char *dir = roux_snapshot_dir(recipe->flow, recipe->script_path);
    return g_strdup_printf("%s/%s" ROUX_STAMP_SUFFIX, dir, roux_recipe_name(recipe));
}

static json_t *stamp_of(const RouxRecipe *recipe)
{
    g_autoptr(json_t) parts = json_object();
    for (size_t i = 0; i < recipe->flow->roles->len; i++) {
        const RouxRole *role = recipe->flow->roles->pdata[i];
        g_autofree char *digest = roux_role_has_logins(role) ? roux_role_digest(role) : NULL;
        json_object_set_new(parts, role->name, json_string(digest));
    }
    for (size_t i = 0; i < recipe->n_read_inputs; i++) {
        const RouxConnection *connection = ((RouxDataset *)recipe->inputs->pdata[i])->connection;
        g_autofree char *address = roux_connection_address(connection);
        json_object_set_new_nocheck(parts, address, json_pack("s?", connection->settings.schema));
    }
    g_autofree char *hash = roux_hash_json(parts);
    return json_string(hash);
}

static char *why_stale(const RouxRecipe *recipe)
{
    g_autofree char *path = stamp_path(recipe);
    g_autoptr(json_t) saved = json_load_file(path, JSON_DECODE_ANY, NULL);
    g_autoptr(json_t) current = stamp_of(recipe);
    if (!saved)
        return g_strdup("its snapshots are missing, or not its own");
    return json_equal(saved, current) ? NULL
                                      : g_strdup("its snapshots are for other roles or databases");
}

/* Running */

static bool write_cell(RouxRun *run, RouxRunner *runner, const RouxNode *node, RouxError **err)
{
    const char *name = node->cell->name;
    if (node->cell->kind == ROUX_CELL_SQL) {
        g_autoptr(RouxCellStatement) statement = roux_cell_statement_new(runner, node);
        RouxError *error = NULL;
        return (statement && (roux_run_write_query(run, name, &statement->query, &error) ||
                              roux_cell_statement_fail_take(statement, error))) ||
               roux_runner_error(runner, node, err);
    }
    const RouxResult *result = roux_runner_outcome(runner, node)->result;
    if (result->rows && !result->chart)
        return roux_run_write_rows_take(run, name, roux_reader_of_batch(&result->rows->batch), err);
    roux_error_set(err, ROUX_ERROR_SCRIPT, "cell \"%s\" is an output, but gave a %s", name,
                   result->chart ? "chart" : "value");
    roux_error_hint(err, "Have it return a frame, as roux.frame makes one.");
    return roux_cell_blame(node->cell, -1, err);
}

/* A node of the graph needs an output to hold its place in a ledger. */
static bool write_summary(RouxRun *run, const char *name, const RouxRunner *runner, RouxError **err)
{
    static const char *const headings[] = {"cell", "kind", "result"};
    g_autoptr(RouxSchema) schema = roux_schema_new();
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        roux_schema_add(schema, headings[i], roux_type(ROUX_TEXT));
    g_autoptr(RouxBuilder) rows = roux_builder_new(schema);
    const GPtrArray *cells = runner->graph->notebook->cells;
    for (size_t row = 0; row < cells->len; row++) {
        const RouxCell *cell = cells->pdata[row];
        g_autofree char *summary = roux_result_summary(runner->outcomes[row].result);
        const char *texts[] = {cell->name, roux_cell_language(cell), summary};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            roux_append_bytes(&rows->columns[i], texts[i], strlen(texts[i]));
    }
    const RouxBatch *batch = roux_builder_finish(rows, err);
    return batch && roux_run_write_rows_take(run, name, roux_reader_of_batch(batch), err);
}

static bool run_cells(RouxRefresh *refresh, RouxError **err)
{
    const GPtrArray *cells = refresh->graph->notebook->cells;
    roux_refresh_expect_all(refresh);
    for (size_t i = 0; i < cells->len; i++) {
        const RouxNode *node = roux_graph_node(refresh->graph, cells->pdata[i]);
        if (!roux_runner_run_in_turn(refresh->runner, node))
            return roux_runner_error(refresh->runner, node, err);
        roux_refresh_keep(refresh, node);
    }
    return true;
}

static bool run_notebook(RouxRun *run, RouxError **err)
{
    const RouxRecipe *recipe = roux_run_recipe(run);
    g_autoptr(RouxNotebook) notebook = parse(recipe, err);
    g_autoptr(RouxRefresh) refresh = notebook ? roux_refresh_new(&run->session, notebook) : NULL;
    if (!refresh || !run_cells(refresh, err))
        return false;
    const char *name;
    for (size_t i = 0; (name = roux_recipe_output(recipe, i)); i++) {
        const RouxCell *cell = cell_of_output(recipe, notebook, name);
        if (!(cell ? write_cell(run, refresh->runner, roux_graph_node(refresh->graph, cell), err)
                   : write_summary(run, name, refresh->runner, err)))
            return false;
    }
    bool is_whole = true;
    for (size_t i = 0; i < refresh->viewers->len; i++)
        is_whole &= !roux_viewer_is_cut_off(refresh->viewers->pdata[i]);
    g_autofree char *stamp = stamp_path(recipe);
    json_object_set_new_nocheck(refresh->changes, stamp, is_whole ? stamp_of(recipe) : json_null());
    roux_run_keep_files(run, refresh->changes);
    return true;
}

static char *explain(RouxRun *run, RouxError **err)
{
    const RouxRecipe *recipe = roux_run_recipe(run);
    g_autoptr(RouxNotebook) notebook = parse(recipe, err);
    g_autoptr(RouxRefresh) refresh = notebook ? roux_refresh_new(&run->session, notebook) : NULL;
    g_autoptr(GString) all = g_string_new(NULL);
    const char *name;
    for (size_t i = 0; refresh && (name = roux_recipe_output(recipe, i)); i++) {
        const RouxCell *cell = cell_of_output(recipe, notebook, name);
        if (!cell || cell->kind != ROUX_CELL_SQL)
            continue;
        g_autofree char *sql =
            roux_cell_sql(refresh->runner, roux_graph_node(refresh->graph, cell), err);
        if (!sql)
            return NULL;
        g_string_append_printf(all, "%s%s", all->len ? ";\n" : "", sql);
    }
    return all->len ? g_strdup(all->str) : NULL;
}

const RouxRecipeType roux_notebook_recipe = {
    .struct_size = sizeof(RouxRecipeType),
    .name = "notebook",
    .options = options,
    .many_outputs = true,
    .declare = declare,
    .run = run_notebook,
    .explain = explain,
    .outputs_are_optional = true,
    .why_stale = why_stale,
};
