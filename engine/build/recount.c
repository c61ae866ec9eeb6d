/* Measuring stages again, after a recipe's own statements may have changed them. */
#include "base/reader.h"
#include "build/run.h"
#include "sql/quote.h"

static bool count_rows(RouxConn *conn, const RouxPlace *place, int64_t *n_rows, RouxError **err)
{
    g_autofree char *sql =
        roux_sql_format(conn->dialect, "SELECT count(*) FROM %T", place->schema, place->name);
    g_autoptr(RouxBuilder) count = roux_reader_head_take(roux_conn_query(conn, sql, err), 1, err);
    if (count)
        *n_rows = roux_column_value(count->batch.columns, 0).i64;
    return count != NULL;
}

static bool same_names(const RouxSchema *schema, char **columns)
{
    for (size_t i = 0; i < schema->n_fields; i++)
        if (g_strcmp0(schema->fields[i].name, columns[i]) != 0)
            return false;
    return !columns[schema->n_fields];
}

static bool recount(RouxRun *run, const RouxDataset *output, RouxStage *stage, RouxError **err)
{
    RouxConn *conn = roux_session_conn(&run->session, output->connection, ROUX_ACCESS_WRITE, err);
    if (!conn)
        return false;
    RouxPlace place = {.schema = roux_conn_schema_of(conn, &output->place), .name = stage->name};
    RouxLedgerRow row = {0};
    bool read = roux_conn_read_ledger(conn, &place, 1, &row, err);
    bool exists = row.exists, altered = row.columns && !same_names(stage->schema, row.columns);
    roux_ledger_row_clear(&row);
    if (!read || !exists) /* publishing reports a stage that is gone */
        return read;
    if (altered) {
        RouxSchema *schema = roux_run_schema(run, output->name, err);
        if (!schema)
            return false;
        roux_schema_free(stage->schema);
        stage->schema = schema;
    }
    return stage->n_rows < 0 || count_rows(conn, &place, &stage->n_rows, err);
}

bool roux_run_recount(RouxRun *run, RouxError **err)
{
    const GPtrArray *outputs = run->session.recipe->outputs;
    for (size_t i = 0; run->session.stages_in_doubt && i < outputs->len; i++) {
        const RouxDataset *output = outputs->pdata[i];
        RouxStage *stage = &run->session.stages[i];
        if (run->increment && output == run->increment->output)
            continue; /* its batch is counted when it is applied */
        if (stage->name && roux_connection_has_sql(output->connection) &&
            !recount(run, output, stage, err))
            return roux_error_wrap(err, "output \"%s\"", output->name);
    }
    return true;
}
