#include "notebook/fault.h"

#include "base/reader.h"
#include "base/suggest.h"
#include "notebook/placement.h"
#include "notebook/query.h"

/* Only so many rows are tried, as a cell may be endless where its reader is not. */
static bool fails_alike(RouxRunner *runner, const RouxNode *node, const char *message)
{
    g_autoptr(RouxError) error = NULL;
    g_autoptr(RouxCellStatement) statement = roux_cell_statement_new(runner, node);
    RouxBound *bound =
        statement ? roux_cell_statement_bind(statement, ROUX_HELD_ROWS, &error) : NULL;
    bool is_cut;
    g_autoptr(RouxReader) rows = roux_reader_limit_take(
        roux_session_run_take(runner->session, bound, &error), ROUX_HELD_ROWS, &is_cut);
    if (rows)
        roux_reader_drain(rows, NULL, NULL, &error);
    return error && g_str_equal(roux_error_root(error)->message, message);
}

static const RouxNode *find_by_trial(RouxRunner *runner, const RouxNode *node, const char *message)
{
    for (size_t i = 0; i < node->inputs->len; i++) {
        const RouxNode *input = node->inputs->pdata[i];
        if (roux_node_passage(input, node) == ROUX_PASSAGE_INLINE &&
            fails_alike(runner, input, message))
            return find_by_trial(runner, input, message);
    }
    return node;
}

static bool mentions(const char *message, const char *name)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *word = g_strdup_printf("\\b%s\\b", escaped);
    return g_regex_match_simple(word, message, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void suggest_cell(const RouxGraph *graph, const RouxNode *node, const char *typed,
                         RouxError *root)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < graph->notebook->cells->len; i++) {
        const RouxCell *cell = graph->notebook->cells->pdata[i];
        if (cell->kind == ROUX_CELL_SQL && cell != node->cell)
            g_ptr_array_add(names, cell->name);
    }
    bool is_own = g_str_equal(typed, node->cell->name);
    const char *nearest = roux_nearest_name(typed, (const char *const *)names->pdata, names->len);
    if (!is_own && !nearest)
        return;
    g_free(root->hint);
    root->hint = is_own ? g_strdup("In its own body, a cell's name means a dataset or a table.")
                        : g_strdup_printf("Did you mean the cell \"%s\"?", nearest);
}

static bool is_missing_table(const RouxError *root, const char *name)
{
    return mentions(root->message, name) &&
           (mentions(root->message, "table") || g_str_has_prefix(root->message, "relation"));
}

/* "No such table" says less than that a dataset has yet to be built, or a cell is misspelt. */
static void advise(RouxRunner *runner, const RouxNode *node, RouxError **err)
{
    RouxError *root = roux_error_root(*err);
    for (size_t i = 0; i < node->statement->tables->len; i++) {
        const RouxTableRef *table = &g_array_index(node->statement->tables, RouxTableRef, i);
        if (table->qualified || roux_graph_cell_at(runner->graph, node, table))
            continue;
        const RouxDataset *dataset = roux_flow_dataset_at(runner->graph->flow, table);
        g_autoptr(RouxError) unbuilt = NULL;
        if (!dataset && is_missing_table(root, table->name))
            suggest_cell(runner->graph, node, table->name, root);
        if (dataset && !roux_session_check_built(runner->session, dataset, &unbuilt) &&
            unbuilt->code == ROUX_ERROR_NOT_FOUND) {
            roux_error_free(*err);
            *err = g_steal_pointer(&unbuilt);
            roux_query_blame(node->cell, (long)table->span.start, err);
            return;
        }
    }
}

static const RouxNode *find_culprit(const RouxCellStatement *statement, RouxError **err)
{
    const RouxCell *cell = roux_compiled_blame(statement->compiled, err);
    if (cell)
        return roux_graph_node(statement->runner->graph, cell);
    RouxError *root = roux_error_root(*err);
    if (root->file || (root->code != ROUX_ERROR_SQL && root->code != ROUX_ERROR_DATA))
        return statement->node;
    const RouxNode *node = find_by_trial(statement->runner, statement->node, root->message);
    g_clear_pointer(&root->sql, g_free);
    roux_error_sql(err, node->cell->source.text, -1);
    roux_cell_blame(node->cell, (long)node->statement->span.start, err);
    return node;
}

const RouxCell *roux_fault_place(const RouxCellStatement *statement, RouxError **err)
{
    RouxRunner *runner = statement->runner;
    const RouxNode *culprit = find_culprit(statement, err);
    if ((*err)->code == ROUX_ERROR_SQL) {
        advise(runner, culprit, err);
    } else if ((*err)->code == ROUX_ERROR_NOT_FOUND) { /* the database, or a file, is not there */
        g_autoptr(GPtrArray) all = roux_graph_upstream(runner->graph, culprit, NULL, NULL);
        for (size_t i = 0; i < all->len && !roux_error_root(*err)->sql; i++) {
            advise(runner, all->pdata[i], err);
            culprit = roux_error_root(*err)->sql ? all->pdata[i] : culprit;
        }
    }
    roux_cell_blame(culprit->cell, -1, err);
    roux_error_wrap(err, "cell \"%s\"", culprit->cell->name);
    return culprit->cell;
}
