#include "connectors/postgres/ledger.h"

#include "connection/connection.h"
#include "connectors/postgres/lock.h"

enum { ORDINAL, KIND, COLUMNS, FORMAT, BUILD_ID, RECORD };

/* The places of one schema. */
typedef struct {
    const char *schema;
    GString *names; /* ARRAY['a', …] */
    GArray *rows;   /* RouxLedgerRow *, in the same order */
} Lookup;

static RouxLedgerRow *row_of(const Lookup *lookup, const PGresult *result, int row)
{
    int64_t ordinal = g_ascii_strtoll(PQgetvalue(result, row, ORDINAL), NULL, 10);
    return g_array_index(lookup->rows, RouxLedgerRow *, ordinal - 1);
}

static char *text_or_null(const PGresult *result, int row, int column)
{
    return PQgetisnull(result, row, column) ? NULL : g_strdup(PQgetvalue(result, row, column));
}

static char **parse_names(const char *json)
{
    g_autoptr(json_t) list = json_loads(json, 0, NULL);
    char **names = g_new0(char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++)
        names[i] = g_strdup(json_string_value(json_array_get(list, i)));
    return names;
}

bool roux_pg_has_ledger(RouxConn *conn, const char *schema, bool *found, RouxError **err)
{
    RouxPg *pg = (RouxPg *)conn;
    g_autofree char *ledger = roux_pg_format("%T", schema, ROUX_LEDGER_TABLE);
    g_autofree char *sql = roux_pg_format("SELECT to_regclass(%L) IS NOT NULL", ledger);
    g_autoptr(PGresult) result = roux_pg_fetch(pg, sql, err);
    *found = result && roux_pg_is_true(result, 0, 0);
    return result != NULL;
}

static bool run_lookup(RouxPg *pg, const Lookup *lookup, RouxError **err)
{
    bool listed = g_strcmp0(pg->ledger_schema, lookup->schema) == 0;
    if (!listed && !roux_pg_has_ledger(&pg->base, lookup->schema, &listed, err))
        return false;

    /* Both come from one snapshot, so a table is never seen without its row. OFFSET 0 holds the
     * planner to one index probe a place, whatever its statistics say. For thousands of places it
     * would compile the query, which takes as long as running it. */
    g_autoptr(GString) sql = g_string_new("SET LOCAL jit = off;");
    roux_pg_append(
        sql,
        "SELECT p.ordinal, c.relkind, to_json(ARRAY(SELECT attname FROM pg_attribute"
        "  WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped))%s"
        " FROM unnest(%s) WITH ORDINALITY p(name, ordinal) LEFT JOIN LATERAL ("
        "  SELECT oid, relkind FROM pg_class WHERE relname = p.name::name"
        "  AND relnamespace = (SELECT to_regnamespace(quote_ident(%L))) OFFSET 0) c ON true",
        listed ? ", l.format, l.build_id, l.record" : "", lookup->names->str, lookup->schema);
    if (listed)
        roux_pg_append(sql, " LEFT JOIN %T l ON l.name = p.name", lookup->schema,
                       ROUX_LEDGER_TABLE);
    g_autoptr(PGresult) result = roux_pg_fetch(pg, sql->str, err);
    if (!result)
        return false;

    for (int i = 0; i < PQntuples(result); i++) {
        RouxLedgerRow *row = row_of(lookup, result, i);
        row->exists = !PQgetisnull(result, i, KIND);
        row->is_view = *PQgetvalue(result, i, KIND) == ROUX_PG_VIEW;
        row->columns = row->exists ? parse_names(PQgetvalue(result, i, COLUMNS)) : NULL;
        if (listed) {
            row->format = (int)g_ascii_strtoll(PQgetvalue(result, i, FORMAT), NULL, 10);
            row->build_id = text_or_null(result, i, BUILD_ID);
            row->record = text_or_null(result, i, RECORD);
        }
    }
    return true;
}

static bool read_schema(RouxPg *pg, const char *schema, const RouxPlace *places, size_t n,
                        RouxLedgerRow *rows, RouxError **err)
{
    g_autoptr(GString) names = g_string_new("ARRAY[");
    g_autoptr(GArray) wanted = g_array_new(false, false, sizeof(RouxLedgerRow *));
    for (size_t i = 0; i < n; i++) {
        /* The server would cut a longer name, and so find another table. */
        if (strcmp(roux_conn_schema_of(&pg->base, &places[i]), schema) != 0 ||
            strlen(places[i].name) > roux_postgres_dialect.max_name_bytes)
            continue;
        RouxLedgerRow *row = &rows[i];
        roux_pg_append(names, wanted->len ? ", %L" : "%L", places[i].name);
        g_array_append_val(wanted, row);
    }
    g_string_append_c(names, ']');
    return wanted->len == 0 || run_lookup(pg, &(Lookup){schema, names, wanted}, err);
}

bool roux_pg_read_ledger(RouxConn *conn, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                         RouxError **err)
{
    RouxPg *pg = (RouxPg *)conn;
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < n; i++) {
        const char *schema = roux_conn_schema_of(&pg->base, &places[i]);
        if (g_hash_table_add(done, (char *)schema) &&
            !read_schema(pg, schema, places + i, n - i, rows + i, err))
            return roux_error_wrap(err, "cannot read the ledger of schema \"%s\"", schema);
    }
    return true;
}

bool roux_pg_make_ledger(RouxPg *pg, const char *schema, RouxError **err)
{
    /* IF NOT EXISTS would still demand the right to create schemas. */
    g_autofree char *probe = roux_pg_format("SELECT FROM pg_namespace WHERE nspname = %L", schema);
    g_autoptr(PGresult) found = roux_pg_fetch(pg, probe, err);
    if (!found)
        return false;
    g_autoptr(GString) sql = g_string_new(NULL);
    if (PQntuples(found) == 0)
        roux_pg_append(sql, "CREATE SCHEMA %I;", schema);
    roux_pg_append(sql,
                   "CREATE TABLE IF NOT EXISTS %T (name text COLLATE \"C\" PRIMARY KEY,"
                   " format integer NOT NULL, build_id text, record text)",
                   schema, ROUX_LEDGER_TABLE);
    return roux_pg_run(pg, sql->str, err);
}

void roux_pg_append_ledger_write(GString *sql, const char *schema, const char *name,
                                 const RouxLedgerRow *row)
{
    g_autofree char *format = g_strdup_printf("%d", row->format);
    roux_pg_append(sql,
                   "INSERT INTO %T (name, format, build_id, record) VALUES (%L, %s, %L, %L)"
                   " ON CONFLICT (name) DO UPDATE SET format = excluded.format,"
                   " build_id = excluded.build_id, record = excluded.record;",
                   schema, ROUX_LEDGER_TABLE, name, format, row->build_id, row->record);
}

bool roux_pg_mark_stale(RouxPg *pg, const char *schema, const char *name, bool *listed,
                        RouxError **err)
{
    if (!roux_pg_has_ledger(&pg->base, schema, listed, err))
        return false;
    if (!*listed)
        return true;
    g_autofree char *sql =
        roux_pg_format("UPDATE %T SET build_id = NULL WHERE name = %L RETURNING 1", schema,
                       ROUX_LEDGER_TABLE, name);
    g_autoptr(PGresult) marked = roux_pg_fetch(pg, sql, err);
    *listed = PQntuples(marked) > 0;
    return marked != NULL;
}
