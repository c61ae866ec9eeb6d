#include "notebook/runner.h"

#include "base/reader.h"
#include "base/text.h"
#include "build/guard.h"
#include "notebook/access.h"
#include "notebook/chart.h"
#include "notebook/lua_cell.h"
#include "notebook/statement.h"

RouxRunner *roux_runner_new(RouxSession *session, RouxGraph *graph)
{
    RouxRunner *runner = g_new(RouxRunner, 1);
    *runner = (RouxRunner){session, graph, g_new0(RouxCellOutcome, graph->notebook->cells->len),
                           roux_cell_tables_new()};
    return runner;
}

void roux_runner_free(RouxRunner *runner)
{
    if (!runner)
        return;
    for (size_t i = 0; i < runner->graph->notebook->cells->len; i++) {
        roux_result_free(runner->outcomes[i].result);
        roux_error_free(runner->outcomes[i].error);
    }
    g_hash_table_unref(runner->tables);
    g_free(runner->outcomes);
    g_free(runner);
}

/* Failures */

bool roux_runner_fail_take(RouxRunner *runner, const RouxNode *node, const RouxCell *culprit,
                           RouxError *error)
{
    RouxCellOutcome *outcome = roux_runner_outcome(runner, node);
    roux_error_free(outcome->error);
    outcome->error = error;
    outcome->culprit = culprit;
    return false;
}

bool roux_runner_fail_with(RouxRunner *runner, const RouxNode *node, const RouxNode *input)
{
    const RouxCellOutcome *cause = roux_runner_outcome(runner, input);
    return roux_runner_fail_take(runner, node, cause->culprit, roux_error_copy(cause->error));
}

bool roux_runner_error(const RouxRunner *runner, const RouxNode *node, RouxError **err)
{
    return roux_error_take(err, roux_error_copy(roux_runner_outcome(runner, node)->error));
}

static RouxResult *fail_here_take(RouxRunner *runner, const RouxNode *node, RouxError *error)
{
    roux_cell_blame(node->cell, -1, &error);
    roux_error_wrap(&error, "cell \"%s\"", node->cell->name);
    roux_runner_fail_take(runner, node, node->cell, error);
    return NULL;
}

/* SQL cells */

typedef struct {
    size_t n_kept;
    size_t n_read;             /* 0: all */
    RouxConsumer consume_take; /* may be NULL */
    void *data;
} Demand;

typedef struct {
    RouxResult *result;
    size_t n_kept;
} Keeper;

static bool keep_rows(void *data, const RouxBatch *batch, G_GNUC_UNUSED RouxError **err)
{
    const Keeper *keeper = data;
    RouxBuilder *rows = keeper->result->rows;
    bool is_full = roux_builder_bytes(rows) > (size_t)ROUX_HELD_MB << 20;
    size_t room = is_full ? 0 : keeper->n_kept - roux_builder_rows(rows);
    roux_builder_append_batch(
        rows, &(RouxBatch){batch->schema, MIN(room, batch->n_rows), batch->columns});
    keeper->result->has_more |= batch->n_rows > room;
    return true;
}

static bool drain_take(G_GNUC_UNUSED void *data, RouxReader *source, RouxError **err)
{
    g_autoptr(RouxReader) rows = source;
    return roux_reader_drain(rows, NULL, NULL, err);
}

static bool fetch(RouxCellStatement *statement, Demand demand, RouxResult *result, RouxError **err)
{
    RouxBound *bound = roux_cell_statement_bind(statement, demand.n_read, err);
    result->sql = bound ? g_strdup(bound->text) : NULL;
    RouxReader *rows = roux_session_run_take(statement->runner->session, bound, err);
    bool is_cut;
    if (demand.n_read)
        rows = roux_reader_limit_take(rows, demand.n_read, &is_cut);
    rows = roux_reader_settle_take(rows, NULL, err);
    if (!rows)
        return false;
    result->rows = roux_builder_new(rows->schema);
    Keeper keeper = {result, demand.n_kept};
    RouxConsumer consume_take = demand.consume_take ? demand.consume_take : drain_take;
    return consume_take(demand.data, roux_reader_watch_take(rows, keep_rows, &keeper), err) &&
           roux_builder_finish(result->rows, err);
}

static void record_params(const RouxGraph *graph, const RouxNode *node, json_t *statements)
{
    g_autoptr(GPtrArray) upstream = roux_graph_upstream(graph, node, NULL, NULL);
    for (size_t i = 0; i < upstream->len; i++) {
        const GArray *params = ((const RouxNode *)upstream->pdata[i])->statement->params;
        for (size_t j = 0; j < params->len; j++)
            roux_access_record_variable(statements, graph->flow,
                                        g_array_index(params, RouxParamRef, j).name);
    }
}

static RouxResult *run_sql(RouxRunner *runner, const RouxNode *node, Demand demand)
{
    g_autoptr(RouxCellStatement) statement = roux_cell_statement_new(runner, node);
    if (!statement)
        return NULL;
    g_autoptr(RouxResult) result = roux_result_new();
    RouxError *error = NULL;
    if (!fetch(statement, demand, result, &error)) {
        roux_cell_statement_fail_take(statement, error);
        return NULL;
    }
    roux_cell_statement_note_scan(statement);
    result->statements = json_incref(statement->statements);
    record_params(runner->graph, node, result->statements);
    return g_steal_pointer(&result);
}

/* Lua and chart cells */

static void note_variables(RouxSession *session, const json_t *names, json_t *statements)
{
    const RouxFlow *flow = roux_session_flow(session);
    const json_t *all = flow->variables;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        roux_fingerprint_note_variable(session->fingerprint, name,
                                       name ? json_object_get(all, name) : all);
        roux_access_record_variable(statements, flow, name);
    }
}

static RouxResult *run_lua(RouxRunner *runner, const RouxNode *node, const RouxCellInput *inputs,
                           json_t *statements, RouxError **err)
{
    g_autoptr(json_t) variables = roux_guard_variables(runner->session);
    g_autoptr(json_t) variables_read = json_array();
    RouxLuaCall call = {.cell = node->cell,
                        .n_inputs = node->inputs->len,
                        .inputs = inputs,
                        .variables = variables,
                        .variables_read = variables_read,
                        .monitor = runner->session->monitor,
                        .notebook = runner->graph->notebook,
                        .flow = runner->graph->flow};
    RouxResult *result = roux_lua_cell_run(&call, err);
    note_variables(runner->session, variables_read, statements);
    return result;
}

static RouxResult *run_chart(const RouxNode *node, const RouxCellInput *data, RouxError **err)
{
    if (!data || data->result->rows)
        return roux_chart_of_cell(node->cell, data ? &data->result->rows->batch : NULL, err);
    roux_error_set(err, ROUX_ERROR_SCRIPT, "\"%s\" gave a value, but a chart draws rows",
                   data->name);
    roux_error_hint(err, "Have it return a frame, as roux.frame makes one.");
    return NULL;
}

static RouxResult *run_in_memory(RouxRunner *runner, const RouxNode *node)
{
    g_autofree RouxCellInput *inputs = g_new(RouxCellInput, node->inputs->len);
    g_autoptr(json_t) statements = json_object();
    for (size_t i = 0; i < node->inputs->len; i++) {
        const RouxNode *input = node->inputs->pdata[i];
        inputs[i] = (RouxCellInput){input->cell->name, roux_runner_input(runner, input, node)};
        if (!inputs[i].result)
            return NULL;
        json_object_update(statements, inputs[i].result->statements);
    }
    RouxError *error = NULL;
    RouxResult *result = node->cell->kind == ROUX_CELL_LUA
                             ? run_lua(runner, node, inputs, statements, &error)
                             : run_chart(node, node->inputs->len ? inputs : NULL, &error);
    if (!result)
        return fail_here_take(runner, node, error);
    result->statements = g_steal_pointer(&statements);
    return result;
}

/* Any cell */

static const RouxResult *run(RouxRunner *runner, const RouxNode *node, Demand demand)
{
    RouxCellOutcome *outcome = roux_runner_outcome(runner, node);
    if (node->error && !outcome->error)
        roux_runner_fail_take(runner, node, node->culprit, roux_error_copy(node->error));
    if (outcome->error)
        return NULL;
    const RouxResult *kept = outcome->result;
    if (kept && !demand.consume_take && (!kept->has_more || outcome->n_rows_asked >= demand.n_kept))
        return kept;
    RouxResult *result = node->cell->kind == ROUX_CELL_SQL ? run_sql(runner, node, demand)
                                                           : run_in_memory(runner, node);
    if (!result)
        return NULL;
    result->at_us = runner->session->now_us;
    roux_result_free(outcome->result);
    outcome->n_rows_asked = demand.n_kept;
    return outcome->result = result;
}

/* One row more is read than is kept, to learn whether there are others. */
static const RouxResult *run_for(RouxRunner *runner, const RouxNode *node, size_t n_rows)
{
    return run(runner, node, (Demand){.n_kept = n_rows, .n_read = n_rows + 1});
}

const RouxResult *roux_runner_run(RouxRunner *runner, const RouxNode *node)
{
    bool is_wanted_whole = roux_runner_outcome(runner, node)->is_wanted_whole;
    return run_for(runner, node, is_wanted_whole ? ROUX_HELD_ROWS : ROUX_SHOWN_ROWS);
}

const RouxResult *roux_runner_stream(RouxRunner *runner, const RouxNode *node, size_t n_rows,
                                     RouxConsumer consume_take, void *data)
{
    return run(runner, node, (Demand){ROUX_SHOWN_ROWS, n_rows, consume_take, data});
}

const RouxResult *roux_runner_run_in_turn(RouxRunner *runner, const RouxNode *node)
{
    const RouxCellOutcome *outcome = roux_runner_outcome(runner, node);
    bool is_done = node->error || outcome->result || outcome->error;
    for (size_t i = 0; !is_done && i < node->inputs->len; i++) {
        if (!roux_runner_run_in_turn(runner, node->inputs->pdata[i])) {
            roux_runner_fail_with(runner, node, node->inputs->pdata[i]);
            return NULL;
        }
    }
    return roux_runner_run(runner, node);
}

static bool check_whole(const RouxNode *input, const RouxResult *result, const RouxNode *reader,
                        size_t most, RouxError **err)
{
    static const char *const takers[] = {[ROUX_CELL_SQL] = "can be brought to another connection",
                                         [ROUX_CELL_LUA] = "a Lua cell takes",
                                         [ROUX_CELL_CHART] = "a chart takes"};
    RouxCellKind kind = reader->cell->kind;
    if (result->chart) {
        roux_error_set(err, ROUX_ERROR_SCRIPT, "\"%s\" gave a chart, which no cell can read",
                       input->cell->name);
        return roux_error_hint(err, "Return its rows from one cell, and draw them in another.");
    }
    if (!result->has_more)
        return true;
    g_autofree char *count = roux_count_text((int64_t)most);
    roux_error_set(err, ROUX_ERROR_LIMIT, "\"%s\" is past the limit of %s rows or %d MB that %s",
                   input->cell->name, count, ROUX_HELD_MB, takers[kind]);
    return roux_error_hint(err, "Filter or aggregate it in SQL first%s.",
                           kind == ROUX_CELL_SQL ? ", or copy it with recipe.sync" : "");
}

/* Only an event store applies weights. */
static void warn_of_weights(RouxRunner *runner, const RouxNode *input, const RouxResult *result,
                            const RouxNode *reader)
{
    const char *name = input->cell->name;
    if (json_object_get(json_object_get(result->statements, name), "is_sampled"))
        roux_monitor_notice(runner->session->monitor,
                            "the rows of \"%s\" are sampled events, and \"%s\" counts each as "
                            "one; for weighted counts and sums, aggregate in \"%s\"",
                            name, reader->cell->name, name);
}

const RouxResult *roux_runner_input(RouxRunner *runner, const RouxNode *input,
                                    const RouxNode *reader)
{
    size_t most = reader->cell->kind == ROUX_CELL_CHART ? ROUX_CHART_ROWS : ROUX_HELD_ROWS;
    const RouxResult *result = run_for(runner, input, most);
    RouxError *error = NULL;
    if (!result) {
        roux_runner_fail_with(runner, reader, input);
        return NULL;
    }
    if (!check_whole(input, result, reader, most, &error))
        return fail_here_take(runner, reader, error);
    warn_of_weights(runner, input, result, reader);
    return result;
}
