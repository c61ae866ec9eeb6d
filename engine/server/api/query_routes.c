/* Running SQL, and finding what there is to query. The session holds a role to its rights. */
#include "base/reader.h"
#include "base/render.h"
#include "build/statement.h"
#include "server/api/catalog.h"
#include "server/api/rows.h"
#include "server/call.h"

enum { SAMPLE_ROWS = 100, LISTING_SECONDS = 10 };

/* Runs each statement, and gives the rows of the last. */
static RouxReader *run_sql(RouxCall *call, RouxError **err)
{
    RouxSession *session = &call->session;
    RouxQuery query = {.sql.text = roux_options_text(call->params, "sql", ""),
                       .connection = roux_options_text(call->params, "connection", NULL)};
    if (!call->role)
        session->access = ROUX_ACCESS_QUERY;
    g_autoptr(GPtrArray) statements = roux_session_scan(session, &query, err);
    for (size_t i = 0; statements && i < statements->len; i++) {
        g_autoptr(RouxReader) rows = roux_session_ask(session, &query, statements->pdata[i], err);
        if (i + 1 == statements->len)
            return g_steal_pointer(&rows);
        if (!rows || !roux_reader_drain(rows, NULL, NULL, err))
            return NULL;
    }
    if (statements)
        roux_error_set(err, ROUX_ERROR_USAGE, "the SQL holds no statement");
    return NULL;
}

static json_t *stats_to_json(RouxMonitor *monitor, int64_t n_rows, int64_t elapsed_us)
{
    json_t *stats =
        json_pack("{sf sI}", "seconds", (double)elapsed_us / 1e6, "rows", (json_int_t)n_rows);
    RouxScanReport scans = roux_monitor_take_scans(monitor);
    if (scans.n_queries)
        json_object_update_new(stats,
                               json_pack("{sf sI sI sI}", "coverage", scans.coverage,
                                         "rows_scanned", (json_int_t)scans.rows_scanned,
                                         "rows_matched", (json_int_t)scans.rows_matched,
                                         "blocks_skipped", (json_int_t)scans.blocks_skipped));
    return stats;
}

static bool query(RouxCall *call, RouxError **err)
{
    int64_t start_us = g_get_monotonic_time();
    size_t limit;
    if (!roux_call_limit(call, 0, &limit, err))
        return false;
    g_string_append_c(call->answer.body, '{');
    int64_t n_rows = roux_answer_append_rows_take(&call->answer, run_sql(call, err), limit, err);
    if (n_rows < 0)
        return false;
    g_autoptr(json_t) stats =
        stats_to_json(call->monitor, n_rows, g_get_monotonic_time() - start_us);
    roux_call_end_answer(call, stats);
    return true;
}

/* A file has no place to say that it is partial. */
static bool query_csv(RouxCall *call, RouxError **err)
{
    call->monitor->needs_whole_answers = true;
    return roux_answer_csv_take(&call->answer, run_sql(call, err), err);
}

/* In a session of its own, so that a server that does not answer holds up the rest only so long. */
static json_t *list_connection(RouxCall *call, const RouxConnection *connection, json_t *tables)
{
    RouxMonitor monitor = {0};
    roux_monitor_follow(&monitor, call->monitor);
    roux_monitor_start_timeout(&monitor, LISTING_SECONDS);
    RouxSession session = {.warehouse = call->session.warehouse,
                           .monitor = &monitor,
                           .access = ROUX_ACCESS_LOOK,
                           .now_us = call->now_us};
    g_autoptr(RouxError) error = NULL;
    g_autoptr(json_t) found = roux_catalog_list(&session, connection, &error);
    roux_session_clear(&session, !found);
    json_array_extend(tables, found);
    if (error && error->code == ROUX_ERROR_REFUSED) /* the role has no login there */
        return NULL;
    g_autoptr(json_t) failure = error ? roux_error_to_json(error) : NULL;
    return json_pack("{ss sb sO*}", "name", connection->name, "runs_sql",
                     roux_connection_has_sql(connection), "error",
                     json_object_get(failure, "message"));
}

static bool list_tables(RouxCall *call, G_GNUC_UNUSED RouxError **err)
{
    json_t *connections = json_array(), *tables = json_array();
    for (size_t i = 0; i < call->flow->connections->len; i++)
        json_array_append_new(connections,
                              list_connection(call, call->flow->connections->pdata[i], tables));
    return roux_answer_json_take(
        &call->answer, json_pack("{so so}", "connections", connections, "tables", tables));
}

static bool sample(RouxCall *call, RouxError **err)
{
    const char *table = roux_options_text(call->params, "table", "");
    const char *name = roux_options_text(call->params, "connection", NULL);
    const RouxDataset *dataset = roux_flow_dataset(call->flow, table, NULL);
    const RouxConnection *connection =
        dataset ? dataset->connection
                : roux_flow_connection(call->flow, name ? name : "default", err);
    RouxReader *rows =
        connection ? roux_catalog_sample(&call->session, connection, table, SAMPLE_ROWS + 1, err)
                   : NULL;
    GString *out = g_string_append_c(call->answer.body, '{');
    if (roux_answer_append_rows_take(&call->answer, rows, SAMPLE_ROWS, err) < 0)
        return false;
    g_autoptr(json_t) coverage = json_real(roux_monitor_take_scans(call->monitor).coverage);
    roux_render_json(g_string_append(out, ",\"coverage\":"), coverage);
    g_string_append_c(out, '}');
    return true;
}

static const RouxOptionSpec query_params[] = {
    {"sql", ROUX_OPTION_TEXT, true},
    {"connection", ROUX_OPTION_TEXT, false},
    {"limit", ROUX_OPTION_INTEGER, false},
    {0},
};
static const RouxOptionSpec csv_params[] = {
    {"sql", ROUX_OPTION_TEXT, true}, {"connection", ROUX_OPTION_TEXT, false}, {0}};
static const RouxOptionSpec sample_params[] = {
    {"table", ROUX_OPTION_TEXT, true}, {"connection", ROUX_OPTION_TEXT, false}, {0}};

const RouxRoute roux_query_routes[] = {
    {"POST", "query", ROUX_RIGHT_VIEW, "Run SQL, and get the rows of its last statement",
     query_params, "QueryResult", .work = query},
    {"POST", "query.csv", ROUX_RIGHT_VIEW, "Run SQL, and get all of those rows as CSV", csv_params,
     "text/csv", .work = query_csv},
    {"GET", "tables", ROUX_RIGHT_VIEW, "List the tables and columns that you may read", NULL,
     "Catalog", .work = list_tables},
    {"GET", "sample", ROUX_RIGHT_VIEW, "Get the first rows of one of those tables", sample_params,
     "TableSample", .work = sample},
    {0},
};
