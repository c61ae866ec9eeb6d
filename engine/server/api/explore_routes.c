/* What the explorer needs besides queries: the event tables, the clock, and outliers. */
#include "base/reader.h"
#include "build/guard.h"
#include "connectors/events/conn.h"
#include "connectors/leaves/spread.h"
#include "eventstore/kinds.h"
#include "eventstore/outliers/outliers.h"
#include "eventstore/sql/condition.h"
#include "server/api/catalog.h"
#include "server/api/rows.h"
#include "server/call.h"

enum { USUAL_OUTLIERS = 10 };

/* An event table, as far as the user may read it. */
typedef struct {
    RouxCall *call;
    const RouxConnection *store;
    const char *name; /* in the store */
    RouxEventTable *events;
} Source;

static void source_clear(Source *source)
{
    roux_event_table_unref(source->events);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

/* A NULL field stands for any. */
static bool may_read(const Source *source, const char *field)
{
    return roux_guard_allows(&source->call->session, source->store, source->name, field);
}

/* A refusal is the same whether or not the table exists. */
static bool check_source(const Source *source, const char *name, RouxError **err)
{
    if (!may_read(source, NULL))
        return roux_error_set(err, ROUX_ERROR_REFUSED,
                              "role \"%s\" may read no table called \"%s\"",
                              roux_guarded_role(&source->call->session)->name, name);
    return roux_connection_holds_events(source->store) ||
           roux_error_set(err, ROUX_ERROR_USAGE, "connection \"%s\" is no event store",
                          source->store->name);
}

/* `name` is a dataset's, or else a table's. */
static bool open_source(Source *source, const char *name, RouxError **err)
{
    RouxSession *session = &source->call->session;
    const RouxDataset *dataset = roux_flow_dataset(source->call->flow, name, NULL);
    source->name = dataset && dataset->connection == source->store ? dataset->place.name : name;
    if (!check_source(source, name, err))
        return false;
    RouxConn *conn = roux_session_conn(session, source->store, ROUX_ACCESS_LOOK, err);
    source->events = conn ? roux_events_table((RouxEventsConn *)conn, source->name, err) : NULL;
    if (!source->events)
        roux_guard_conceal(session, "table", name, err);
    return source->events != NULL;
}

/* Listing */

static json_t *describe_fields(const Source *source)
{
    json_t *fields = json_array();
    for (size_t i = 0; i < source->events->n_fields; i++) {
        const RouxEventField *field = &source->events->fields[i];
        if (may_read(source, field->name))
            json_array_append_new(fields, json_pack("{ss so}", "name", field->name, "types",
                                                    roux_datum_kinds_to_json(field->kinds)));
    }
    return fields;
}

static bool is_sampled(const RouxEventTable *events)
{
    for (size_t i = 0; i < events->n_fields; i++)
        if (g_str_equal(events->fields[i].name, ROUX_RATE_FIELD))
            return true;
    return false;
}

static double coverage_of(const RouxEventTable *events)
{
    return events->remote ? roux_spread_table_coverage(events) : 1;
}

static bool list_store(RouxCall *call, const RouxConnection *store, json_t *tables, RouxError **err)
{
    g_autoptr(json_t) catalog = roux_catalog_list(&call->session, store, err);
    for (size_t i = 0; i < json_array_size(catalog); i++) {
        const json_t *listed = json_array_get(catalog, i);
        const char *name = roux_options_text(listed, "name", "");
        g_auto(Source) source = {call, store, NULL, NULL};
        if (open_source(&source, name, NULL) && may_read(&source, ROUX_TIME_FIELD))
            json_array_append_new(
                tables, json_pack("{ss ss sO sb sf so}", "name", name, "connection", store->name,
                                  "sql", json_object_get(listed, "sql"), "is_sampled",
                                  is_sampled(source.events), "coverage", coverage_of(source.events),
                                  "fields", describe_fields(&source)));
    }
    return catalog != NULL;
}

static bool list_event_tables(RouxCall *call, G_GNUC_UNUSED RouxError **err)
{
    json_t *stores = json_array(), *tables = json_array();
    for (size_t i = 0; i < call->flow->connections->len; i++) {
        const RouxConnection *store = call->flow->connections->pdata[i];
        if (!roux_connection_holds_events(store))
            continue;
        size_t n_before = json_array_size(tables);
        g_autoptr(RouxError) error = NULL;
        list_store(call, store, tables, &error);
        g_autoptr(json_t) failure = error ? roux_error_to_json(error) : NULL;
        if (!call->role || json_array_size(tables) > n_before)
            json_array_append_new(stores,
                                  json_pack("{ss sO*}", "name", store->name, "error", failure));
    }
    return roux_answer_json_take(&call->answer,
                                 json_pack("{so so}", "stores", stores, "tables", tables));
}

static bool tell_time(RouxCall *call, G_GNUC_UNUSED RouxError **err)
{
    return roux_answer_json_take(&call->answer,
                                 json_pack("{sI}", "now_ms", (json_int_t)(call->now_us / 1000)));
}

/* Outliers */

static bool check_fields(const Source *source, const RouxExpr *expr, RouxError **err)
{
    if (expr->op == ROUX_OP_FIELD && !may_read(source, expr->name))
        return roux_error_set(err, ROUX_ERROR_REFUSED, "role \"%s\" may not read field \"%s\"",
                              roux_guarded_role(&source->call->session)->name, expr->name);
    for (size_t i = 0; i < expr->n_args; i++)
        if (!check_fields(source, expr->args[i], err))
            return false;
    return true;
}

/* A condition can hold no subquery, so its fields are all that it reads. */
static RouxEventCondition *parse_checked(const Source *source, const char *text,
                                         const RouxEventTable *spelling, RouxError **err)
{
    RouxCall *call = source->call;
    RouxMonitor unheard = {0}; /* since notices and hints suggest the names of fields */
    g_autoptr(RouxEventCondition) condition =
        roux_event_condition_parse(text, spelling, source->store->settings.udfs, call->now_us,
                                   call->role ? &unheard : call->monitor, err);
    if (!condition && call->role)
        roux_error_replace_hint(err, NULL);
    return condition && check_fields(source, roux_event_condition_expr(condition), err)
               ? g_steal_pointer(&condition)
               : NULL;
}

/* A role's is first read without the table, so that no error tells which fields there are. */
static RouxEventCondition *parse(const Source *source, const char *param, RouxError **err)
{
    const char *text = roux_options_text(source->call->params, param, "true");
    g_autoptr(RouxEventCondition) blind =
        source->call->role ? parse_checked(source, text, NULL, err) : NULL;
    RouxEventCondition *condition =
        blind || !source->call->role ? parse_checked(source, text, source->events, err) : NULL;
    if (!condition)
        roux_error_wrap(err, "\"%s\"", param);
    return condition;
}

static bool rank(const Source *source, RouxContrast contrast, size_t limit, RouxError **err)
{
    RouxCall *call = source->call;
    int64_t start_us = g_get_monotonic_time();
    g_autofree bool *hidden = g_new(bool, source->events->n_fields);
    for (size_t i = 0; i < source->events->n_fields; i++)
        hidden[i] = !may_read(source, source->events->fields[i].name);
    contrast.hidden_fields = hidden;
    g_autoptr(RouxBuilder) rows = roux_outliers_find(&contrast, err);
    if (!rows)
        return false;
    g_string_append_c(call->answer.body, '{');
    int64_t n_rows =
        roux_answer_append_rows_take(&call->answer, roux_reader_of_batch(&rows->batch), limit, err);
    g_autoptr(json_t) stats =
        json_pack("{sf sI sf sI sf sf}", "seconds",
                  (double)(g_get_monotonic_time() - start_us) / 1e6, "rows", (json_int_t)n_rows,
                  "coverage", contrast.coverage, "rows_scanned", (json_int_t)contrast.rows_scanned,
                  "chosen", contrast.n_chosen, "others", contrast.n_others);
    roux_call_end_answer(call, stats);
    return n_rows >= 0;
}

static const RouxConnection *find_store(const RouxCall *call, const char *table, RouxError **err)
{
    const char *name = roux_options_text(call->params, "connection", NULL);
    const RouxDataset *dataset = roux_flow_dataset(call->flow, table, NULL);
    if (name)
        return roux_flow_connection(call->flow, name, err);
    return dataset && roux_connection_holds_events(dataset->connection)
               ? dataset->connection
               : roux_flow_event_store(call->flow, "\"connection\"", err);
}

static bool find_outliers(RouxCall *call, RouxError **err)
{
    const char *table = roux_options_text(call->params, "table", "");
    size_t limit;
    if (!roux_call_limit(call, USUAL_OUTLIERS, &limit, err))
        return false;
    g_auto(Source) source = {call, find_store(call, table, err), NULL, NULL};
    if (!source.store || !open_source(&source, table, err))
        return false;
    g_autoptr(RouxEventCondition) where = parse(&source, "where", err);
    g_autoptr(RouxEventCondition) within = where ? parse(&source, "within", err) : NULL;
    return within && rank(&source,
                          (RouxContrast){source.events, roux_event_condition_expr(where),
                                         roux_event_condition_expr(within), call->monitor,
                                         .wants_conditions = true},
                          limit, err);
}

static const RouxOptionSpec outlier_params[] = {
    {"table", ROUX_OPTION_TEXT, true},     {"connection", ROUX_OPTION_TEXT, false},
    {"where", ROUX_OPTION_TEXT, true},     {"within", ROUX_OPTION_TEXT, false},
    {"limit", ROUX_OPTION_INTEGER, false}, {0},
};

const RouxRoute roux_explore_routes[] = {
    {"GET", "explore/tables", ROUX_RIGHT_VIEW, "List the event tables and fields that you may read",
     NULL, "EventTables", .work = list_event_tables},
    {"GET", "explore/clock", ROUX_RIGHT_VIEW, "Get the time that now() gives", NULL, "Clock",
     .work = tell_time, .needs_no_flow = true},
    {"POST", "explore/outliers", ROUX_RIGHT_VIEW,
     "Rank the values that set some events apart, as \"roux events outliers\" does", outlier_params,
     "Outliers", .work = find_outliers},
    {0},
};
