/* Taking events: JSON lines, and OpenTelemetry's logs. */
#include "connection/connection.h"
#include "connectors/events/tables.h"
#include "server/call.h"
#include "server/request.h"

#define CONNECTION_HEADER "Roux-Connection"
#define TABLE_HEADER "Roux-Table"

/* In a worker */

static bool check_store(const RouxConnection *connection, RouxError **err)
{
    if (!roux_check_env_is_set(connection->declaration->options, err))
        return false;
    if (!roux_connection_holds_events(connection)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "connection \"%s\" is not an event store",
                       connection->name);
        return roux_error_hint(err, "An event store's URL is \"events:\" and a folder.");
    }
    if (connection->settings.read_only)
        return roux_error_set(err, ROUX_ERROR_REFUSED, "connection \"%s\" is read-only",
                              connection->name);
    g_autoptr(RouxConn) checked =
        roux_conn_open(connection->connector, &connection->settings, false, NULL, err);
    return checked != NULL;
}

/* NULL if no recipe makes the table. */
static const RouxDataset *find_output(const RouxFlow *flow, const RouxConnection *store,
                                      const char *table)
{
    for (size_t i = 0; i < flow->datasets->len; i++) {
        const RouxDataset *dataset = flow->datasets->pdata[i];
        if (dataset->producer && dataset->connection == store &&
            g_strcmp0(dataset->place.name, table) == 0)
            return dataset;
    }
    return NULL;
}

/* A recipe refuses a table that it did not make. */
static bool check_built(RouxCall *call, const RouxDataset *output, RouxError **err)
{
    g_autoptr(RouxError) error = NULL;
    g_autoptr(RouxEventTable) table =
        roux_events_open_table(&output->connection->settings, output->place.name, NULL, &error);
    if (table || error->code != ROUX_ERROR_NOT_FOUND)
        return table || roux_error_take(err, g_steal_pointer(&error));
    call->answer.status = MHD_HTTP_CONFLICT;
    roux_error_set(err, ROUX_ERROR_REFUSED, "a recipe makes \"%s\", and has not been built yet",
                   output->name);
    return roux_error_hint(err, "Run \"roux build %s\" first, and send the events again.",
                           output->name);
}

static bool give_permit(RouxCall *call, RouxError **err)
{
    const char *store = roux_options_text(call->params, "connection", NULL);
    const char *table = roux_options_text(call->params, "table", "logs");
    const RouxConnection *connection =
        store ? roux_flow_connection(call->flow, store, err)
              : roux_flow_event_store(call->flow, "the header " CONNECTION_HEADER, err);
    if (!connection) {
        call->answer.status = MHD_HTTP_NOT_FOUND;
        return false;
    }
    const RouxDataset *dataset = roux_flow_dataset(call->flow, table, NULL);
    bool is_dataset = dataset && dataset->connection == connection;
    if (!check_store(connection, err) || !roux_flow_check_name("table", table, err) ||
        (is_dataset && !roux_dataset_check_env(dataset, err)))
        return false;
    table = is_dataset ? dataset->place.name : table;
    const RouxDataset *output = find_output(call->flow, connection, table);
    if (output && !check_built(call, output, err))
        return false;
    const char *time_field = roux_options_text(call->params, "time", NULL);
    if (output && !time_field)
        time_field = roux_options_text(roux_recipe_options(output->producer), "time", NULL);
    const RouxConnSettings *settings = &connection->settings;
    return roux_answer_json_take(&call->answer,
                                 json_pack("{ss ss* sO* ss ss*}", "url", settings->url, "base_dir",
                                           settings->base_dir, "options", settings->options,
                                           "table", table, "time", time_field));
}

/* JSON lines */

static bool take_lines(RouxRequest *request, RouxError **err)
{
    g_auto(RouxLoad) load = {0};
    bool is_repeat = false;
    if (!roux_delivery_store(request, &load, &is_repeat, err))
        return false;
    if (load.counts.n_bad && !load.counts.n_good) {
        roux_error_set(err, ROUX_ERROR_DATA, "no line was good: %s",
                       json_string_value(json_array_get(load.reasons, 0)));
        return roux_error_hint(err,
                               "Name the time's field with ?time=FIELD. In JSON lines each line is "
                               "one whole object and ends in LF, with no array around them.");
    }
    return roux_answer_json_take(
        &request->answer, json_pack("{sI sI sO sO sb}", "added", (json_int_t)load.counts.n_stored,
                                    "rejected", (json_int_t)load.counts.n_bad, "reasons",
                                    load.reasons, "notices", load.notices, "repeated", is_repeat));
}

/* OTLP */

static bool read_header(RouxRequest *request, const char *header, const char *param,
                        RouxError **err)
{
    const char *value = roux_request_header(request, header);
    return !value || json_object_get(request->params, param) ||
           json_object_set_new(request->params, param, json_string(value)) == 0 ||
           roux_error_set(err, ROUX_ERROR_USAGE, "the header %s is not UTF-8", header);
}

static bool admit_logs(RouxRequest *request, RouxError **err)
{
    const char *type = roux_request_header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    if (type && (strcasestr(type, "protobuf") || strcasestr(type, "grpc"))) {
        roux_request_refuse(request, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, err,
                            "OTLP is taken as JSON, and not as protobuf");
        return roux_error_hint(err, "Give the collector's otlphttp exporter \"encoding: json\", or "
                                    "set OTEL_EXPORTER_OTLP_PROTOCOL=http/json.");
    }
    return read_header(request, CONNECTION_HEADER, "connection", err) &&
           read_header(request, TABLE_HEADER, "table", err) && roux_delivery_begin(request, err);
}

static bool take_logs(RouxRequest *request, RouxError **err)
{
    g_auto(RouxLoad) load = {.is_otlp = true};
    if (!roux_delivery_store(request, &load, &(bool){false}, err))
        return false;
    if (!load.counts.n_bad)
        return roux_answer_json_take(&request->answer, json_object());
    if (!load.counts.n_good)
        return roux_error_set(err, ROUX_ERROR_DATA, "no record was good: %s",
                              json_string_value(json_array_get(load.reasons, 0)));
    return roux_answer_json_take(&request->answer,
                                 json_pack("{s{so sO}}", "partialSuccess", "rejectedLogRecords",
                                           json_sprintf("%" G_GINT64_FORMAT, load.counts.n_bad),
                                           "errorMessage", json_array_get(load.reasons, 0)));
}

/* The protocol's Status, of which a collector shows the message. */
static void explain_to_collector(RouxAnswer *answer, const RouxError *error)
{
    roux_answer_error(answer, error);
    json_t *detail = roux_error_to_json(error);
    const char *hint = json_string_value(json_object_get(detail, "hint"));
    g_autofree char *message =
        g_strjoin(". ", roux_options_text(detail, "message", ""), hint, NULL);
    roux_answer_json_take(answer, json_pack("{ss so}", "message", message, "error", detail));
}

static const RouxOptionSpec table_params[] = {
    {"connection", ROUX_OPTION_TEXT, true},
    {"table", ROUX_OPTION_TEXT, true},
    {0},
};

static const RouxOptionSpec lines_params[] = {
    {"connection", ROUX_OPTION_TEXT, true},
    {"table", ROUX_OPTION_TEXT, true},
    {"time", ROUX_OPTION_TEXT, false},
    {0},
};

const RouxRoute roux_intake_routes[] = {
    {"POST", "events/{connection}/{table}", ROUX_RIGHT_INGEST,
     "Add JSON lines to an event table, once for each Idempotency-Key", lines_params, "Ingested",
     .work = give_permit, .takes = "application/x-ndjson", .admit = roux_delivery_begin,
     .handle = take_lines},
    {"POST", "otlp/{connection}/{table}/v1/logs", ROUX_RIGHT_INGEST,
     "Add OpenTelemetry's logs to an event table", table_params, "ExportedLogs",
     .work = give_permit, .takes = "application/json", .admit = admit_logs, .handle = take_logs,
     .explain = explain_to_collector},
    {"POST", "/v1/logs", ROUX_RIGHT_INGEST,
     "The same, to table \"logs\" of the only event store, or as the headers " CONNECTION_HEADER
     " and " TABLE_HEADER " say",
     NULL, "ExportedLogs", .work = give_permit, .takes = "application/json", .admit = admit_logs,
     .handle = take_logs, .explain = explain_to_collector},
    {0},
};
