#include "build/prune.h"

/* Whether it may be one of the flow's datasets, on any connection: two may be one database. */
static bool is_in_flow(const RouxFlow *flow, const RouxConnection *connection, const RouxConn *conn,
                       const RouxPlace *place)
{
    for (size_t i = 0; i < flow->datasets->len; i++) {
        const RouxDataset *dataset = flow->datasets->pdata[i];
        const RouxConnSettings *settings = &dataset->connection->settings;
        const char *schema = dataset->place.schema ? dataset->place.schema : settings->schema;
        bool is_here =
            dataset->connection == connection
                ? g_strcmp0(roux_conn_schema_of(conn, &dataset->place), place->schema) == 0
                : dataset->connection->connector == connection->connector &&
                      (!schema || g_strcmp0(schema, place->schema) == 0) &&
                      (dataset->producer == NULL ||
                       g_str_equal(settings->url, connection->settings.url));
        if (is_here && g_ascii_strcasecmp(dataset->place.name, place->name) == 0)
            return true;
    }
    return false;
}

static json_t *describe_orphan(const RouxConnection *connection, const RouxPlace *place,
                               const RouxEntry *entry)
{
    json_t *rows = json_object_get(entry->record, "rows");
    return json_pack("{ss ss? ss ss sO? sO? sO?}", "connection", connection->name, "schema",
                     place->schema, "table", place->name, "kind",
                     rows || !entry->record ? "table" : "view", "recipe",
                     json_object_get(entry->record, "recipe"), "rows", rows, "built_at",
                     json_object_get(entry->record, "built_at"));
}

static bool list_schema(RouxSession *session, const RouxConnection *connection, RouxConn *conn,
                        const char *schema, json_t *orphans, RouxError **err)
{
    g_auto(GStrv) names = roux_conn_list_ledger(conn, schema, err);
    for (char **name = names; name && *name; name++) {
        RouxPlace place = {schema, *name, NULL};
        g_auto(RouxEntry) entry = {0};
        if (is_in_flow(roux_session_flow(session), connection, conn, &place))
            continue;
        if (!roux_entries_read(conn, &place, 1, &entry, err))
            return false;
        if (!entry.exists || !entry.format || entry.format > ROUX_LEDGER_FORMAT)
            continue;
        json_t *orphan = describe_orphan(connection, &place, &entry);
        bool is_view = g_str_equal(roux_options_text(orphan, "kind", ""), "view");
        json_array_insert_new(orphans, is_view ? 0 : json_array_size(orphans), orphan);
    }
    return names != NULL;
}

static bool list_connection(RouxSession *session, const RouxConnection *connection, json_t *orphans,
                            RouxError **err)
{
    g_autoptr(RouxError) error = NULL;
    RouxConn *conn = roux_session_conn(session, connection, ROUX_ACCESS_LOOK, &error);
    if (!conn)
        return error->code == ROUX_ERROR_NOT_FOUND || roux_error_take(err, g_steal_pointer(&error));
    const GPtrArray *datasets = roux_session_flow(session)->datasets;
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i <= datasets->len; i++) {
        const RouxDataset *dataset = i ? datasets->pdata[i - 1] : NULL;
        const char *schema =
            dataset ? roux_conn_schema_of(conn, &dataset->place) : conn->default_schema;
        bool is_written = !dataset || (dataset->producer && dataset->connection == connection);
        if (is_written && g_hash_table_add(done, (char *)(schema ? schema : "")) &&
            !list_schema(session, connection, conn, schema, orphans, err))
            return roux_error_wrap(err, "connection \"%s\"", connection->name);
    }
    return true;
}

json_t *roux_prune_list(RouxSession *session, RouxError **err)
{
    const GPtrArray *connections = roux_session_flow(session)->connections;
    g_autoptr(json_t) orphans = json_array();
    for (size_t i = 0; i < connections->len; i++) {
        const RouxConnection *connection = connections->pdata[i];
        if (roux_connection_has_sql(connection) && !connection->settings.read_only &&
            !list_connection(session, connection, orphans, err))
            return NULL;
    }
    return g_steal_pointer(&orphans);
}

bool roux_prune_drop(RouxSession *base, const json_t *orphan, RouxError **err)
{
    RouxSession session = roux_session_beside(base, ROUX_ACCESS_WRITE);
    const RouxConnection *connection = roux_flow_connection(
        roux_session_flow(base), roux_options_text(orphan, "connection", NULL), err);
    RouxPlace place = {roux_options_text(orphan, "schema", NULL),
                       roux_options_text(orphan, "table", NULL), NULL};
    RouxConn *conn = roux_session_conn(&session, connection, ROUX_ACCESS_WRITE, err);
    bool dropped = conn && roux_conn_lock(conn, &place, 1, err);
    if (dropped) {
        g_auto(RouxEntry) entry = {0};
        bool is_view = g_str_equal(roux_options_text(orphan, "kind", ""), "view");
        dropped = roux_entries_read(conn, &place, 1, &entry, err) &&
                  (!entry.exists || entry.format ||
                   roux_error_set(err, ROUX_ERROR_REFUSED, "it is no longer Roux's")) &&
                  (!entry.exists || roux_conn_drop(conn, &place, is_view, err));
        roux_conn_unlock(conn);
    }
    roux_session_clear(&session, !dropped);
    return dropped || roux_error_wrap(err, "cannot drop \"%s\"", place.name);
}
