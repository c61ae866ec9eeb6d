#include "connectors/odbc/ledger.h"

#include "connection/connection.h"
#include "connection/ledger.h"
#include "connectors/odbc/catalog.h"

enum { FEW_PLACES = 4 };

bool roux_odbc_has_ledger(RouxConn *conn, const char *schema, bool *found, RouxError **err)
{
    RouxOdbc *self = (RouxOdbc *)conn;
    const char *key = schema ? schema : "";
    *found = g_hash_table_contains(self->ledgers, key);
    g_autoptr(json_t) tables =
        *found ? json_array() : roux_odbc_list_tables(self, schema, ROUX_LEDGER_TABLE, err);
    for (size_t i = 0; i < json_array_size(tables); i++)
        *found |= g_strcmp0(roux_json_cell(tables, i, 0), ROUX_LEDGER_TABLE) == 0;
    if (*found)
        g_hash_table_add(self->ledgers, g_strdup(key));
    return tables != NULL;
}

/* Reading */

/* Some places of one schema. */
typedef struct {
    RouxOdbc *odbc;
    const char *schema;
    const char *only; /* NULL: the whole schema is read */
    GHashTable *rows; /* by key_of */
} Lookup;

static char *key_of(const RouxOdbc *self, const char *name)
{
    return self->dialect.names_ignore_case ? g_ascii_strdown(name, -1) : g_strdup(name);
}

static RouxLedgerRow *row_for(const Lookup *lookup, const json_t *listing, size_t index)
{
    g_autofree char *key = key_of(lookup->odbc, roux_json_cell(listing, index, 0));
    return g_hash_table_lookup(lookup->rows, key);
}

static void add_column(RouxLedgerRow *row, const char *name)
{
    size_t n = row->columns ? g_strv_length(row->columns) : 0;
    row->columns = g_renew(char *, row->columns, n + 2);
    row->columns[n] = g_strdup(name);
    row->columns[n + 1] = NULL;
}

static bool read_tables(const Lookup *lookup, RouxError **err)
{
    g_autofree char *pattern = roux_odbc_pattern_for(lookup->only ? lookup->only : "%");
    g_autoptr(json_t) tables = roux_odbc_list_tables(lookup->odbc, lookup->schema, pattern, err);
    bool any = false;
    for (size_t i = 0; i < json_array_size(tables); i++) {
        RouxLedgerRow *row = row_for(lookup, tables, i);
        if (row) {
            any = row->exists = true;
            row->is_view = roux_odbc_is_view(tables, i);
        }
    }
    if (!any)
        return tables != NULL;
    g_autoptr(json_t) columns = roux_odbc_list_columns(lookup->odbc, lookup->schema, pattern, err);
    for (size_t i = 0; i < json_array_size(columns); i++) {
        RouxLedgerRow *row = row_for(lookup, columns, i);
        if (row)
            add_column(row, roux_json_cell(columns, i, 1));
    }
    return columns != NULL;
}

static bool read_entries(const Lookup *lookup, RouxError **err)
{
    RouxOdbc *self = lookup->odbc;
    bool listed = false;
    if (!roux_odbc_has_ledger(&self->base, lookup->schema, &listed, err))
        return false;
    if (!listed)
        return true;
    g_autoptr(GString) sql = g_string_new(NULL);
    roux_sql_append(sql, &self->dialect,
                    "SELECT \"name\", \"format\", \"build_id\", \"record\" FROM %T", lookup->schema,
                    ROUX_LEDGER_TABLE);
    if (lookup->only)
        roux_sql_append(sql, &self->dialect, " WHERE \"name\" = %L", lookup->only);
    g_autoptr(json_t) entries = roux_odbc_fetch_take(self, g_strdup(sql->str), err);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        RouxLedgerRow *row = row_for(lookup, entries, i);
        if (row && !row->format) {
            row->format = (int)g_ascii_strtoll(roux_json_cell(entries, i, 1), NULL, 10);
            row->build_id = g_strdup(roux_json_cell(entries, i, 2));
            row->record = g_strdup(roux_json_cell(entries, i, 3));
        }
    }
    return entries != NULL;
}

/* Those of the places that are in the first one's schema. A table is listed before it is made, so
 * the ledger is read last. */
static bool read_schema(RouxOdbc *self, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                        RouxError **err)
{
    const char *schema = roux_conn_schema_of(&self->base, places);
    if (!schema && self->has_schemas) {
        roux_error_set(err, ROUX_ERROR_USAGE, "the connection has no schema for \"%s\"",
                       places->name);
        return roux_error_hint(err,
                               "Set its \"schema\", or name a database in the connection string.");
    }
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < n; i++)
        if (g_strcmp0(roux_conn_schema_of(&self->base, &places[i]), schema) == 0)
            g_hash_table_insert(wanted, key_of(self, places[i].name), &rows[i]);
    Lookup lookup = {self, schema, n == 1 ? places->name : NULL, wanted};
    return (read_tables(&lookup, err) && read_entries(&lookup, err)) ||
           roux_error_wrap(err, "cannot read the ledger");
}

bool roux_odbc_read_ledger(RouxConn *conn, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                           RouxError **err)
{
    RouxOdbc *self = (RouxOdbc *)conn;
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < n; i++) {
        const char *schema = roux_conn_schema_of(&self->base, &places[i]);
        bool is_new = n <= FEW_PLACES || g_hash_table_add(done, (char *)(schema ? schema : ""));
        if (is_new && !read_schema(self, places + i, n <= FEW_PLACES ? 1 : n - i, rows + i, err))
            return false;
    }
    return true;
}

/* Writing */

static bool create_ledger(RouxOdbc *self, const char *schema, RouxError **err)
{
    const char *options = self->vendor->table_options;
    return roux_odbc_run_take(
        self,
        roux_odbc_format(
            self,
            "CREATE TABLE %T (\"name\" VARCHAR(255) %s NOT NULL PRIMARY KEY, \"format\""
            " INTEGER NOT NULL, \"build_id\" VARCHAR(255), \"record\" %s) %s",
            schema, ROUX_LEDGER_TABLE, self->dialect.names_ignore_case ? "COLLATE NOCASE" : "",
            self->column_types[ROUX_TEXT] ? self->column_types[ROUX_TEXT] : "CLOB",
            options ? options : ""),
        err);
}

bool roux_odbc_make_ledger(RouxOdbc *self, const char *schema, RouxError **err)
{
    bool found = false;
    if (!roux_odbc_has_ledger(&self->base, schema, &found, err))
        return false;
    if (found || create_ledger(self, schema, NULL))
        return true;
    /* IF NOT EXISTS is not standard, and would still demand the right to create. */
    g_autoptr(RouxError) refusal = NULL;
    if (schema)
        roux_odbc_run_take(self, roux_odbc_format(self, "CREATE SCHEMA %I", schema), NULL);
    if (create_ledger(self, schema, &refusal) ||
        (roux_odbc_has_ledger(&self->base, schema, &found, NULL) && found))
        return true;
    roux_error_hint(&refusal, "The user must be allowed to create tables there.");
    roux_error_take(err, g_steal_pointer(&refusal));
    return roux_error_wrap(err, "cannot make the ledger");
}

bool roux_odbc_write_ledger(RouxOdbc *self, const char *schema, const char *name,
                            const RouxLedgerRow *row, RouxError **err)
{
    if (!roux_odbc_run_take(self,
                            roux_odbc_format(self, "DELETE FROM %T WHERE \"name\" = %L", schema,
                                             ROUX_LEDGER_TABLE, name),
                            err))
        return false;
    g_autofree char *format = row ? g_strdup_printf("%d", row->format) : NULL;
    return !row || roux_odbc_run_take(
                       self,
                       roux_odbc_format(self,
                                        "INSERT INTO %T (\"name\", \"format\", \"build_id\", "
                                        "\"record\") VALUES (%L, %s, %L, %L)",
                                        schema, ROUX_LEDGER_TABLE, name, format, row->build_id,
                                        row->record),
                       err);
}
