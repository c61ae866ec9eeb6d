#include "build/warehouse.h"

#include <pthread.h>

#include "build/lender.h"

typedef struct {
    RouxConnSettings settings;
    RouxPool *pool;
    pthread_mutex_t mutex; /* also guards the entries of its datasets */
    bool ledger_was_read;
    RouxError *ledger_failure; /* kept, so that a dead server is waited for only once */
} ConnectionState;

typedef struct {
    RouxEntry entry;
    pthread_mutex_t version_mutex;
    char *version;
} DatasetState;

struct RouxWarehouse {
    const RouxFlow *flow;
    const RouxRole *role;
    ConnectionState *connections;
    DatasetState *datasets;
};

static bool needs_login(const RouxWarehouse *warehouse, const RouxConnection *connection)
{
    return warehouse->role && roux_connection_has_logins(connection);
}

static void set_up_connection(RouxWarehouse *warehouse, const RouxConnection *connection)
{
    ConnectionState *state = &warehouse->connections[connection->index];
    const RouxConnector *connector = connection->connector;
    state->settings = connection->settings;
    state->settings.is_for_role = warehouse->role != NULL;
    state->settings.read_only |= state->settings.is_for_role;
    if (needs_login(warehouse, connection)) {
        const char *url = state->settings.url = roux_role_login(warehouse->role, connection, NULL);
        connector = url ? roux_registry_connector(warehouse->flow->registry, url) : NULL;
    }
    state->pool = roux_pool_new(connector, &state->settings);
    pthread_mutex_init(&state->mutex, NULL);
}

RouxWarehouse *roux_warehouse_new(const RouxFlow *flow)
{
    return roux_warehouse_new_for_role(flow, NULL);
}

RouxWarehouse *roux_warehouse_new_for_role(const RouxFlow *flow, const RouxRole *role)
{
    RouxWarehouse *warehouse = g_new(RouxWarehouse, 1);
    *warehouse = (RouxWarehouse){flow, role, g_new0(ConnectionState, flow->connections->len),
                                 g_new0(DatasetState, flow->datasets->len)};
    for (size_t i = 0; i < flow->connections->len; i++)
        set_up_connection(warehouse, flow->connections->pdata[i]);
    for (size_t i = 0; i < flow->datasets->len; i++)
        pthread_mutex_init(&warehouse->datasets[i].version_mutex, NULL);
    return warehouse;
}

void roux_warehouse_free(RouxWarehouse *warehouse)
{
    if (!warehouse)
        return;
    for (size_t i = 0; i < warehouse->flow->connections->len; i++) {
        ConnectionState *state = &warehouse->connections[i];
        roux_pool_free(state->pool);
        pthread_mutex_destroy(&state->mutex);
        roux_error_free(state->ledger_failure);
    }
    for (size_t i = 0; i < warehouse->flow->datasets->len; i++) {
        DatasetState *state = &warehouse->datasets[i];
        roux_entry_clear(&state->entry);
        pthread_mutex_destroy(&state->version_mutex);
        g_free(state->version);
    }
    g_free(warehouse->connections);
    g_free(warehouse->datasets);
    g_free(warehouse);
}

const RouxFlow *roux_warehouse_flow(const RouxWarehouse *warehouse)
{
    return warehouse->flow;
}

const RouxRole *roux_warehouse_role(const RouxWarehouse *warehouse)
{
    return warehouse->role;
}

RouxConn *roux_warehouse_borrow(RouxWarehouse *warehouse, const RouxConnection *connection,
                                RouxAccess access, RouxMonitor *monitor, RouxError **err)
{
    RouxConn *conn = NULL;
    bool is_known = roux_check_env_is_set(connection->declaration->options, err);
    bool as_role = is_known && needs_login(warehouse, connection);
    if (is_known && (!as_role || roux_role_login(warehouse->role, connection, err)))
        conn =
            roux_pool_borrow(warehouse->connections[connection->index].pool, access, monitor, err);
    if (conn)
        roux_lender_serve(warehouse, conn);
    if (!conn && roux_monitor_check(monitor, NULL)) {
        if (as_role)
            roux_declaration_blame(warehouse->role->declaration, "logins", err);
        roux_declaration_blame(connection->declaration, "url", err);
        roux_error_wrap(err, "connection \"%s\"", connection->name);
    }
    return conn;
}

void roux_warehouse_return(RouxWarehouse *warehouse, const RouxConnection *connection,
                           RouxConn *conn, bool reusable)
{
    roux_pool_return(warehouse->connections[connection->index].pool, conn, reusable);
}

static bool read_entries(RouxWarehouse *warehouse, const RouxConnection *connection, RouxConn *conn,
                         RouxError **err)
{
    const GPtrArray *datasets = warehouse->flow->datasets;
    g_autofree RouxPlace *places = g_new(RouxPlace, datasets->len);
    g_autofree size_t *indexes = g_new(size_t, datasets->len);
    size_t n = 0;
    for (size_t i = 0; i < datasets->len; i++) {
        const RouxDataset *dataset = datasets->pdata[i];
        if (dataset->producer && dataset->connection == connection) {
            places[n] = dataset->place;
            indexes[n++] = i;
        }
    }
    g_autofree RouxEntry *entries = g_new(RouxEntry, n);
    bool read = roux_entries_read(conn, places, n, entries, err);
    for (size_t i = 0; read && i < n; i++)
        warehouse->datasets[indexes[i]].entry = entries[i];
    return read;
}

/* A database that is not there yet has an empty ledger. */
static RouxError *read_ledger(RouxWarehouse *warehouse, const RouxConnection *connection,
                              RouxMonitor *monitor)
{
    RouxError *error = NULL;
    RouxConn *conn =
        roux_warehouse_borrow(warehouse, connection, ROUX_ACCESS_LOOK, monitor, &error);
    if (conn)
        roux_warehouse_return(warehouse, connection, conn,
                              read_entries(warehouse, connection, conn, &error));
    else if (error->code == ROUX_ERROR_NOT_FOUND)
        g_clear_pointer(&error, roux_error_free);
    return error;
}

bool roux_warehouse_entry(RouxWarehouse *warehouse, const RouxDataset *output, RouxMonitor *monitor,
                          RouxEntry *entry, RouxError **err)
{
    ConnectionState *state = &warehouse->connections[output->connection->index];
    pthread_mutex_lock(&state->mutex);
    if (!state->ledger_was_read)
        state->ledger_failure = read_ledger(warehouse, output->connection, monitor);
    state->ledger_was_read = true;
    *entry = roux_entry_copy(&warehouse->datasets[output->index].entry);
    RouxError *failure = roux_error_copy(state->ledger_failure);
    pthread_mutex_unlock(&state->mutex);
    return failure ? roux_error_take(err, failure)
                   : roux_entry_check_format(entry, output->name, err);
}

void roux_warehouse_reconnect(RouxWarehouse *warehouse)
{
    for (size_t i = 0; i < warehouse->flow->connections->len; i++) {
        ConnectionState *state = &warehouse->connections[i];
        roux_pool_close_idle(state->pool);
        pthread_mutex_lock(&state->mutex);
        state->ledger_was_read &= !state->ledger_failure;
        g_clear_pointer(&state->ledger_failure, roux_error_free);
        pthread_mutex_unlock(&state->mutex);
    }
}

void roux_warehouse_update(RouxWarehouse *warehouse, const RouxDataset *output,
                           const RouxEntry *entry)
{
    ConnectionState *state = &warehouse->connections[output->connection->index];
    RouxEntry *kept = &warehouse->datasets[output->index].entry;
    pthread_mutex_lock(&state->mutex);
    roux_entry_clear(kept);
    *kept = roux_entry_copy(entry);
    pthread_mutex_unlock(&state->mutex);
}

const char *roux_warehouse_version(RouxWarehouse *warehouse, const RouxDataset *source,
                                   RouxMeasure measure, void *data, RouxError **err)
{
    DatasetState *state = &warehouse->datasets[source->index];
    pthread_mutex_lock(&state->version_mutex);
    if (!state->version)
        state->version = measure(data, source, err);
    const char *version = state->version;
    pthread_mutex_unlock(&state->version_mutex);
    return version;
}
