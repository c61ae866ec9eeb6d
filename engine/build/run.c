/* What a running recipe may read. */
#include "build/run.h"

#include "base/reader.h"
#include "base/value.h"
#include "build/statement.h"
#include "flow/scan.h"

void roux_run_clear(RouxRun *run, bool failed)
{
    roux_run_reset(run);
    roux_session_clear(&run->session, failed);
}

void roux_run_reset(RouxRun *run)
{
    RouxSession *session = &run->session;
    g_clear_pointer(&run->increment, roux_increment_free);
    g_clear_pointer(&run->kept, json_decref);
    g_clear_pointer(&run->files, json_decref);
    for (size_t i = 0; session->stages && i < session->recipe->outputs->len; i++)
        roux_stage_clear(&session->stages[i]);
    g_clear_pointer(&session->stages, g_free);
    g_clear_pointer(&run->columns_met, g_hash_table_unref);
    g_clear_pointer(&run->rejects, roux_spool_free);
    g_clear_pointer(&run->previous_memo, g_free);
    g_clear_pointer(&run->memo, g_free);
}

const RouxRecipe *roux_run_recipe(const RouxRun *run)
{
    return run->session.recipe;
}

RouxMonitor *roux_run_monitor(const RouxRun *run)
{
    return run->session.monitor;
}

static const RouxFlow *flow_of(const RouxRun *run)
{
    return roux_session_flow(&run->session);
}

bool roux_run_check_dataset(RouxRun *run, const char *name, RouxError **err)
{
    const RouxDataset *dataset = roux_flow_dataset(flow_of(run), name, err);
    return dataset && roux_session_check_dataset(&run->session, dataset, err);
}

bool roux_run_is_file(const RouxRun *run, const char *name)
{
    const RouxDataset *dataset = roux_flow_dataset(flow_of(run), name, NULL);
    return dataset && !roux_connection_has_sql(dataset->connection);
}

const char *roux_run_connection_of(RouxRun *run, const char *name, RouxError **err)
{
    const RouxDataset *dataset = roux_flow_dataset(flow_of(run), name, err);
    if (!dataset)
        return NULL;
    if (!roux_connection_has_sql(dataset->connection))
        dataset = run->session.recipe->outputs->pdata[0];
    return roux_flow_sql_connection(flow_of(run), dataset->connection)->name;
}

const RouxDialect *roux_run_dialect(RouxRun *run, const char *name, RouxError **err)
{
    const RouxConnection *connection = roux_flow_connection(flow_of(run), name, err);
    if (!connection || run->is_dry)
        return connection ? roux_connection_dialect(connection) : NULL;
    /* Whether a missing database may be made depends on the statements that follow. */
    g_autoptr(RouxError) error = NULL;
    RouxConn *conn = roux_session_conn(&run->session, connection, ROUX_ACCESS_LOOK, &error);
    if (conn)
        return conn->dialect;
    if (error->code == ROUX_ERROR_NOT_FOUND)
        return roux_connection_dialect(connection);
    roux_error_take(err, g_steal_pointer(&error));
    return NULL;
}

RouxReader *roux_run_read(RouxRun *run, const char *name, RouxError **err)
{
    const RouxDataset *dataset = roux_flow_dataset(flow_of(run), name, err);
    RouxReader *rows =
        dataset ? roux_session_read(&run->session, dataset, (RouxReadRequest){0}, err) : NULL;
    return roux_reader_settle_take(rows, NULL, err);
}

RouxReader *roux_run_read_traced(RouxRun *run, const char *name, const RouxSchema *types,
                                 RouxError **err)
{
    const RouxDataset *file = roux_flow_dataset(flow_of(run), name, err);
    RouxReadRequest request = {.types = types, .traced = true};
    return file ? roux_session_read(&run->session, file, request, err) : NULL;
}

RouxSchema *roux_run_schema(RouxRun *run, const char *name, RouxError **err)
{
    /* Rows that were looked at only for their types are not data that the recipe fetched. */
    int64_t rows_fetched = run->session.rows_fetched;
    g_autoptr(RouxReader) rows = roux_run_read(run, name, err);
    run->session.rows_fetched = rows_fetched;
    return rows ? roux_schema_copy(rows->schema) : NULL;
}

RouxReader *roux_run_query(RouxRun *run, const RouxQuery *query, RouxError **err)
{
    RouxBound *bound = roux_session_bind(&run->session, query, NULL, ROUX_BIND_WATCHED, err);
    return roux_session_run_take(&run->session, bound, err);
}

bool roux_run_execute(RouxRun *run, const RouxQuery *query, RouxError **err)
{
    RouxSession *session = &run->session;
    g_autoptr(GPtrArray) statements = roux_session_scan(session, query, err);
    for (size_t i = 0; statements && i < statements->len; i++) {
        g_autoptr(RouxBound) bound =
            roux_session_bind(session, query, statements->pdata[i], ROUX_BIND_UNWATCHED, err);
        if (!bound)
            return false;
        roux_session_spoil(session, bound->connection);
        if (!roux_conn_execute(bound->conn, bound->text, err))
            return roux_bound_blame(bound, err);
    }
    return statements != NULL;
}

char *roux_run_resolve(RouxRun *run, const RouxQuery *query, RouxError **err)
{
    g_autoptr(RouxBound) bound =
        roux_session_bind(&run->session, query, NULL, ROUX_BIND_FOR_SHOW, err);
    return bound ? g_strdup(bound->text) : NULL;
}

const json_t *roux_run_variable(RouxRun *run, const char *name, RouxError **err)
{
    return roux_session_variable(&run->session, name, err);
}

const json_t *roux_run_variables(RouxRun *run)
{
    roux_fingerprint_note_variable(run->session.fingerprint, NULL, flow_of(run)->variables);
    return flow_of(run)->variables;
}

const RouxUdf *roux_run_udf(RouxRun *run, const char *name, RouxError **err)
{
    const RouxUdf *udf = roux_recipe_udf(run->session.recipe, name, err);
    return udf && roux_session_use_udf(&run->session, udf, err) ? udf : NULL;
}

RouxValue roux_run_today(RouxRun *run)
{
    return roux_session_today(&run->session);
}

RouxValue roux_run_now(RouxRun *run)
{
    roux_fingerprint_note_unwatched(run->session.fingerprint, "it reads the time");
    return roux_value_i64(ROUX_TIMESTAMPTZ, run->session.now_us);
}

const char *roux_run_flow_dir(const RouxRun *run)
{
    return flow_of(run)->dir;
}

void roux_run_note_module(RouxRun *run, const char *path, const char *text)
{
    roux_fingerprint_note_module(run->session.fingerprint, path, text);
}

void roux_run_keep_files(RouxRun *run, json_t *files)
{
    json_decref(run->files);
    run->files = json_incref(files);
}

const char *roux_run_memo(const RouxRun *run)
{
    return run->previous_memo;
}

void roux_run_set_memo(RouxRun *run, const char *memo)
{
    char *copy = g_strdup(memo);
    g_free(run->memo);
    run->memo = copy;
}
