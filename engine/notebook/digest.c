#include "notebook/digest.h"

#include <string.h>

#include "base/hash.h"

static bool reads_date(const RouxNode *node)
{
    const char *text = node->cell->source.text;
    return node->statement && (strcasestr(text, "<DATEID") || strstr(text, ":today"));
}

static void add_variables(json_t *parts, const RouxGraph *graph, const RouxNode *node)
{
    json_t *all = graph->flow->variables;
    if (reads_date(node))
        json_array_append_new(parts, json_integer(graph->today));
    if (node->cell->kind == ROUX_CELL_LUA && strstr(node->cell->source.text, "vars"))
        json_array_append(parts, all);
    for (size_t i = 0; node->statement && i < node->statement->params->len; i++) {
        const char *name = g_array_index(node->statement->params, RouxParamRef, i).name;
        json_array_append(parts, json_object_get(all, name));
    }
}

static bool may_call(const RouxGraph *graph, const RouxNode *node, const RouxUdf *udf)
{
    for (size_t i = 0; node->statement && i < node->statement->calls->len; i++)
        if (roux_flow_udf_at(graph->flow, &g_array_index(node->statement->calls, RouxCallRef, i)) ==
            udf)
            return true;
    return node->cell->kind == ROUX_CELL_LUA && strstr(node->cell->source.text, udf->name);
}

static void add_udfs(json_t *parts, const RouxGraph *graph, const RouxNode *node)
{
    for (const RouxUdf *const *udf = roux_flow_udfs(graph->flow); *udf; udf++) {
        g_autofree char *hash = may_call(graph, node, *udf) ? roux_udf_hash(*udf) : NULL;
        if (hash)
            json_array_append_new(parts, json_pack("{ss}", (*udf)->name, hash));
    }
}

const char *roux_cell_digest(RouxGraph *graph, const RouxCell *cell)
{
    if (roux_graph_node(graph, cell)->error)
        return "";
    RouxNode *node = &graph->nodes[cell->index];
    if (node->digest)
        return node->digest;
    const RouxConnection *connection = node->connection;
    g_autofree char *address = connection ? roux_connection_address(connection) : NULL;
    json_t *options = json_copy(cell->options);
    json_object_del(options, "dashboard");
    g_autoptr(json_t) parts =
        json_pack("[s s o o? s?]", roux_cell_language(cell), cell->source.text, options,
                  json_string_nocheck(address), connection ? connection->settings.schema : NULL);
    add_variables(parts, graph, node);
    add_udfs(parts, graph, node);
    for (size_t i = 0; i < node->inputs->len; i++) {
        const RouxNode *input = node->inputs->pdata[i];
        json_array_append_new(parts, json_string(roux_cell_digest(graph, input->cell)));
    }
    return node->digest = roux_hash_json(parts);
}
