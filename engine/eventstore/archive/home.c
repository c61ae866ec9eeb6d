#include "eventstore/archive/home.h"

#include "connection/connection.h"
#include "sql/quote.h"

enum { MAX_STEM_BYTES = 48 }; /* which leaves room for a suffix in PostgreSQL's 63 */

bool roux_home_run_take(const RouxArchiveHome *home, char *sql, RouxError **err)
{
    bool ran = roux_conn_execute(home->conn, sql, err);
    g_free(sql);
    return ran;
}

bool roux_home_has_row(const RouxArchiveHome *home, const char *condition, bool *found,
                       RouxError **err)
{
    const RouxDialect *dialect = home->conn->dialect;
    g_autofree char *sql = roux_sql_format(dialect, "SELECT 1 FROM %I WHERE %s %s", home->name,
                                           condition, roux_sql_limit(dialect, 1).text);
    g_autoptr(json_t) rows = roux_conn_fetch(home->conn, sql, err);
    *found = json_array_size(rows) > 0;
    return rows != NULL;
}

bool roux_home_look(RouxArchiveHome *home, RouxError **err)
{
    RouxLedgerRow row = {0};
    bool read = roux_conn_read_ledger(home->conn, &(RouxPlace){.name = home->name}, 1, &row, err);
    home->exists = row.exists;
    roux_ledger_row_clear(&row);
    if (!read || !home->exists)
        return read;
    g_autofree char *sql =
        roux_sql_format(home->conn->dialect, "SELECT * FROM %I WHERE 1 = 0", home->name);
    g_autoptr(RouxReader) none = roux_conn_query(home->conn, sql, err);
    home->columns = none ? roux_schema_copy(none->schema) : NULL;
    return none != NULL;
}

bool roux_home_has_mark(const RouxArchiveHome *home, const char *move_column)
{
    return home->exists && roux_schema_find(home->columns, move_column) >= 0;
}

RouxSchema *roux_home_first_columns(const char *move_column)
{
    RouxSchema *columns = roux_schema_new();
    roux_schema_add(columns, ROUX_TIME_FIELD, roux_type(ROUX_TIMESTAMPTZ));
    roux_schema_add(columns, ROUX_RATE_FIELD, roux_type(ROUX_DOUBLE));
    roux_schema_add(columns, ROUX_ARCHIVE_TIME, roux_type(ROUX_INTEGER));
    roux_schema_add(columns, move_column, roux_type(ROUX_INTEGER));
    return columns;
}

/* PostgreSQL wants the right to make a schema even if it is there, so this looks first. */
static bool make_schema(const RouxArchiveHome *home, RouxError **err)
{
    const RouxDialect *dialect = home->conn->dialect;
    const char *schema = home->conn->default_schema;
    if (!schema)
        return true;
    g_autofree char *sql = roux_sql_format(
        dialect, "SELECT 1 FROM information_schema.schemata WHERE schema_name = %L", schema);
    g_autoptr(json_t) found = roux_conn_fetch(home->conn, sql, err);
    if (!found || json_array_size(found))
        return found != NULL;
    return roux_home_run_take(
        home, roux_sql_format(dialect, "CREATE SCHEMA IF NOT EXISTS %I", schema), err);
}

bool roux_home_make(RouxArchiveHome *home, const char *move_column, RouxError **err)
{
    const RouxDialect *dialect = home->conn->dialect;
    g_autoptr(GString) sql = g_string_new(NULL);
    roux_sql_append(sql, dialect, "CREATE TABLE %I ", home->name);
    if (!make_schema(home, err) || !roux_sql_columns(sql, dialect, home->columns, err) ||
        !roux_conn_execute(home->conn, sql->str, err))
        return false;
    home->exists = true;
    return roux_home_index(home, move_column, err);
}

bool roux_home_index(const RouxArchiveHome *home, const char *move_column, RouxError **err)
{
    const RouxDialect *dialect = home->conn->dialect;
    bool has_indexes = !dialect->has_catalogs; /* Trino's files know their own ranges */
    const char *const indexed[] = {ROUX_ARCHIVE_TIME, move_column};
    for (size_t i = 0; has_indexes && i < G_N_ELEMENTS(indexed); i++) {
        g_autofree char *index = g_strdup_printf("%s_index_%zu", move_column, i + 1);
        if (!roux_home_run_take(home,
                                roux_sql_format(dialect, "CREATE INDEX IF NOT EXISTS %I ON %I (%I)",
                                                index, home->name, indexed[i]),
                                err))
            return false;
    }
    return true;
}

/* Columns */

/* A name that every database keeps as it is. */
static char *stem_of(const char *field)
{
    GString *stem = g_string_new(NULL);
    for (const char *at = field; *at && stem->len < MAX_STEM_BYTES - 1; at = g_utf8_next_char(at))
        g_string_append_c(stem, g_ascii_isalnum(*at) ? g_ascii_tolower(*at) : '_');
    if (!g_ascii_isalpha(*stem->str))
        g_string_prepend_c(stem, 'f');
    return g_string_free(stem, false);
}

static bool is_spoken_for(json_t *archive, const char *name)
{
    static const char *const reserved[] = {
        ROUX_TIME_FIELD, ROUX_RATE_FIELD, "tableoid", "ctid", "xmin", "xmax", "cmin", "cmax", NULL};
    const char *field;
    const json_t *forms;
    json_object_foreach (json_object_get(archive, "columns"), field, forms)
        for (size_t i = 0; i < ROUX_N_HELD; i++)
            if (g_str_equal(roux_options_text(forms, roux_held_forms[i].name, ""), name))
                return true;
    return g_strv_contains(reserved, name);
}

static bool add_column(RouxArchiveHome *home, const char *name, RouxKind kind, RouxError **err)
{
    const RouxDialect *dialect = home->conn->dialect;
    roux_schema_add(home->columns, name, roux_type(kind));
    return !home->exists ||
           roux_home_run_take(home,
                              roux_sql_format(dialect, "ALTER TABLE %I ADD COLUMN %I %s",
                                              home->name, name, roux_sql_kind_name(dialect, kind)),
                              err);
}

/* A column that an abandoned move added is empty, and can be used again. */
static bool try_name(RouxArchiveHome *home, const char *name, RouxKind kind, bool *is_taken,
                     RouxError **err)
{
    long found = roux_schema_find(home->columns, name);
    *is_taken = found >= 0;
    if (found < 0)
        return add_column(home, name, kind, err);
    const RouxField *column = &home->columns->fields[found];
    g_autofree char *has_value = roux_sql_format(home->conn->dialect, "%I IS NOT NULL", name);
    return column->type.kind != kind || !g_str_equal(column->name, name) ||
           roux_home_has_row(home, has_value, is_taken, err);
}

bool roux_home_add_column(RouxArchiveHome *home, json_t *archive, const char *field, RouxHeld held,
                          RouxError **err)
{
    const RouxHeldForm *form = &roux_held_forms[held];
    g_autofree char *stem = stem_of(field);
    g_autoptr(GString) name = g_string_new(NULL);
    bool is_taken = true;
    for (unsigned attempt = 0; is_taken; attempt++) {
        g_string_assign(name, stem);
        if (attempt > 0)
            g_string_append_printf(name, "_%s", form->name);
        if (attempt > 1)
            g_string_append_printf(name, "_%u", attempt);
        if (!is_spoken_for(archive, name->str) &&
            !try_name(home, name->str, form->kind, &is_taken, err))
            return false;
    }
    json_t *columns = json_object_get(archive, "columns");
    if (!json_object_get(columns, field))
        json_object_set_new(columns, field, json_object());
    json_object_set_new(json_object_get(columns, field), form->name, json_string(name->str));
    return true;
}
