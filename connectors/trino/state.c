#include "connectors/trino/state.h"

#include <string.h>

static GHashTable *settings_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

RouxTrinoState roux_trino_state_make(const RouxTrinoUrl *url)
{
    return (RouxTrinoState){
        .catalog = g_strdup(url->catalog),
        .schema = g_strdup(url->schema),
        .properties = settings_new(),
        .roles = settings_new(),
        .prepared = settings_new(),
    };
}

void roux_trino_state_clear(RouxTrinoState *state)
{
    g_free(state->catalog);
    g_free(state->schema);
    g_free(state->path);
    g_free(state->transaction);
    g_clear_pointer(&state->properties, g_hash_table_unref);
    g_clear_pointer(&state->roles, g_hash_table_unref);
    g_clear_pointer(&state->prepared, g_hash_table_unref);
}

static void update_value(char **value, const RouxTrinoHttp *http, const char *header)
{
    const char *given = roux_trino_http_header(http, header, 0);
    if (given) {
        g_free(*value);
        *value = g_strdup(given);
    }
}

static void add_settings(GHashTable *settings, const RouxTrinoHttp *http, const char *header)
{
    const char *pair;
    for (size_t i = 0; (pair = roux_trino_http_header(http, header, i)); i++) {
        const char *equals = strchr(pair, '=');
        if (equals)
            g_hash_table_insert(settings, g_strndup(pair, (size_t)(equals - pair)),
                                g_strdup(equals + 1));
    }
}

static void remove_settings(GHashTable *settings, const RouxTrinoHttp *http, const char *header)
{
    const char *name;
    for (size_t i = 0; (name = roux_trino_http_header(http, header, i)); i++)
        g_hash_table_remove(settings, name);
}

void roux_trino_state_update(RouxTrinoState *state, const RouxTrinoHttp *http)
{
    update_value(&state->catalog, http, "X-Trino-Set-Catalog");
    update_value(&state->schema, http, "X-Trino-Set-Schema");
    update_value(&state->path, http, "X-Trino-Set-Path");
    update_value(&state->transaction, http, "X-Trino-Started-Transaction-Id");
    if (roux_trino_http_header(http, "X-Trino-Clear-Transaction-Id", 0))
        g_clear_pointer(&state->transaction, g_free);
    add_settings(state->properties, http, "X-Trino-Set-Session");
    remove_settings(state->properties, http, "X-Trino-Clear-Session");
    add_settings(state->roles, http, "X-Trino-Set-Role");
    add_settings(state->prepared, http, "X-Trino-Added-Prepare");
    remove_settings(state->prepared, http, "X-Trino-Deallocated-Prepare");
}

static void list_value(GPtrArray *headers, const char *header, const char *value)
{
    if (value)
        g_ptr_array_add(headers, g_strdup_printf("%s: %s", header, value));
}

static void list_settings(GPtrArray *headers, const char *header, GHashTable *settings)
{
    GHashTableIter each;
    void *name, *value;
    for (g_hash_table_iter_init(&each, settings); g_hash_table_iter_next(&each, &name, &value);)
        g_ptr_array_add(headers, g_strdup_printf("%s: %s=%s", header, (char *)name, (char *)value));
}

GPtrArray *roux_trino_state_headers(const RouxTrinoState *state, bool joins_transaction)
{
    GPtrArray *headers = g_ptr_array_new_with_free_func(g_free);
    list_value(headers, "X-Trino-Source", "roux");
    list_value(headers, "X-Trino-Time-Zone", "UTC");
    /* Without the first, times are cut to milliseconds. */
    list_value(headers, "X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME,PATH");
    list_value(headers, "X-Trino-Catalog", state->catalog);
    list_value(headers, "X-Trino-Schema", state->schema);
    list_value(headers, "X-Trino-Path", state->path);
    list_value(headers, "X-Trino-Transaction-Id",
               joins_transaction && state->transaction ? state->transaction : "NONE");
    list_settings(headers, "X-Trino-Session", state->properties);
    list_settings(headers, "X-Trino-Role", state->roles);
    list_settings(headers, "X-Trino-Prepared-Statement", state->prepared);
    return headers;
}
