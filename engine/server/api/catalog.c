#include "server/api/catalog.h"

#include "base/table_json.h"
#include "base/type.h"
#include "build/guard.h"
#include "flow/scan.h"
#include "sql/quote.h"
#include "sql/reserved.h"

/* A server lists only what its login has some right to. */
static const char server_columns[] =
    "SELECT c.table_schema, c.table_name, t.table_type, c.column_name, c.data_type"
    " FROM information_schema.columns c JOIN information_schema.tables t"
    " ON t.table_schema = c.table_schema AND t.table_name = c.table_name"
    " WHERE c.table_schema NOT IN"
    " ('information_schema', 'pg_catalog', 'mysql', 'performance_schema', 'sys')";
static const char sqlite_tables[] =
    "SELECT name, type FROM sqlite_schema WHERE type IN ('table', 'view')"
    " AND name NOT GLOB 'sqlite_*' ORDER BY name";

typedef struct {
    RouxSession *session;
    const RouxConnection *connection;
    RouxConn *conn; /* NULL for files */
    json_t *tables;
    const GPtrArray *only; /* the names of the tables worth a look; NULL for all */
} Lister;

static void append_name(GString *sql, const RouxDialect *dialect, const char *name)
{
    if (g_regex_match_simple("^[a-z_][a-z0-9_]*\\z", name, G_REGEX_RAW, 0) &&
        !roux_sql_is_reserved(name))
        g_string_append(sql, name);
    else
        roux_sql_name(sql, dialect, name);
}

/* `schema` may be NULL. */
static void add(const Lister *self, const char *schema, const char *name, const char *kind,
                json_t *columns)
{
    const RouxDialect *dialect = roux_connection_dialect(self->connection);
    g_autofree char *full_name = schema ? g_strconcat(schema, ".", name, NULL) : g_strdup(name);
    g_autoptr(GString) sql = g_string_new(NULL);
    if (schema) {
        append_name(sql, dialect, schema);
        g_string_append_c(sql, '.');
    }
    append_name(sql, dialect, name);
    json_array_append_new(self->tables, json_pack("{ss ss ss ss sO}", "name", full_name,
                                                  "connection", self->connection->name, "kind",
                                                  kind, "sql", sql->str, "columns", columns));
}

static bool is_at(const Lister *self, const RouxDataset *dataset, const char *schema,
                  const char *table)
{
    const RouxPlace *place = &dataset->place;
    int (*compare)(const char *, const char *) =
        self->conn->dialect->names_ignore_case ? g_ascii_strcasecmp : strcmp;
    return dataset->connection == self->connection && compare(place->name, table) == 0 &&
           (!schema ||
            g_strcmp0(place->schema ? place->schema : self->conn->default_schema, schema) == 0);
}

/* Under the name of each dataset that it is, or else under its own. */
static void add_table(const Lister *self, const char *schema, const char *table, const char *type,
                      json_t *columns)
{
    const RouxFlow *flow = roux_session_flow(self->session);
    size_t n_before = json_array_size(self->tables);
    for (size_t i = 0; i < flow->datasets->len; i++) {
        const RouxDataset *dataset = flow->datasets->pdata[i];
        if (is_at(self, dataset, schema, table))
            add(self, NULL, dataset->name, "dataset", columns);
    }
    if (json_array_size(self->tables) > n_before || g_str_has_prefix(table, "_roux"))
        return;
    g_autofree char *folded = g_ascii_strdown(table, -1);
    if (roux_flow_dataset(flow, folded, NULL)) /* which the bare name would mean */
        schema = schema ? schema : self->conn->dialect->own_schema;
    else if (g_strcmp0(schema, self->conn->default_schema) == 0)
        schema = NULL;
    add(self, schema, table, strcasestr(type, "view") ? "view" : "table", columns);
}

static char *server_columns_sql(const Lister *self)
{
    const RouxDialect *dialect = self->conn->dialect;
    const char *test =
        dialect->names_ignore_case ? "%s lower(c.table_name) = lower(%L)" : "%s c.table_name = %L";
    GString *sql = g_string_new(server_columns);
    for (size_t i = 0; self->only && i < self->only->len; i++)
        roux_sql_append(sql, dialect, test, i ? " OR" : " AND (", self->only->pdata[i]);
    g_string_append_printf(sql, "%s ORDER BY 1, 2, c.ordinal_position", self->only ? ")" : "");
    return g_string_free(sql, false);
}

static bool list_server(const Lister *self, RouxError **err)
{
    enum { SCHEMA, TABLE, TABLE_TYPE, COLUMN, COLUMN_TYPE };
    g_autofree char *sql = server_columns_sql(self);
    g_autoptr(json_t) rows = roux_conn_fetch(self->conn, sql, err);
    g_autoptr(json_t) columns = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *schema = roux_json_cell(rows, i, SCHEMA);
        const char *table = roux_json_cell(rows, i, TABLE);
        json_array_append_new(columns, json_pack("{ss ss}", "name", roux_json_cell(rows, i, COLUMN),
                                                 "type", roux_json_cell(rows, i, COLUMN_TYPE)));
        if (g_strcmp0(table, roux_json_cell(rows, i + 1, TABLE)) == 0 &&
            g_strcmp0(schema, roux_json_cell(rows, i + 1, SCHEMA)) == 0)
            continue;
        add_table(self, schema, table, roux_json_cell(rows, i, TABLE_TYPE), columns);
        json_decref(columns);
        columns = json_array();
    }
    return rows != NULL;
}

static bool is_worth_a_look(const Lister *self, const char *table)
{
    for (size_t i = 0; self->only && i < self->only->len; i++)
        if (g_ascii_strcasecmp(self->only->pdata[i], table) == 0)
            return true;
    return !self->only;
}

/* One that cannot be read, such as a view of what is gone, is left out. */
static void probe_table(const Lister *self, const char *table, const char *type)
{
    if (!is_worth_a_look(self, table) ||
        !roux_guard_allows(self->session, self->connection, table, NULL))
        return;
    g_autofree char *sql = roux_sql_format(self->conn->dialect, "SELECT * FROM %I LIMIT 0", table);
    g_autoptr(RouxReader) rows = roux_conn_query(self->conn, sql, NULL);
    if (!rows)
        return;
    g_autoptr(json_t) columns = roux_schema_to_json(rows->schema);
    for (size_t i = json_array_size(columns); i-- > 0;)
        if (!roux_guard_allows(self->session, self->connection, table,
                               rows->schema->fields[i].name))
            json_array_remove(columns, i);
    if (json_array_size(columns))
        add_table(self, NULL, table, type, columns);
}

static bool list_database(const Lister *self, RouxError **err)
{
    if (roux_connection_has_logins(self->connection))
        return list_server(self, err);
    if (roux_connection_holds_events(self->connection)) {
        g_auto(GStrv) names = roux_conn_list_ledger(self->conn, NULL, err);
        for (char **name = names; name && *name; name++)
            probe_table(self, *name, "table");
        return names != NULL;
    }
    g_autoptr(json_t) rows = roux_conn_fetch(self->conn, sqlite_tables, err);
    for (size_t i = 0; i < json_array_size(rows); i++)
        probe_table(self, roux_json_cell(rows, i, 0), roux_json_cell(rows, i, 1));
    return rows != NULL;
}

/* Their types are guessed from their first rows. */
static void list_files(const Lister *self)
{
    const GPtrArray *datasets = roux_session_flow(self->session)->datasets;
    for (size_t i = 0; i < datasets->len; i++) {
        const RouxDataset *file = datasets->pdata[i];
        RouxReadRequest request = {.hopeful = true, .rows_wanted = 1};
        g_autoptr(RouxReader) rows = file->connection == self->connection
                                         ? roux_session_read(self->session, file, request, NULL)
                                         : NULL;
        g_autoptr(json_t) columns = rows ? roux_schema_to_json(rows->schema) : NULL;
        if (columns)
            add(self, NULL, file->name, "dataset", columns);
    }
}

static json_t *list(RouxSession *session, const RouxConnection *connection, const GPtrArray *only,
                    RouxError **err)
{
    g_autoptr(json_t) tables = json_array();
    g_autoptr(RouxError) error = NULL;
    Lister self = {session, connection, NULL, tables, only};
    if (!roux_connection_has_sql(connection))
        list_files(&self);
    else if ((self.conn = roux_session_conn(session, connection, ROUX_ACCESS_LOOK, &error)))
        list_database(&self, &error);
    if (error && error->code != ROUX_ERROR_NOT_FOUND) {
        roux_error_take(err, g_steal_pointer(&error));
        return NULL;
    }
    return roux_monitor_check(session->monitor, err) ? g_steal_pointer(&tables) : NULL;
}

json_t *roux_catalog_list(RouxSession *session, const RouxConnection *connection, RouxError **err)
{
    return list(session, connection, NULL, err);
}

/* The tables that could be listed under a name. Any dot in it may be the one after a schema. */
static GPtrArray *tables_behind(const char *name, const RouxDataset *dataset)
{
    GPtrArray *tables = g_ptr_array_new();
    g_ptr_array_add(tables, (char *)(dataset ? dataset->place.name : name));
    for (const char *dot = name; (dot = strchr(dot, '.'));)
        g_ptr_array_add(tables, (char *)++dot);
    return tables;
}

static RouxReader *select_listed(RouxSession *session, const RouxConnection *connection,
                                 const json_t *table, size_t n_rows, RouxError **err)
{
    const RouxDialect *dialect =
        roux_session_conn(session, connection, ROUX_ACCESS_LOOK, err)->dialect; /* it is open */
    const json_t *columns = json_object_get(table, "columns");
    g_autoptr(GString) sql = g_string_new("SELECT");
    for (size_t i = 0; i < json_array_size(columns); i++)
        roux_sql_append(sql, dialect, i ? ", %I" : " %I",
                        roux_options_text(json_array_get(columns, i), "name", ""));
    roux_sql_append(sql, dialect, " FROM %s %s", roux_options_text(table, "sql", ""),
                    roux_sql_limit(dialect, n_rows).text);
    RouxQuery query = {.sql.text = sql->str, .connection = connection->name};
    return roux_session_run_take(
        session, roux_session_bind(session, &query, NULL, ROUX_BIND_UNWATCHED, err), err);
}

RouxReader *roux_catalog_sample(RouxSession *session, const RouxConnection *connection,
                                const char *name, size_t n_rows, RouxError **err)
{
    const RouxDataset *dataset = roux_flow_dataset(roux_session_flow(session), name, NULL);
    if (dataset && dataset->connection == connection && !roux_connection_has_sql(connection))
        return roux_session_read(session, dataset, (RouxReadRequest){.rows_wanted = n_rows}, err);
    g_autoptr(GPtrArray) candidates = tables_behind(name, dataset);
    g_autoptr(json_t) tables = list(session, connection, candidates, err);
    for (size_t i = 0; i < json_array_size(tables); i++)
        if (g_str_equal(roux_options_text(json_array_get(tables, i), "name", ""), name))
            return select_listed(session, connection, json_array_get(tables, i), n_rows, err);
    if (tables)
        roux_error_set(err, ROUX_ERROR_NOT_FOUND,
                       "connection \"%s\" has no table \"%s\" that you may read", connection->name,
                       name);
    return NULL;
}
