/* Judging a role's statements. */
#include "build/guard.h"

#include <string.h>

#include "flow/scan.h"

const RouxRole *roux_guarded_role(const RouxSession *session)
{
    return session->is_vetted ? NULL : roux_warehouse_role(session->warehouse);
}

bool roux_guard_allows(const RouxSession *session, const RouxConnection *connection,
                       const char *table, const char *column)
{
    const RouxRole *role = roux_guarded_role(session);
    if (!role || roux_connection_has_logins(connection))
        return true;
    g_autoptr(json_t) columns = json_array();
    if (column)
        json_array_append_new(columns, json_string_nocheck(column));
    return roux_role_check_table(role, roux_session_flow(session), connection, table, columns,
                                 NULL);
}

static bool check_is_query(const RouxRole *role, const RouxStatement *statement, RouxError **err)
{
    if (statement->is_query)
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED, "role \"%s\" may run only queries", role->name);
    return roux_error_hint(err, "Start with SELECT or WITH, and change nothing.");
}

static bool check_name(const RouxSession *session, const RouxBound *bound,
                       const RouxTableRef *table, RouxError **err)
{
    if (roux_session_is_scratch(session, table->name))
        return true;
    const RouxDataset *dataset = roux_flow_dataset_at(bound->flow, table);
    if (dataset ? roux_guard_check_dataset(session, dataset, NULL)
                : roux_guard_allows(session, bound->connection, table->name, NULL))
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED, "role \"%s\" may read no table called \"%s\"",
                   roux_guarded_role(session)->name, table->name);
    return roux_error_hint(err, "Check its spelling and its connection, or ask the flow's owner.");
}

bool roux_guard_check_names(const RouxSession *session, const RouxBound *bound,
                            const RouxStatement *statement, RouxError **err)
{
    const RouxRole *role = roux_guarded_role(session);
    if (!role)
        return true;
    if (!check_is_query(role, statement, err))
        return roux_error_sql(err, bound->user_sql, (long)statement->span.start);
    for (size_t i = 0; i < statement->tables->len; i++) {
        const RouxTableRef *table = &g_array_index(statement->tables, RouxTableRef, i);
        if (!check_name(session, bound, table, err))
            return roux_error_sql(err, bound->user_sql, (long)table->span.start);
    }
    return true;
}

/* These hold only rows that have passed the guard. */
static bool is_temporary(const RouxSession *session, const RouxBound *bound, const char *table)
{
    for (size_t i = 0; *table == '_' && i < bound->flow->datasets->len; i++) {
        const RouxDataset *file = bound->flow->datasets->pdata[i];
        if (!roux_session_loaded_schema(session, bound->connection, file))
            continue;
        g_autofree char *name = roux_file_table(bound->conn->dialect, file);
        if (g_str_equal(name, table))
            return true;
    }
    return roux_session_is_scratch(session, table);
}

/* It names no column, since under `*` the role has not named one either. */
static bool check_reads(const RouxSession *session, const RouxBound *bound, json_t *reads,
                        RouxError **err)
{
    const RouxRole *role = roux_guarded_role(session);
    if (!reads)
        return roux_error_set(err, ROUX_ERROR_REFUSED,
                              "connection \"%s\" cannot tell what a role's query reads",
                              bound->connection->name);
    const char *table;
    const json_t *columns;
    json_object_foreach (reads, table, columns) {
        if (is_temporary(session, bound, table) ||
            roux_role_check_table(role, bound->flow, bound->connection, table, columns, NULL))
            continue;
        roux_error_set(err, ROUX_ERROR_REFUSED, "role \"%s\" may read only some columns of \"%s\"",
                       role->name, table);
        return roux_error_hint(err, "Use just those, each by its name.");
    }
    return true;
}

/* It is scanned again because only an open connection knows its dialect for sure. */
bool roux_guard_check_bound(const RouxSession *session, const RouxBound *bound, RouxError **err)
{
    const RouxRole *role = roux_guarded_role(session);
    if (!role || !bound->conn)
        return true;
    g_autoptr(GPtrArray) statements = roux_sql_scan_one(bound->conn->dialect, bound->text, err);
    if (!statements || !check_is_query(role, statements->pdata[0], err))
        return roux_bound_blame(bound, err);
    if (roux_connection_has_logins(bound->connection))
        return true;
    g_auto(RouxInspection) found = {0};
    return roux_conn_inspect(bound->conn, bound->text, 0, &found, err)
               ? check_reads(session, bound, found.reads, err)
               : roux_bound_blame(bound, err);
}

static bool quotes(const char *text, const char *secret)
{
    return secret && *secret && strstr(text, secret);
}

static bool quotes_secret(const RouxFlow *flow, const char *text)
{
    const char *name;
    const json_t *item;
    json_object_foreach (flow->environment, name, item)
        if (quotes(text, json_string_value(item)))
            return true;
    for (size_t i = 0; i < flow->connections->len; i++) {
        const RouxConnection *connection = flow->connections->pdata[i];
        if (connection != flow->file_system && quotes(text, connection->settings.url))
            return true;
    }
    for (size_t i = 0; i < flow->roles->len; i++) {
        const RouxRole *role = flow->roles->pdata[i];
        json_object_foreach (json_object_get(role->declaration->options, "logins"), name, item)
            if (quotes(text, json_string_value(item)))
                return true;
    }
    return false;
}

bool roux_guard_holds_secret(const RouxFlow *flow, const json_t *value)
{
    const char *name;
    const json_t *item;
    json_object_foreach ((json_t *)value, name, item)
        if (quotes_secret(flow, name) || roux_guard_holds_secret(flow, item))
            return true;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (roux_guard_holds_secret(flow, json_array_get(value, i)))
            return true;
    g_autofree char *number = json_is_number(value) ? json_dumps(value, JSON_ENCODE_ANY) : NULL;
    const char *text = number ? number : json_string_value(value);
    return text && quotes_secret(flow, text);
}

bool roux_guard_check_variable(const RouxSession *session, const char *name, const json_t *value,
                               RouxError **err)
{
    const RouxRole *role = roux_guarded_role(session);
    if (!role || !roux_guard_holds_secret(roux_session_flow(session), value))
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED, "role \"%s\" may not read variable \"%s\"", role->name,
                   name);
    return roux_error_hint(err, "It holds a URL or a value of env(), which may be secret.");
}

json_t *roux_guard_variables(const RouxSession *session)
{
    json_t *readable = json_object(), *value;
    const char *name;
    json_object_foreach (roux_session_flow(session)->variables, name, value)
        if (roux_guard_check_variable(session, name, value, NULL))
            json_object_set(readable, name, value);
    return readable;
}
