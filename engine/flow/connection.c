/* Declared connections. */
#include "connection/connection.h"
#include "base/options.h"
#include "connection/fleet.h"
#include "flow/internal.h"

static const RouxOptionSpec connection_options[] = {
    {"url", ROUX_OPTION_TEXT, true},
    {"schema", ROUX_OPTION_TEXT, false},
    {"read_only", ROUX_OPTION_BOOLEAN, false},
    {"leaves", ROUX_OPTION_TEXTS, false},
    {"token", ROUX_OPTION_TEXT, false},
    {"deadline", ROUX_OPTION_SCALAR, false},
    {0},
};

const RouxConnector *roux_registry_connector(const RouxRegistry *registry, const char *url)
{
    for (const RouxConnector *const *connector = registry->connectors; *connector; connector++)
        for (const char *const *prefix = (*connector)->url_prefixes; *prefix; prefix++)
            if (g_str_has_prefix(url, *prefix))
                return *connector;
    return NULL;
}

/* The URL itself stays out of the message, since it may hold a password. */
static bool fail_on_url(const RouxRegistry *registry, RouxError **err)
{
    g_autoptr(GString) prefixes = g_string_new(NULL);
    for (const RouxConnector *const *connector = registry->connectors; *connector; connector++)
        if (!g_str_equal((*connector)->url_prefixes[0], ROUX_FILE_SYSTEM_URL))
            g_string_append_printf(prefixes, "%s\"%s\"", prefixes->len ? ", " : "",
                                   (*connector)->url_prefixes[0]);
    roux_error_set(err, ROUX_ERROR_USAGE, "its URL is of no known kind");
    return roux_error_hint(err, "Start it with one of %s.", prefixes->str);
}

static RouxConnection *add(RouxFlow *flow, const RouxDeclaration *declaration)
{
    const json_t *options = declaration->options;
    const char *url = roux_options_text(options, "url", "");
    RouxConnection *connection = g_new(RouxConnection, 1);
    *connection = (RouxConnection){
        .declaration = declaration,
        .name = declaration->name,
        .index = flow->connections->len,
        .connector = roux_registry_connector(flow->registry, url),
        .settings = {url, roux_options_text(options, "schema", NULL), flow->dir, flow->state_dir,
                     roux_options_boolean(options, "read_only", false), roux_flow_udfs(flow),
                     .options = options},
    };
    const RouxConnector *connector = connection->connector;
    if (connector)
        connection->dialect =
            connector->guess_dialect ? connector->guess_dialect(url) : connector->dialect;
    g_ptr_array_add(flow->connections, connection);
    return connection;
}

bool roux_flow_add_connection(RouxFlow *flow, const RouxDeclaration *declaration,
                              const char **culprit, RouxError **err)
{
    if (!roux_options_check(declaration->options, connection_options, NULL, culprit, err))
        return false;
    if (roux_check_env_is_set(declaration->options, NULL) &&
        !roux_fleet_check(declaration->options, culprit, err))
        return false;
    *culprit = "url";
    return add(flow, declaration)->connector ||
           !roux_check_env_is_set(declaration->options, NULL) || fail_on_url(flow->registry, err);
}

static RouxConnection *add_standard(RouxFlow *flow, const char *name, const char *url)
{
    RouxDeclaration *declaration = roux_flow_declare(flow, "connection", name);
    declaration->options = json_pack("{so}", "url", json_string_nocheck(url));
    return add(flow, declaration);
}

bool roux_flow_add_standard_connections(RouxFlow *flow, RouxError **err)
{
    flow->file_system = add_standard(flow, "(files)", ROUX_FILE_SYSTEM_URL);
    const char *url = g_getenv("WAREHOUSE_URL");
    if (roux_flow_connection(flow, "default", NULL) ||
        add_standard(flow, "default", url && *url ? url : "sqlite:warehouse.db")->connector)
        return true;
    fail_on_url(flow->registry, err);
    return roux_error_wrap(err, "connection \"default\", from WAREHOUSE_URL");
}

bool roux_connection_has_sql(const RouxConnection *connection)
{
    return !connection->connector || connection->connector->dialect;
}

bool roux_connection_holds_events(const RouxConnection *connection)
{
    return connection->connector && connection->connector->holds_events;
}

const RouxConnection *roux_flow_event_store(const RouxFlow *flow, const char *option,
                                            RouxError **err)
{
    const RouxConnection *store = NULL;
    for (size_t i = 0; i < flow->connections->len; i++) {
        const RouxConnection *connection = flow->connections->pdata[i];
        if (!roux_connection_holds_events(connection))
            continue;
        if (store) {
            roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" and \"%s\" are both event stores",
                           store->name, connection->name);
            roux_error_hint(err, "Name one with %s.", option);
            return NULL;
        }
        store = connection;
    }
    if (!store) {
        roux_error_set(err, ROUX_ERROR_USAGE, "the flow has no event store");
        roux_error_hint(err, "Declare one: connection \"events\" { url = \"events:store\" }");
    }
    return store;
}

bool roux_connection_has_logins(const RouxConnection *connection)
{
    return !connection->connector ||
           roux_connector_has_logins(connection->connector, connection->settings.url);
}

#define SECRET_OPTIONS                                                                             \
    "(?<=[?&])\\w*(password|token)=[^&]*"                                                          \
    "|\\w*(pwd|pass|token|secret)\\w* *= *(\\{([^}]|\\}\\})*\\}|[^;]*)"

static char *without(const char *pattern, const char *url)
{
    g_autoptr(GRegex) unwanted = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(unwanted, url, -1, 0, "", 0, NULL);
}

char *roux_connection_address(const RouxConnection *connection)
{
    return without("(?<=://).*@|" SECRET_OPTIONS, connection->settings.url);
}

char *roux_url_without_password(const char *url)
{
    return without("://[^:@/]*\\K:.*(?=@)|" SECRET_OPTIONS, url);
}
