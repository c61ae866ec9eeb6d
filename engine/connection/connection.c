#include "connection/connection.h"

#include "base/reader.h"
#include "base/spool.h"
#include "base/table_json.h"
#include "base/type.h"
#include "connection/ledger.h"
#include "connection/query_reader.h"
#include "connection/traced_reader.h"
#include "sql/quote.h"

static const char *missing_entry(const RouxConnector *c)
{
    bool writes = c->read_ledger || c->lock || c->stage || c->publish || c->unlock;
    const struct {
        const char *name;
        bool is_needed, is_there;
    } entries[] = {
        {"url_prefixes", true, c->url_prefixes && c->url_prefixes[0]},
        {"open", true, c->open},
        {"close", true, c->close},
        {"read", !c->dialect, c->read},
        {"version", !c->dialect || c->holds_events, c->version},
        {"query", c->dialect, c->query},
        {"read_ledger", writes, c->read_ledger},
        {"lock", writes, c->lock},
        {"stage", writes, c->stage},
        {"publish", writes, c->publish},
        {"unlock", writes, c->unlock},
        {"load_temporary", writes && c->dialect, c->load_temporary},
        {"drop", writes && c->dialect, c->drop},
        {"has_ledger", writes && c->dialect, c->has_ledger || c->list_tables},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        if (entries[i].is_needed && !entries[i].is_there)
            return entries[i].name;
    return NULL;
}

bool roux_connector_check(const RouxConnector *connector, RouxError **err)
{
    const char *missing = missing_entry(connector);
    return !missing || roux_error_set(err, ROUX_ERROR_USAGE, "connector \"%s\" lacks \"%s\"",
                                      connector->name, missing);
}

static bool refuse_write(const RouxConn *conn, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_REFUSED, "connector \"%s\" can only be read",
                   conn->connector->name);
    return roux_error_hint(err, "Do this on another connection; recipe.sync copies rows there.");
}

bool roux_connector_has_logins(const RouxConnector *connector, const char *url)
{
    return connector->dialect && !(connector->lacks_logins && connector->lacks_logins(url));
}

/* The connector, once the connection is free for a call on it. */
static const RouxConnector *ready(RouxConn *conn)
{
    roux_query_reader_park(conn);
    return conn->connector;
}

RouxConn *roux_conn_open(const RouxConnector *connector, const RouxConnSettings *settings,
                         bool create, RouxMonitor *monitor, RouxError **err)
{
    RouxConn *conn = connector->open(settings, create, monitor, err);
    if (conn) {
        conn->connector = connector;
        conn->monitor = monitor;
    }
    return conn;
}

void roux_conn_close(RouxConn *conn)
{
    if (conn)
        ready(conn)->close(conn);
}

RouxReader *roux_conn_query(RouxConn *conn, const char *sql, RouxError **err)
{
    if (!roux_monitor_check(conn->monitor, err))
        return NULL;
    return roux_query_reader_take(conn, ready(conn)->query(conn, sql, err));
}

RouxReader *roux_conn_scan(RouxConn *conn, const RouxReadRequest *request, RouxError **err)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    roux_sql_append(sql, conn->dialect, "SELECT * FROM %T", request->place.schema,
                    request->place.name);
    if (request->rows_wanted)
        g_string_append_printf(sql, " %s",
                               roux_sql_limit(conn->dialect, request->rows_wanted).text);
    return roux_conn_query(conn, sql->str, err);
}

RouxReader *roux_conn_read(RouxConn *conn, const RouxReadRequest *request, RouxError **err)
{
    if (conn->connector->types_and_traces)
        return conn->connector->read(conn, request, err);
    RouxReader *rows = conn->dialect ? roux_conn_scan(conn, request, err)
                                     : conn->connector->read(conn, request, err);
    rows = roux_reader_settle_take(rows, request->types, err);
    return request->traced ? roux_traced_reader_take(rows, request->place.name) : rows;
}

bool roux_conn_execute(RouxConn *conn, const char *sql, RouxError **err)
{
    g_autoptr(RouxReader) reader = roux_conn_query(conn, sql, err);
    return reader && roux_reader_drain(reader, NULL, NULL, err);
}

json_t *roux_conn_fetch(RouxConn *conn, const char *sql, RouxError **err)
{
    g_autoptr(RouxBuilder) rows =
        roux_reader_head_take(roux_conn_query(conn, sql, err), SIZE_MAX, err);
    if (!rows)
        return NULL;
    g_autoptr(json_t) table = json_object();
    roux_table_to_json(table, &rows->batch, rows->batch.n_rows);
    return json_incref(json_object_get(table, "rows"));
}

bool roux_conn_inspect(RouxConn *conn, const char *sql, unsigned extras, RouxInspection *found,
                       RouxError **err)
{
    return !conn->connector->inspect || ready(conn)->inspect(conn, sql, extras, found, err);
}

char *roux_conn_version(RouxConn *conn, const RouxPlace *place, RouxError **err)
{
    return ready(conn)->version(conn, place, err);
}

json_t *roux_conn_parts(RouxConn *conn, const RouxPlace *place, RouxError **err)
{
    return conn->connector->parts ? ready(conn)->parts(conn, place, err) : json_object();
}

/* Borrowed rows, under names that the database can hold. */
typedef struct {
    RouxReader reader;
    RouxReader *source;
    RouxSchema *schema;
    RouxBatch batch;
    int64_t n_rows;
} FittedReader;

static RouxRead fitted_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    FittedReader *self = (FittedReader *)reader;
    RouxRead read = roux_reader_next(self->source, batch, err);
    if (read == ROUX_READ_BATCH) {
        self->batch = (RouxBatch){self->schema, (*batch)->n_rows, (*batch)->columns};
        *batch = &self->batch;
        self->n_rows += (int64_t)self->batch.n_rows;
    }
    return read;
}

static void fitted_close(RouxReader *reader)
{
    roux_schema_free(((FittedReader *)reader)->schema);
    g_free(reader);
}

static RouxReader *fit_names(RouxConn *conn, RouxReader *rows, RouxError **err)
{
    g_assert(!rows->unsettled);
    if (conn->dialect && !roux_schema_check_distinct(rows->schema, err))
        return NULL;
    RouxSchema *schema = roux_schema_copy(rows->schema);
    for (size_t i = 0; conn->dialect && i < schema->n_fields; i++) {
        RouxField *field = &schema->fields[i];
        g_autofree char *given = field->name;
        field->name = roux_sql_fit_name(conn->dialect, given);
        if (!g_str_equal(field->name, given))
            roux_monitor_notice(conn->monitor, "column \"%s\" is named \"%s\": %s allows %zu bytes",
                                given, field->name, conn->dialect->name,
                                conn->dialect->max_name_bytes);
    }
    FittedReader *self = g_new(FittedReader, 1);
    *self = (FittedReader){{schema, false, fitted_next, fitted_close}, rows, schema, {0}, 0};
    return &self->reader;
}

bool roux_conn_load_temporary(RouxConn *conn, const char *name, RouxReader *rows, RouxError **err)
{
    if (!conn->connector->load_temporary)
        return refuse_write(conn, err);
    g_autoptr(RouxReader) fitted = fit_names(conn, rows, err);
    return fitted && ready(conn)->load_temporary(conn, name, fitted, err);
}

bool roux_conn_fill_temporary(RouxConn *conn, const char *name, const RouxStageRequest *request,
                              RouxStage *filled, RouxError **err)
{
    if (request->query && conn->connector->query_temporary)
        return ready(conn)->query_temporary(conn, name, request, filled, err);
    if (!conn->connector->load_temporary)
        return refuse_write(conn, err);
    g_autoptr(RouxReader) result =
        request->query ? roux_spool_all_take(
                             roux_reader_settle_take(roux_conn_query(conn, request->query, err),
                                                     request->types, err),
                             err)
                       : NULL;
    RouxReader *rows = request->query ? result : request->rows;
    g_autoptr(RouxReader) fitted = rows ? fit_names(conn, rows, err) : NULL;
    if (!fitted || !ready(conn)->load_temporary(conn, name, fitted, err))
        return false;
    *filled = (RouxStage){roux_schema_copy(fitted->schema), ((FittedReader *)fitted)->n_rows,
                          g_strdup(name)};
    return true;
}

static bool add_names(void *names, const RouxBatch *batch, G_GNUC_UNUSED RouxError **err)
{
    for (size_t row = 0; row < batch->n_rows; row++) {
        RouxValue value = roux_column_value(batch->columns, row);
        g_autofree char *name = g_strndup(value.text.bytes, value.text.length);
        g_strv_builder_add(names, name);
    }
    return true;
}

char **roux_conn_list_ledger(RouxConn *conn, const char *schema, RouxError **err)
{
    bool found = false;
    if (conn->connector->list_tables)
        return ready(conn)->list_tables(conn);
    if (conn->connector->has_ledger && !ready(conn)->has_ledger(conn, schema, &found, err))
        return NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autofree char *sql = roux_sql_format(
        conn->dialect, "SELECT DISTINCT \"name\" FROM %T ORDER BY 1", schema, ROUX_LEDGER_TABLE);
    g_autoptr(RouxReader) rows = found ? roux_conn_query(conn, sql, err) : NULL;
    return !found || (rows && roux_reader_drain(rows, add_names, names, err))
               ? g_strv_builder_end(names)
               : NULL;
}

bool roux_conn_read_ledger(RouxConn *conn, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                           RouxError **err)
{
    return !conn->connector->read_ledger || ready(conn)->read_ledger(conn, places, n, rows, err);
}

bool roux_conn_lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err)
{
    return conn->connector->lock ? ready(conn)->lock(conn, places, n, err)
                                 : refuse_write(conn, err);
}

bool roux_conn_stage(RouxConn *conn, const RouxStageRequest *request, RouxStage *stage,
                     RouxError **err)
{
    RouxStageRequest fitted_request = *request;
    g_autoptr(RouxReader) fitted = request->rows ? fit_names(conn, request->rows, err) : NULL;
    if (request->rows && !fitted)
        return false;
    fitted_request.rows = fitted;
    return roux_monitor_check(conn->monitor, err) &&
           ready(conn)->stage(conn, &fitted_request, stage, err);
}

bool roux_conn_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows, size_t n,
                       RouxError **err)
{
    return ready(conn)->publish(conn, places, rows, n, err);
}

bool roux_conn_amend(RouxConn *conn, const RouxPlace *place, RouxError **err)
{
    return ready(conn)->amend(conn, place, err);
}

bool roux_conn_drop(RouxConn *conn, const RouxPlace *place, bool is_view, RouxError **err)
{
    return ready(conn)->drop(conn, place, is_view, err);
}

void roux_conn_unlock(RouxConn *conn)
{
    ready(conn)->unlock(conn);
}

void roux_stage_clear(RouxStage *stage)
{
    roux_schema_free(stage->schema);
    g_free(stage->name);
    *stage = (RouxStage){0};
}

void roux_ledger_row_clear(RouxLedgerRow *row)
{
    g_free(row->build_id);
    g_free(row->record);
    g_strfreev(row->columns);
    *row = (RouxLedgerRow){0};
}

void roux_inspection_clear(RouxInspection *inspection)
{
    g_free(inspection->meaning);
    json_decref(inspection->reads);
    g_free(inspection->personal);
    *inspection = (RouxInspection){0};
}
