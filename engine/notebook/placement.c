#include "notebook/placement.h"

#include "notebook/query.h"

const RouxConnection *roux_cell_stated_connection(const RouxFlow *flow, const RouxCell *cell,
                                                  RouxError **err)
{
    return roux_flow_connection(flow, roux_options_text(cell->options, "connection", "default"),
                                err);
}

static bool has_inner_with(const RouxNode *node)
{
    return node->statement->ctes->len > node->statement->opening_ctes->len;
}

/* A cell that needs no table gives the same rows on any database that speaks its dialect. */
RouxPassage roux_node_passage(const RouxNode *input, const RouxNode *reader)
{
    if (input->is_tied ? input->connection != reader->connection
                       : input->dialect != reader->dialect)
        return ROUX_PASSAGE_CARRIED;
    if (reader->dialect->inner_with_is_blind &&
        (has_inner_with(reader) || (has_inner_with(input) && input->inputs->len)))
        return ROUX_PASSAGE_APART;
    size_t most = reader->dialect->max_cte_copies;
    return most && input->n_copies > most ? ROUX_PASSAGE_ASIDE : ROUX_PASSAGE_INLINE;
}

/* Something that holds a cell to a connection. */
typedef struct {
    const RouxConnection *connection; /* NULL: it does not */
    const char *name;                 /* of a cell or a dataset; NULL for the cell's own fence */
    bool is_cell;
} Tie;

static Tie tie_at(const RouxGraph *graph, const RouxNode *node, const RouxTableRef *table)
{
    const RouxCell *cell = roux_graph_cell_at(graph, node, table);
    if (cell) {
        const RouxNode *input = &graph->nodes[cell->index];
        return (Tie){input->is_tied ? input->connection : NULL, cell->name, true};
    }
    const RouxDataset *dataset = roux_flow_dataset_at(graph->flow, table);
    bool is_table = dataset && roux_connection_has_sql(dataset->connection);
    return is_table ? (Tie){dataset->connection, dataset->name, false} : (Tie){0};
}

static bool fail_in_two_places(Tie first, Tie second, RouxError **err)
{
    if (first.name)
        roux_error_set(err, ROUX_ERROR_SQL,
                       "\"%s\" is on connection \"%s\" and \"%s\" on \"%s\", but a query runs in "
                       "one database",
                       first.name, first.connection->name, second.name, second.connection->name);
    else
        roux_error_set(err, ROUX_ERROR_SQL, "it runs on connection \"%s\", but \"%s\" is on \"%s\"",
                       first.connection->name, second.name, second.connection->name);
    if (first.is_cell || second.is_cell)
        return roux_error_hint(err,
                               "Put connection=%s on its fence to bring the other cell's rows "
                               "there, or copy them with recipe.sync.",
                               (second.is_cell ? first : second).connection->name);
    return roux_error_hint(err,
                           "Read \"%s\" in a cell of its own, whose rows connection=%s on this "
                           "fence brings in; or copy it with recipe.sync.",
                           second.name, first.connection->name);
}

static size_t count_copies(const RouxGraph *graph, const RouxNode *node)
{
    const GArray *tables = node->statement->tables;
    size_t n_copies = 1;
    for (size_t i = 0; node->dialect->max_cte_copies && i < tables->len; i++) {
        const RouxCell *cell =
            roux_graph_cell_at(graph, node, &g_array_index(tables, RouxTableRef, i));
        const RouxNode *input = cell ? &graph->nodes[cell->index] : NULL;
        if (input)
            n_copies += roux_node_passage(input, node) == ROUX_PASSAGE_INLINE ? input->n_copies : 1;
    }
    return n_copies;
}

bool roux_node_is_materialized(const RouxNode *node)
{
    enum { MAX_REPEATS = 200 };
    return node->dialect->materializes && node->n_repeats > MAX_REPEATS;
}

static size_t count_repeats(const RouxNode *node)
{
    size_t before = 1;
    for (size_t i = 0; node->dialect->materializes && i < node->inputs->len; i++) {
        const RouxNode *input = node->inputs->pdata[i];
        before = roux_node_is_materialized(input) ? before : MAX(before, input->n_repeats);
    }
    return before * roux_query_count_repeats(node);
}

bool roux_node_place(const RouxGraph *graph, RouxNode *node, RouxError **err)
{
    const RouxConnection *stated = roux_cell_stated_connection(graph->flow, node->cell, NULL);
    bool is_on_fence = json_object_get(node->cell->options, "connection");
    Tie first = {.connection = is_on_fence ? stated : NULL};
    bool reads_other_table = false;
    for (size_t i = 0; i < node->statement->tables->len; i++) {
        const RouxTableRef *table = &g_array_index(node->statement->tables, RouxTableRef, i);
        Tie tie = tie_at(graph, node, table);
        reads_other_table |= !tie.is_cell && !roux_flow_dataset_at(graph->flow, table);
        if (!tie.connection || (is_on_fence && tie.is_cell))
            continue;
        if (!first.connection)
            first = tie;
        if (tie.connection != first.connection) {
            fail_in_two_places(first, tie, err);
            return roux_query_blame(node->cell, (long)table->span.start, err);
        }
    }
    node->is_tied = first.connection || reads_other_table;
    node->connection = first.connection ? first.connection : stated;
    node->n_copies = count_copies(graph, node);
    node->n_repeats = count_repeats(node);
    return true;
}
