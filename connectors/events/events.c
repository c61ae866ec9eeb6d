/* Opening a store. */
#include "connectors/events/conn.h"

#include "connection/connection.h"
#include "connectors/events/ledger.h"
#include "connectors/events/query.h"
#include "connectors/events/write.h"
#include "connectors/sqlite/sqlite.h"

#define URL_PREFIX "events:"

static const RouxGuarantees guarantees = {
    .whole_swap = true, .one_commit = true, .enforces_read_only = true};

static const RouxOptionSpec dataset_options[] = {
    {"retain", ROUX_OPTION_SCALAR, false},
    {"max_size", ROUX_OPTION_SCALAR, false},
    {"thin", ROUX_OPTION_TABLE, false},
    {"archive", ROUX_OPTION_TABLE, false},
    {0},
};

char *roux_events_dir(const RouxConnSettings *settings)
{
    const char *path = settings->url + strlen(URL_PREFIX);
    if (g_path_is_absolute(path))
        return g_strdup(path);
    return g_build_filename(settings->base_dir ? settings->base_dir : ".", path, NULL);
}

bool roux_events_check_writable(const RouxConnSettings *settings, RouxError **err)
{
    return !settings->read_only ||
           roux_error_set(err, ROUX_ERROR_REFUSED, "the connection is read-only");
}

static bool check_settings(const RouxConnSettings *settings, RouxError **err)
{
    const char *path = settings->url + strlen(URL_PREFIX);
    if (!*path || (g_str_has_prefix(path, "//") && path[2] != '/')) {
        roux_error_set(err, ROUX_ERROR_USAGE, "an event store's URL is \"events:\" and a folder");
        return roux_error_hint(err, "Write events:store, or events:/data/store.");
    }
    if (settings->schema) {
        roux_error_set(err, ROUX_ERROR_USAGE, "an event store has no schemas");
        return roux_error_hint(err, "Leave \"schema\" out, and use another folder instead.");
    }
    return true;
}

/* The folder is made by the first write, and until then the store is empty. */
static RouxConn *open_store(const RouxConnSettings *settings, G_GNUC_UNUSED bool create,
                            RouxMonitor *monitor, RouxError **err)
{
    if (!check_settings(settings, err))
        return NULL;
    RouxEventsConn *self = g_new(RouxEventsConn, 1);
    *self = (RouxEventsConn){
        .base = {.dialect = &roux_sqlite_dialect,
                 .server = "event store",
                 .guarantees = guarantees,
                 .monitor = monitor},
        .settings = settings,
        .sqlite_settings = {.url = "sqlite::memory:", .udfs = settings->udfs},
        .dir = roux_events_dir(settings),
        .writers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                         (GDestroyNotify)roux_event_writer_close),
        .tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                        (GDestroyNotify)roux_event_table_unref),
    };
    return &self->base;
}

static void close_store(RouxConn *conn)
{
    RouxEventsConn *self = (RouxEventsConn *)conn;
    roux_conn_close(self->sqlite);
    g_clear_pointer(&self->temporaries, g_hash_table_unref);
    g_hash_table_unref(self->tables);
    g_hash_table_unref(self->writers);
    g_free(self->dir);
    g_free(self);
}

static bool lacks_logins(G_GNUC_UNUSED const char *url)
{
    return true;
}

const RouxConnector roux_events_connector = {
    .struct_size = sizeof(RouxConnector),
    .name = "events",
    .url_prefixes = (const char *const[]){URL_PREFIX, NULL},
    .dialect = &roux_sqlite_dialect,
    .dataset_options = dataset_options,
    .open = open_store,
    .close = close_store,
    .read_ledger = roux_events_read_ledger,
    .lock = roux_events_lock,
    .stage = roux_events_stage,
    .publish = roux_events_publish,
    .unlock = roux_events_unlock,
    .drop = roux_events_drop,
    .list_tables = roux_events_list_tables,
    .version = roux_events_version,
    .holds_events = true,
    .runs_udfs = true,
    .query = roux_events_query,
    .load_temporary = roux_events_load_temporary,
    .query_temporary = roux_events_query_temporary,
    .lacks_logins = lacks_logins,
    .inspect = roux_events_inspect,
};
