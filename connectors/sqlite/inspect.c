/* The query is compiled in an empty database, against a plain table that stands in for each table
 * or view that it names. So no index, key, generated column or view's body can disguise a read,
 * and a name that has no stand-in is an error. The authorizer then tells of each column that is
 * named, and the bytecode of those that only USING or NATURAL JOIN compares. */
#include "connectors/sqlite/inspect.h"

#include "base/hash.h"
#include "base/table_json.h"
#include "connection/connection.h"
#include "connectors/sqlite/database.h"
#include "sql/sql.h"

typedef struct {
    char *name;
    GPtrArray *columns;
    const char *rowid_alias; /* one of them, or NULL */
    int root_page;
    bool is_virtual; /* so one column may answer for another */
} StandIn;

typedef struct {
    RouxConn *conn;
    sqlite3 *model;
    GPtrArray *stand_ins[2]; /* of the main database, then of the temporary one */
    json_t *definitions;     /* by name, of all that the query leads to */
    json_t *reads;
} Inspector;

static const char *const harmless_modules[] = {"json_each", "json_tree", NULL};
/* These take addresses in memory, or read tables that the query does not name. */
static const char *const harmful_functions[] = {"fts3_tokenizer", "load_extension", "rtreecheck",
                                                NULL};

static void stand_in_free(void *data)
{
    StandIn *table = data;
    g_free(table->name);
    g_ptr_array_unref(table->columns);
    g_free(table);
}

static const char *cell(const json_t *rows, size_t row, size_t column)
{
    const char *text = roux_json_cell(rows, row, column);
    return text ? text : "";
}

static bool refuse(const char *table, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_REFUSED, "\"%s\" is not a table that a role can read", table);
    return roux_error_hint(err, "Check that it is still there. If it is SQLite's own, put what the "
                                "role needs of it in a view.");
}

/* The real database. */

/* No row, or one with the database, the kind and the definition. */
static json_t *look_up(RouxConn *conn, const char *name, RouxError **err)
{
    g_autofree char *sql = ROUX_SQLITE_SQL(
        "SELECT * FROM (SELECT 'temp' AS db, type, sql, name FROM temp.sqlite_schema UNION ALL"
        " SELECT 'main', type, sql, name FROM main.sqlite_schema)"
        " WHERE name = %L COLLATE NOCASE AND type IN ('table', 'view') LIMIT 1",
        name);
    return roux_conn_fetch(conn, sql, err);
}

static GPtrArray *list_tables(const char *sql, RouxError **err)
{
    g_autoptr(GPtrArray) statements = roux_sql_scan_one(&roux_sqlite_dialect, sql, err);
    if (!statements)
        return NULL;
    const GArray *tables = ((RouxStatement *)statements->pdata[0])->tables;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < tables->len; i++)
        g_ptr_array_add(names, g_strdup(g_array_index(tables, RouxTableRef, i).name));
    return names;
}

/* The stand-ins. */

static int keep_root_page(void *table, G_GNUC_UNUSED int n_values, char **values,
                          G_GNUC_UNUSED char **names)
{
    ((StandIn *)table)->root_page = (int)g_ascii_strtoll(values[0], NULL, 10);
    return SQLITE_OK;
}

static bool create_stand_in(Inspector *self, StandIn *table, const char *database, RouxError **err)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    roux_sql_append(sql, &roux_sqlite_dialect, "CREATE TABLE %T (", database, table->name);
    for (size_t i = 0; i < table->columns->len; i++)
        roux_sql_append(sql, &roux_sqlite_dialect, i ? ", %I" : "%I", table->columns->pdata[i]);
    g_string_append(sql, ");");
    roux_sql_append(sql, &roux_sqlite_dialect, "SELECT rootpage FROM %T WHERE name = %L", database,
                    "sqlite_schema", table->name);
    return sqlite3_exec(self->model, sql->str, keep_root_page, table, NULL) == SQLITE_OK ||
           refuse(table->name, err);
}

static bool add_stand_in(Inspector *self, const char *name, const json_t *object, RouxError **err)
{
    if (!json_array_size(object))
        return refuse(name, err);
    const char *database = cell(object, 0, 0);
    g_autofree char *sql = ROUX_SQLITE_SQL(
        "SELECT name, CASE WHEN pk AND upper(type) = 'INTEGER' AND max(pk) OVER () = 1"
        " THEN 'rowid' END FROM pragma_table_xinfo(%L, %L) ORDER BY cid",
        name, database);
    g_autoptr(json_t) columns = roux_conn_fetch(self->conn, sql, err);
    if (!columns)
        return false;
    StandIn *table = g_new(StandIn, 1);
    *table = (StandIn){g_strdup(name), g_ptr_array_new_with_free_func(g_free),
                       .is_virtual = g_str_has_prefix(cell(object, 0, 2), "CREATE VIRTUAL")};
    g_ptr_array_add(self->stand_ins[g_str_equal(database, "temp")], table);
    for (size_t i = 0; i < json_array_size(columns); i++) {
        g_ptr_array_add(table->columns, g_strdup(cell(columns, i, 0)));
        if (*cell(columns, i, 1))
            table->rowid_alias = table->columns->pdata[i];
    }
    return create_stand_in(self, table, database, err);
}

/* Makes the stand-ins, and follows each view to its tables for their definitions alone. */
static bool follow_names(Inspector *self, const char *sql, RouxError **err)
{
    g_autoptr(GPtrArray) names = list_tables(sql, err);
    for (size_t i = 0, n_named = names ? names->len : 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        if (json_object_get(self->definitions, name))
            continue;
        g_autoptr(json_t) object = look_up(self->conn, name, err);
        if (!object || (i < n_named && !add_stand_in(self, name, object, err)))
            return false;
        bool is_view = g_str_equal(cell(object, 0, 1), "view");
        const char *definition = cell(object, 0, is_view ? 2 : 0);
        json_object_set_new_nocheck(self->definitions, name, json_string_nocheck(definition));
        GPtrArray *more = is_view ? list_tables(definition, err) : g_ptr_array_new();
        if (!more)
            return false;
        g_ptr_array_extend_and_steal(names, more);
    }
    return names != NULL;
}

/* What the query reads of them. */

static void note_whole(Inspector *self, const char *table)
{
    json_object_set_new_nocheck(self->reads, table, json_true());
}

/* `column` may be NULL. */
static void note_read(Inspector *self, const StandIn *table, const char *column)
{
    if (!json_object_get(self->reads, table->name))
        json_object_set_new_nocheck(self->reads, table->name,
                                    table->is_virtual ? json_true() : json_array());
    json_t *columns = json_object_get(self->reads, table->name);
    for (size_t i = 0; column && i < json_array_size(columns); i++)
        if (g_str_equal(json_string_value(json_array_get(columns, i)), column))
            return;
    if (column && json_is_array(columns))
        json_array_append_new(columns, json_string_nocheck(column));
}

/* An empty column is no evidence: SQLite reports one for a CTE too. */
static int hear_read(void *data, int action, const char *name, const char *column,
                     const char *database, G_GNUC_UNUSED const char *view)
{
    Inspector *self = data;
    if (action == SQLITE_FUNCTION && g_strv_contains(harmful_functions, column))
        return SQLITE_DENY;
    const GPtrArray *tables = self->stand_ins[g_strcmp0(database, "temp") == 0];
    for (size_t i = 0; action == SQLITE_READ && *column && i < tables->len; i++) {
        const StandIn *table = tables->pdata[i];
        if (!g_str_equal(table->name, name))
            continue;
        if (!g_str_equal(column, "ROWID"))
            note_read(self, table, column);
        else if (table->rowid_alias)
            note_read(self, table, table->rowid_alias);
        else
            note_whole(self, name);
    }
    return SQLITE_OK;
}

enum { OPCODE = 1, P1, P2, P3 }; /* the columns of EXPLAIN */

/* Steps to the next instruction of that kind or, at the end, starts over. */
static bool find_next(sqlite3_stmt *program, const char *opcode)
{
    while (sqlite3_step(program) == SQLITE_ROW)
        if (g_strcmp0((const char *)sqlite3_column_text(program, OPCODE), opcode) == 0)
            return true;
    sqlite3_reset(program);
    return false;
}

static StandIn *stand_in_at(const GPtrArray *tables, int root_page)
{
    for (size_t i = 0; i < tables->len; i++)
        if (((StandIn *)tables->pdata[i])->root_page == root_page)
            return tables->pdata[i];
    return NULL;
}

/* In two passes, as a cursor may be read at an earlier address than that which opens it. */
static bool read_bytecode(Inspector *self, sqlite3_stmt *program, RouxError **err)
{
    g_autoptr(GHashTable) cursors = g_hash_table_new(NULL, NULL);
    while (find_next(program, "OpenRead")) {
        StandIn *table = stand_in_at(self->stand_ins[sqlite3_column_int(program, P3) != 0],
                                     sqlite3_column_int(program, P2));
        if (!table)
            return refuse("sqlite_schema", err);
        g_hash_table_insert(cursors, GINT_TO_POINTER(sqlite3_column_int(program, P1)), table);
        note_read(self, table, NULL);
    }
    while (find_next(program, "Column")) {
        const StandIn *table =
            g_hash_table_lookup(cursors, GINT_TO_POINTER(sqlite3_column_int(program, P1)));
        unsigned column = (unsigned)sqlite3_column_int(program, P2);
        if (table && column < table->columns->len)
            note_read(self, table, table->columns->pdata[column]);
    }
    return true;
}

/* SQLite registers the module of a pragma's table when a query first names it. */
static bool check_modules(Inspector *self, RouxError **err)
{
    g_autoptr(sqlite3_stmt) modules = NULL;
    if (sqlite3_prepare_v2(self->model, "PRAGMA module_list", -1, &modules, NULL) != SQLITE_OK)
        return roux_error_set(err, ROUX_ERROR_SQL, "%s", sqlite3_errmsg(self->model));
    while (sqlite3_step(modules) == SQLITE_ROW) {
        const char *name = (const char *)sqlite3_column_text(modules, 0);
        if (!g_strv_contains(harmless_modules, name))
            return refuse(name, err);
    }
    return true;
}

static bool compile(Inspector *self, const char *sql, RouxError **err)
{
    g_autofree char *explain = g_strconcat("EXPLAIN ", sql, NULL);
    g_autoptr(sqlite3_stmt) program = NULL;
    sqlite3_set_authorizer(self->model, hear_read, self);
    if (sqlite3_prepare_v2(self->model, explain, -1, &program, NULL) == SQLITE_OK)
        return read_bytecode(self, program, err) && check_modules(self, err);
    roux_error_set(err, ROUX_ERROR_SQL, "%s", sqlite3_errmsg(self->model));
    roux_error_sql(err, explain, sqlite3_error_offset(self->model));
    return roux_error_hint(err, "Run the notebook again. If the query works, put it in a view, and "
                                "let the role read that.");
}

bool roux_sqlite_inspect_query(RouxConn *conn, const char *sql, G_GNUC_UNUSED unsigned extras,
                               RouxInspection *found, RouxError **err)
{
    g_autoptr(sqlite3) model = NULL;
    if (sqlite3_open(":memory:", &model) != SQLITE_OK)
        return roux_error_set(err, ROUX_ERROR_LIMIT, "out of memory");
    sqlite3_db_config(model, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_drop_modules(model, (const char **)harmless_modules);
    if (conn->connector == &roux_sqlite_connector &&
        !roux_sqlite_add_udfs((RouxSqlite *)conn, model, err))
        return false;
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(stand_in_free);
    g_autoptr(GPtrArray) temporaries = g_ptr_array_new_with_free_func(stand_in_free);
    g_autoptr(json_t) definitions = json_object();
    g_autoptr(json_t) reads = json_object();
    Inspector self = {conn, model, {tables, temporaries}, definitions, reads};
    if (!follow_names(&self, sql, err) || !compile(&self, sql, err))
        return false;
    found->meaning = roux_hash_json(definitions);
    found->reads = g_steal_pointer(&reads);
    return true;
}
