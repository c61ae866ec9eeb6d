#include "notebook/statement.h"

#include <string.h>

#include "base/calendar.h"
#include "base/reader.h"
#include "notebook/access.h"
#include "notebook/fault.h"
#include "notebook/names.h"
#include "sql/quote.h"

/* A cell's rows on one connection. */
typedef struct {
    char *name;
    RouxSchema *schema;
    json_t *statements;
} Table;

static void table_free(void *data)
{
    Table *table = data;
    g_free(table->name);
    roux_schema_free(table->schema);
    json_decref(table->statements);
    g_free(table);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

GHashTable *roux_cell_tables_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, table_free);
}

static bool fill(const RouxCellStatement *self, Table *table, RouxStageRequest request,
                 RouxError **err)
{
    RouxSession *session = self->runner->session;
    RouxConn *conn = roux_session_conn(session, self->node->connection, session->access, err);
    if (!conn)
        return false;
    roux_session_claim_scratch(session, self->node->connection, table->name);
    RouxStage filled = {0};
    bool is_filled = roux_conn_fill_temporary(conn, table->name, &request, &filled, err);
    table->schema = g_steal_pointer(&filled.schema);
    roux_stage_clear(&filled);
    return is_filled;
}

static bool carry(RouxCellStatement *self, const RouxNode *input, Table *table)
{
    const RouxResult *result = roux_runner_input(self->runner, input, self->node);
    if (!result)
        return false;
    table->statements = json_incref(result->statements);
    g_autoptr(RouxReader) rows = roux_reader_of_batch(&result->rows->batch);
    RouxError *error = NULL;
    if (fill(self, table, (RouxStageRequest){.rows = rows}, &error))
        return true;
    RouxError *root = roux_error_root(error);
    if (root->hint && strstr(root->hint, "`types`")) { /* which a cell does not have */
        roux_error_replace_hint(&error, NULL);
        roux_error_hint(&error, "CAST the column to another type in \"%s\".", input->cell->name);
    }
    roux_error_wrap(&error, "cannot bring \"%s\" to connection \"%s\"", input->cell->name,
                    self->node->connection->name);
    roux_cell_blame(self->node->cell, -1, &error);
    return roux_cell_statement_fail_take(self, error);
}

static bool set_aside(RouxCellStatement *self, const RouxNode *input, Table *table)
{
    g_autoptr(RouxCellStatement) inner = roux_cell_statement_new(self->runner, input);
    if (!inner)
        return roux_runner_fail_with(self->runner, self->node, input);
    table->statements = json_incref(inner->statements);
    RouxError *error = NULL;
    g_autoptr(RouxBound) bound = roux_cell_statement_bind(inner, 0, &error);
    if (bound && (fill(self, table, (RouxStageRequest){.query = bound->text}, &error) ||
                  roux_bound_blame(bound, &error))) {
        roux_cell_statement_note_scan(inner);
        return true;
    }
    roux_cell_statement_fail_take(inner, error);
    return roux_runner_fail_with(self->runner, self->node, input);
}

static bool provide_table(RouxCellStatement *self, const RouxNode *input)
{
    const RouxNode *node = self->node;
    g_autofree char *key = g_strdup_printf("%zu %zu", input->cell->index, node->connection->index);
    const Table *table = g_hash_table_lookup(self->runner->tables, key);
    if (!table) {
        g_autoptr(Table) made = g_new0(Table, 1);
        made->name = roux_cell_table(input, node->dialect);
        if (!(input->connection == node->connection ? set_aside : carry)(self, input, made))
            return false;
        table = made;
        g_hash_table_insert(self->runner->tables, g_steal_pointer(&key), g_steal_pointer(&made));
    }
    RouxCarried carried = {table->name, table->schema};
    g_array_append_val(self->carried, carried);
    return json_object_update(self->statements, table->statements) == 0;
}

static RouxCellStatement *compile(RouxRunner *runner, const RouxNode *node, bool whole)
{
    RouxCompileSettings settings = {roux_date_of(runner->session->now_us), whole};
    RouxError *error = roux_error_copy(node->error);
    RouxCompiled *compiled = error ? NULL : roux_compile(runner->graph, node, settings, &error);
    if (!compiled) {
        roux_runner_fail_take(runner, node, node->culprit ? node->culprit : node->cell, error);
        return NULL;
    }
    if (compiled->reads_date)
        roux_session_today(runner->session);
    RouxQuery query = {.sql.text = compiled->sql->str, .connection = node->connection->name};
    RouxCellStatement *self = g_new(RouxCellStatement, 1);
    *self = (RouxCellStatement){
        runner,       node, compiled, query, g_array_new(false, false, sizeof(RouxCarried)),
        json_object()};
    return self;
}

/* Otherwise a column that the cell lacks would quietly be taken from its reader's tables. */
static bool check_alone(RouxCellStatement *self, const RouxNode *input)
{
    RouxCellOutcome *outcome = roux_runner_outcome(self->runner, input);
    if (outcome->result || outcome->stands_alone)
        return true;
    g_autoptr(RouxCellStatement) inner = roux_cell_statement_new(self->runner, input);
    if (!inner)
        return roux_runner_fail_with(self->runner, self->node, input);
    RouxSession *session = self->runner->session;
    RouxError *error = NULL;
    RouxBound *bound = roux_session_bind(session, &inner->query, NULL, ROUX_BIND_WATCHED, &error);
    if (bound)
        bound->narrowed = g_strconcat(input->dialect->scope_check, bound->text, NULL);
    g_autoptr(RouxReader) plan = roux_session_run_take(session, bound, &error);
    if (error)
        roux_cell_statement_fail_take(inner, error);
    outcome->stands_alone = plan != NULL;
    return plan || roux_runner_fail_with(self->runner, self->node, input);
}

RouxCellStatement *roux_cell_statement_new(RouxRunner *runner, const RouxNode *node)
{
    g_autoptr(RouxCellStatement) self = compile(runner, node, false);
    for (size_t i = 0; self && i < self->compiled->tabled->len; i++)
        if (!provide_table(self, self->compiled->tabled->pdata[i]))
            return NULL;
    for (size_t i = 0; self && i < self->compiled->exposed->len; i++)
        if (!check_alone(self, self->compiled->exposed->pdata[i]))
            return NULL;
    return g_steal_pointer(&self);
}

void roux_cell_statement_free(RouxCellStatement *self)
{
    if (!self)
        return;
    roux_compiled_free(self->compiled);
    g_array_unref(self->carried);
    json_decref(self->statements);
    g_free(self);
}

RouxBound *roux_cell_statement_bind(RouxCellStatement *self, size_t n_rows, RouxError **err)
{
    RouxSession *session = self->runner->session;
    RouxBound *bound = roux_session_bind(session, &self->query, NULL, ROUX_BIND_WATCHED, err);
    if (!bound)
        return NULL;
    roux_monitor_take_last_scan(session->monitor); /* which is an earlier statement's */
    const RouxDialect *dialect = bound->conn->dialect;
    /* An unknown database may know no clause at all; closing the reader stops any. */
    if (n_rows && self->compiled->takes_limit && dialect->row_limit.before)
        bound->narrowed =
            g_strconcat(bound->text, "\n", roux_sql_limit(dialect, n_rows).text, NULL);
    json_object_set_new(
        self->statements, self->node->cell->name,
        roux_access_record(session, bound, (const void *)self->carried->data, self->carried->len));
    return bound;
}

void roux_cell_statement_note_scan(RouxCellStatement *self)
{
    RouxScanReport scan = roux_monitor_take_last_scan(self->runner->session->monitor);
    json_t *record = json_object_get(self->statements, self->node->cell->name);
    if (scan.coverage < 1)
        json_object_set_new(record, "coverage", json_real(scan.coverage));
    if (scan.is_sampled)
        json_object_set_new(record, "is_sampled", json_true());
}

bool roux_cell_statement_fail_take(RouxCellStatement *self, RouxError *error)
{
    const RouxCell *culprit = roux_fault_place(self, &error);
    return roux_runner_fail_take(self->runner, self->node, culprit, error);
}

char *roux_cell_sql(RouxRunner *runner, const RouxNode *node, RouxError **err)
{
    if (node->cell->kind != ROUX_CELL_SQL) {
        roux_error_set(err, ROUX_ERROR_USAGE, "cell \"%s\" is a %s cell, so it has no SQL",
                       node->cell->name, roux_cell_language(node->cell));
        roux_cell_blame(node->cell, -1, err);
        return NULL;
    }
    g_autoptr(RouxCellStatement) self = compile(runner, node, true);
    RouxError *error = NULL;
    g_autoptr(RouxBound) bound =
        self ? roux_session_bind(runner->session, &self->query, NULL, ROUX_BIND_FOR_SHOW, &error)
             : NULL;
    if (!bound) {
        if (self)
            roux_cell_statement_fail_take(self, error);
        roux_runner_error(runner, node, err);
        return NULL;
    }
    for (size_t i = 0; i < self->compiled->tabled->len; i++) {
        const RouxNode *input = self->compiled->tabled->pdata[i];
        roux_monitor_notice(runner->session->monitor,
                            "cell \"%s\" runs first, on connection \"%s\", and this reads its "
                            "rows from a temporary table",
                            input->cell->name, input->connection->name);
    }
    return g_strdup(bound->text);
}
