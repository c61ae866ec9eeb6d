#include "flow/role.h"

#include "base/hash.h"
#include "base/options.h"
#include "base/suggest.h"
#include "connection/connection.h"
#include "flow/internal.h"

/* One item of `read`: a dataset, or a plain table of one connection. */
typedef struct {
    const RouxDataset *dataset; /* may be NULL */
    const RouxConnection *connection;
    const char *table;
    const json_t *columns; /* NULL: all */
} Grant;

static const RouxOptionSpec role_options[] = {
    {"read", ROUX_OPTION_LIST, false},
    {"logins", ROUX_OPTION_TABLE, false},
    {"can", ROUX_OPTION_TEXTS, false},
    {"description", ROUX_OPTION_TEXT, false},
    {0},
};

/* Declaring. */

static bool is_same_name(const char *a, const char *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

static bool locate(const RouxFlow *flow, const char *name, Grant *grant, RouxError **err)
{
    g_autofree char *folded = g_ascii_strdown(name, -1);
    if ((grant->dataset = roux_flow_dataset(flow, folded, NULL))) {
        grant->connection = grant->dataset->connection;
        grant->table = grant->dataset->place.name;
        return true;
    }
    const char *dot = strchr(name, '.');
    g_autofree char *connection = dot ? g_strndup(name, (size_t)(dot - name)) : g_strdup("default");
    grant->table = dot ? dot + 1 : name;
    if (!(grant->connection = roux_flow_connection(flow, connection, err)))
        return roux_error_wrap(err, "\"%s\" is taken for CONNECTION.TABLE", name);
    if (!g_regex_match_simple("^(_roux_|sqlite_|\\*?$)", grant->table, G_REGEX_CASELESS, 0))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is not a table that a role can read", name);
    return roux_error_hint(err, "Name each dataset, table or view of your own.");
}

static bool add_grant(const RouxFlow *flow, RouxRole *role, const char *name, const json_t *columns,
                      RouxError **err)
{
    Grant grant = {.columns = columns};
    if (!locate(flow, name, &grant, err))
        return false;
    for (size_t i = 0; columns && i < role->grants->len; i++) {
        const Grant *other = &g_array_index(role->grants, Grant, i);
        if (!other->columns && other->dataset == grant.dataset &&
            other->connection == grant.connection && is_same_name(other->table, grant.table)) {
            roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is listed both whole and by column",
                           name);
            return roux_error_hint(err, "Remove one of the two.");
        }
    }
    g_array_append_val(role->grants, grant);
    return true;
}

static bool add_item(const RouxFlow *flow, RouxRole *role, json_t *item, RouxError **err)
{
    if (json_is_string(item))
        return add_grant(flow, role, json_string_value(item), NULL, err);
    const char *name = json_object_iter_key(json_object_iter(item)), *culprit;
    const RouxOptionSpec specs[] = {{name, ROUX_OPTION_TEXTS, true}, {0}};
    if (name && roux_options_check(item, specs, NULL, &culprit, NULL) &&
        roux_options_item(item, name, 0))
        return add_grant(flow, role, name, json_object_get(item, name), err);
    if (name)
        roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" needs a list of columns", name);
    else
        roux_error_set(err, ROUX_ERROR_USAGE, "an item of \"read\" is not a name");
    return roux_error_hint(err, "Write read = { \"daily\", orders = { \"id\", \"amount\" } }.");
}

/* No message quotes the URL. */
static bool check_login(const RouxFlow *flow, const char *name, const json_t *login,
                        RouxError **err)
{
    const RouxConnection *connection = roux_flow_connection(flow, name, err);
    if (!connection)
        return false;
    const char *url = json_string_value(login);
    if (url &&
        (!*url || !roux_check_env_is_set(login, NULL) || !roux_connection_has_logins(connection)))
        return true;
    const RouxConnector *connector = url ? roux_registry_connector(flow->registry, url) : NULL;
    if (connector && roux_connector_has_logins(connector, url))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "its login for \"%s\" is not the URL of a server", name);
    return roux_error_hint(err, "Write it like the connection's own, with the role's user.");
}

static bool check_logins(const RouxFlow *flow, json_t *logins, RouxError **err)
{
    if (json_array_size(logins)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "each login needs the name of its connection");
        return roux_error_hint(err, "Write logins = { default = env \"ANALYST_URL\" }.");
    }
    for (void *at = json_object_iter(logins); at; at = json_object_iter_next(logins, at))
        if (!check_login(flow, json_object_iter_key(at), json_object_iter_value(at), err))
            return false;
    return true;
}

static bool check_rights(const json_t *options, RouxError **err)
{
    static const char *const rights[] = {"build", "edit", "ingest", NULL};
    const char *right;
    for (size_t i = 0; (right = roux_options_item(options, "can", i)); i++) {
        if (!g_strv_contains(rights, right)) {
            roux_error_set(err, ROUX_ERROR_USAGE, "\"can\" cannot hold \"%s\"", right);
            return roux_error_suggest(err, right, rights, G_N_ELEMENTS(rights) - 1);
        }
    }
    return true;
}

bool roux_flow_add_role(RouxFlow *flow, const RouxDeclaration *declaration, const char **culprit,
                        RouxError **err)
{
    RouxRole *role = g_new(RouxRole, 1);
    *role = (RouxRole){declaration, declaration->name, g_array_new(false, false, sizeof(Grant))};
    g_ptr_array_add(flow->roles, role);
    if (!roux_options_check(declaration->options, role_options, NULL, culprit, err))
        return false;
    *culprit = "read";
    const json_t *read = json_object_get(declaration->options, "read");
    for (size_t i = 0; i < json_array_size(read); i++)
        if (!add_item(flow, role, json_array_get(read, i), err))
            return false;
    *culprit = "can";
    if (!check_rights(declaration->options, err))
        return false;
    *culprit = "logins";
    return check_logins(flow, json_object_get(declaration->options, "logins"), err);
}

void roux_role_free(RouxRole *role)
{
    g_array_unref(role->grants);
    g_free(role);
}

/* Asking. */

const RouxRole *roux_flow_role(const RouxFlow *flow, const char *name, RouxError **err)
{
    g_autofree const char **names = g_new(const char *, flow->roles->len);
    for (size_t i = 0; i < flow->roles->len; i++) {
        const RouxRole *role = flow->roles->pdata[i];
        if (g_str_equal(role->name, name))
            return role;
        names[i] = role->name;
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no role \"%s\"", name);
    roux_error_suggest(err, name, names, flow->roles->len);
    roux_error_hint(err, "Declare it in flow.lua first: role \"%s\" { read = { ... } }", name);
    return NULL;
}

static bool lists(const json_t *names, const char *name)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (is_same_name(json_string_value(json_array_get(names, i)), name))
            return true;
    return false;
}

bool roux_role_can(const RouxRole *role, const char *right)
{
    return lists(json_object_get(role->declaration->options, "can"), right);
}

char *roux_role_digest(const RouxRole *role)
{
    g_autoptr(json_t) options = json_deep_copy(role->declaration->options);
    json_t *logins = json_object_get(options, "logins");
    for (void *at = json_object_iter(logins); at; at = json_object_iter_next(logins, at)) {
        g_autofree char *url =
            roux_url_without_password(json_string_value(json_object_iter_value(at)));
        json_object_iter_set_new(logins, at, json_string_nocheck(url));
    }
    json_object_del(options, "description");
    json_object_del(options, "can");
    return roux_hash_json(options);
}

const char *roux_role_login(const RouxRole *role, const RouxConnection *connection, RouxError **err)
{
    const json_t *logins = json_object_get(role->declaration->options, "logins");
    const char *url = roux_options_text(logins, connection->name, "");
    if (!*url) {
        roux_error_set(err, ROUX_ERROR_REFUSED, "role \"%s\" has no login for it", role->name);
        roux_error_hint(err,
                        "A server decides what a role may read. Give the role "
                        "logins = { %s = URL }, with a user of its own.",
                        connection->name);
        return NULL;
    }
    return roux_check_env_is_set(json_object_get(logins, connection->name), err) ? url : NULL;
}

/* `target` is what is read. A table goes by its place, whatever name led to it. */
static bool covers(const Grant *grant, const Grant *target)
{
    if (target->dataset)
        return grant->dataset == target->dataset;
    if (grant->connection != target->connection || !is_same_name(grant->table, target->table))
        return false;
    const RouxPlace *place = grant->dataset ? &grant->dataset->place : NULL;
    return !place || ((!place->schema || is_same_name(place->schema, "main")) &&
                      roux_check_env_is_set(place->options, NULL));
}

/* Without a column, whether it allows any part or, if `whole`, every part. */
static bool allows(const RouxRole *role, const Grant *target, const char *column, bool whole)
{
    for (size_t i = 0; i < role->grants->len; i++) {
        const Grant *grant = &g_array_index(role->grants, Grant, i);
        if (covers(grant, target) &&
            (!grant->columns || (column ? lists(grant->columns, column) : !whole)))
            return true;
    }
    return false;
}

/* A plain name may be of a table that is yet to be made, so a slip shows only now. */
static void hint_at_slip(const RouxRole *role, const char *name, RouxError **err)
{
    for (size_t i = 0; i < role->grants->len; i++) {
        const Grant *grant = &g_array_index(role->grants, Grant, i);
        if (!grant->dataset && roux_nearest_name(grant->table, &name, 1))
            roux_error_hint(err, "Its \"read\" has \"%s\". If this was meant, write \"%s\".",
                            grant->table, name);
    }
}

static bool check_columns(const RouxRole *role, const Grant *target, const char *name,
                          RouxError **err)
{
    if (!allows(role, target, NULL, false)) {
        roux_error_set(err, ROUX_ERROR_REFUSED, "it may not read \"%s\"", name);
        hint_at_slip(role, name, err);
        return roux_error_hint(err, "Leave it out of the query, or add it to the role's \"read\".");
    }
    if (!json_is_array(target->columns) && !allows(role, target, NULL, true)) {
        roux_error_set(err, ROUX_ERROR_REFUSED, "it may read only some columns of \"%s\"", name);
        return roux_error_hint(err, "Select columns by name, or put all of it in the role's "
                                    "\"read\".");
    }
    for (size_t i = 0; i < json_array_size(target->columns); i++) {
        const char *column = json_string_value(json_array_get(target->columns, i));
        if (column && allows(role, target, column, false))
            continue;
        roux_error_set(err, ROUX_ERROR_REFUSED, "it may not read column \"%s\" of \"%s\"",
                       column ? column : "", name);
        return roux_error_hint(err, "Leave it out of the query, or add it to the role's \"read\".");
    }
    return true;
}

static bool check(const RouxRole *role, const Grant *target, const char *name, RouxError **err)
{
    return (roux_check_env_is_set(json_object_get(role->declaration->options, "read"), err) &&
            check_columns(role, target, name, err)) ||
           roux_declaration_blame(role->declaration, "read", err);
}

bool roux_role_check_dataset(const RouxRole *role, const RouxDataset *dataset,
                             const json_t *columns, RouxError **err)
{
    return check(role, &(Grant){.dataset = dataset, .columns = columns}, dataset->name, err);
}

/* What would stand for the table in `read`. */
static char *name_in_list(const RouxFlow *flow, const Grant *target)
{
    for (size_t i = 0; i < flow->datasets->len; i++) {
        const RouxDataset *dataset = flow->datasets->pdata[i];
        if (covers(&(Grant){dataset, dataset->connection, dataset->place.name, NULL}, target))
            return g_strdup(dataset->name);
    }
    bool is_clear = g_str_equal(target->connection->name, "default") &&
                    !strchr(target->table, '.') && !roux_flow_dataset(flow, target->table, NULL);
    return is_clear ? g_strdup(target->table)
                    : g_strconcat(target->connection->name, ".", target->table, NULL);
}

bool roux_role_check_table(const RouxRole *role, const RouxFlow *flow,
                           const RouxConnection *connection, const char *table,
                           const json_t *columns, RouxError **err)
{
    Grant target = {NULL, connection, table, columns};
    g_autofree char *name = name_in_list(flow, &target);
    return check(role, &target, name, err);
}
