#include "connectors/trino/connect.h"

#include "base/suggest.h"
#include "connectors/trino/lock.h"
#include "connectors/trino/statement.h"
#include "connectors/trino/temporary.h"

enum { FIRST_VERSION_THAT_REPLACES = 431 };

static void adapt(RouxTrino *trino, const char *connector, const char *version)
{
    trino->base.version = trino->version = g_strdup(version);
    trino->is_iceberg = g_str_equal(connector, "iceberg");
    trino->is_hive = g_str_equal(connector, "hive");
    trino->base.guarantees.whole_swap =
        trino->is_iceberg && g_ascii_strtoll(version, NULL, 10) >= FIRST_VERSION_THAT_REPLACES;
    if (trino->is_hive) /* or it would round to milliseconds */
        g_hash_table_insert(trino->state.properties,
                            g_strconcat(trino->url.catalog, ".timestamp_precision", NULL),
                            g_strdup("MICROSECONDS"));
}

static bool find_catalog(RouxTrino *trino, bool create, RouxError **err)
{
    enum { NAME, CONNECTOR, VERSION };
    g_autoptr(json_t) catalogs = roux_trino_fetch(
        trino, "SELECT catalog_name, connector_name, version() FROM system.metadata.catalogs", err);
    if (!catalogs)
        return false;
    size_t n = json_array_size(catalogs);
    g_autofree const char **names = g_new(const char *, n);
    for (size_t i = 0; i < n; i++) {
        const json_t *row = json_array_get(catalogs, i);
        names[i] = roux_trino_cell(row, NAME);
        if (g_str_equal(names[i], trino->url.catalog)) {
            adapt(trino, roux_trino_cell(row, CONNECTOR), roux_trino_cell(row, VERSION));
            return true;
        }
    }
    roux_error_set(err, create ? ROUX_ERROR_CONNECTION : ROUX_ERROR_NOT_FOUND,
                   "Trino at %s has no catalog \"%s\"", trino->url.origin, trino->url.catalog);
    roux_error_transient(err, false);
    return roux_error_suggest(err, trino->url.catalog, names, n);
}

RouxConn *roux_trino_open(const RouxConnSettings *settings, bool create, RouxMonitor *monitor,
                          RouxError **err)
{
    RouxTrino *trino = g_new(RouxTrino, 1);
    *trino = (RouxTrino){
        .base = {&roux_trino_dialect, .server = roux_trino_dialect.name, .monitor = monitor},
        .read_only = settings->read_only,
        .swept_schemas = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .temporaries =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, roux_trino_temporary_free),
        .ledger_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .outputs = g_ptr_array_new_with_free_func(roux_trino_output_free),
    };
    if (roux_trino_url_parse(settings, &trino->url, err)) {
        trino->base.default_schema = trino->url.schema;
        trino->http = roux_trino_http_new(&trino->url);
        trino->state = roux_trino_state_make(&trino->url);
        if (find_catalog(trino, create, err))
            return &trino->base;
    }
    roux_trino_close(&trino->base);
    return NULL;
}

void roux_trino_close(RouxConn *conn)
{
    RouxTrino *trino = (RouxTrino *)conn;
    roux_trino_roll_back(trino);
    roux_trino_unlock(conn);
    g_hash_table_unref(trino->temporaries);
    roux_machine_lock_release(trino->owner_lock);

    g_ptr_array_unref(trino->outputs);
    g_hash_table_unref(trino->ledger_files);
    g_hash_table_unref(trino->swept_schemas);
    g_free(trino->owner);
    g_free(trino->version);
    roux_trino_state_clear(&trino->state);
    roux_trino_http_free(trino->http);
    roux_trino_url_clear(&trino->url);
    g_free(trino);
}
