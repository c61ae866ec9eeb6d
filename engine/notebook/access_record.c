/* Making the record of a statement:
 *
 *   sql, connection   what ran, and where
 *   place             a hash of where that connection led
 *   login             a hash of the role and its login, if a role ran it on a server
 *   temporaries       by table: its "types" and, for a file, "dataset", "place" and "columns" used
 *   meaning, reads, personal   what the database told of it, if anything; see RouxInspection
 *   doubt             why the database could not tell
 *   coverage          added once it has run, if the answer was partial
 *   is_sampled        likewise, if its rows are raw events with weights
 *   stands_alone      it depends on nothing but its temporary tables
 *
 * The record of a secret variable has only its name, as `secret`. */
#include "notebook/access_record.h"

#include "base/hash.h"
#include "base/type.h"
#include "build/guard.h"
#include "notebook/access.h"
#include "sql/reach.h"

static json_t *hash_take(json_t *json)
{
    g_autofree char *hash = roux_hash_json(json);
    json_decref(json);
    return json_string(hash);
}

json_t *roux_access_connection_mark(const RouxConnection *connection)
{
    g_autofree char *address = roux_connection_address(connection);
    return hash_take(
        json_pack("[o s?]", json_string_nocheck(address), connection->settings.schema));
}

json_t *roux_access_file_mark(const RouxDataset *file)
{
    json_t *options = json_deep_copy(file->place.options);
    json_object_del(options, "description");
    return hash_take(json_pack("[o?]", options));
}

json_t *roux_access_login_mark(const RouxRole *role, const RouxConnection *connection)
{
    const char *url = role ? roux_role_login(role, connection, NULL) : NULL;
    if (!url)
        return NULL;
    g_autofree char *login = roux_url_without_password(url);
    return hash_take(json_pack("[s o]", role->name, json_string_nocheck(login)));
}

static const RouxDataset *file_in(const RouxBound *bound, const char *table)
{
    const GPtrArray *datasets = bound->flow->datasets;
    for (size_t i = 0; *table == '_' && i < datasets->len; i++) {
        const RouxDataset *dataset = datasets->pdata[i];
        if (roux_connection_has_sql(dataset->connection))
            continue;
        g_autofree char *name = roux_file_table(bound->conn->dialect, dataset);
        if (g_str_equal(name, table))
            return dataset;
    }
    return NULL;
}

/* NULL if the file has not been loaded. */
static json_t *describe_file(const RouxSession *session, const RouxBound *bound,
                             const RouxDataset *file, const char *table)
{
    const RouxSchema *schema = roux_session_loaded_schema(session, bound->connection, file);
    if (!schema)
        return NULL;
    return json_pack(
        "{so ss so so}", "types", roux_schema_to_json(schema), "dataset", file->name, "place",
        roux_access_file_mark(file), "columns",
        roux_sql_columns_used(bound->conn->dialect, roux_bound_sql(bound), table, schema));
}

/* NULL for any other table. */
static json_t *describe_temporary(const RouxSession *session, const RouxBound *bound,
                                  const char *table, const RouxCarried *carried, size_t n_carried)
{
    for (size_t i = 0; i < n_carried; i++)
        if (g_str_equal(carried[i].table, table))
            return json_pack("{so}", "types", roux_schema_to_json(carried[i].schema));
    const RouxDataset *file = file_in(bound, table);
    return file ? describe_file(session, bound, file, table) : NULL;
}

/* Returns whether the statement names no other table. */
static bool list_temporaries(json_t *temporaries, const RouxSession *session,
                             const RouxBound *bound, const RouxCarried *carried, size_t n_carried)
{
    g_autoptr(GPtrArray) statements =
        roux_sql_scan_one(bound->conn->dialect, roux_bound_sql(bound), NULL);
    if (!statements)
        return false;
    const GArray *tables = ((RouxStatement *)statements->pdata[0])->tables;
    bool is_all = true;
    for (size_t i = 0; i < tables->len; i++) {
        const RouxTableRef *table = &g_array_index(tables, RouxTableRef, i);
        if (!json_object_get(temporaries, table->name))
            json_object_set_new(
                temporaries, table->name,
                describe_temporary(session, bound, table->name, carried, n_carried));
        is_all &= !table->qualified && json_object_get(temporaries, table->name);
    }
    return is_all;
}

static bool reads_only(json_t *reads, const json_t *tables)
{
    for (void *at = json_object_iter(reads); at; at = json_object_iter_next(reads, at))
        if (!json_object_get(tables, json_object_iter_key(at)))
            return false;
    return true;
}

json_t *roux_access_record(RouxSession *session, const RouxBound *bound, const RouxCarried *carried,
                           size_t n_carried)
{
    const char *sql = roux_bound_sql(bound);
    const RouxRole *role = roux_warehouse_role(session->warehouse);
    if (!bound->is_query || !g_utf8_validate(sql, -1, NULL))
        return json_object();
    json_t *temporaries = json_object();
    bool stands_alone = list_temporaries(temporaries, session, bound, carried, n_carried);

    g_auto(RouxInspection) found = {0};
    g_autoptr(RouxError) failure = NULL;
    g_autofree char *doubt = NULL;
    if (!roux_conn_inspect(bound->conn, sql, role ? ROUX_INSPECT_LOGIN : 0, &found, &failure)) {
        doubt = g_utf8_make_valid(roux_error_root(failure)->message, -1);
        stands_alone = false;
        roux_inspection_clear(&found);
    } else if (found.meaning) {
        stands_alone &= !found.personal && reads_only(found.reads, temporaries);
    } else {
        stands_alone &= roux_sql_is_self_evident(bound->conn->dialect, sql);
    }
    json_t *record =
        json_pack("{ss ss so so* so ss* sO* ss* ss* sb}", "sql", sql, "connection",
                  bound->connection->name, "place", roux_access_connection_mark(bound->connection),
                  "login", roux_access_login_mark(role, bound->connection), "temporaries",
                  temporaries, "meaning", found.meaning, "reads", found.reads, "personal",
                  found.personal, "doubt", doubt, "stands_alone", stands_alone);
    return record ? record : json_object();
}

static bool has_editors(const RouxFlow *flow)
{
    for (size_t i = 0; i < flow->roles->len; i++)
        if (roux_role_can(flow->roles->pdata[i], "edit"))
            return true;
    return false;
}

void roux_access_record_variable(json_t *statements, const RouxFlow *flow, const char *name)
{
    if (!has_editors(flow)) /* the owner wrote the cell, and meant to show it */
        return;
    const char *each;
    const json_t *value;
    json_object_foreach (flow->variables, each, value)
        if ((!name || g_str_equal(name, each)) && roux_guard_holds_secret(flow, value))
            json_object_set_new(statements, ":secret", json_pack("{ss}", "secret", each));
}
