/* It is a virtual table. Unless it streams, a temporary table of the same name hides that, and
 * holds its rows, as SQLite can then index them for a join. */
#include "eventstore/sql/inlet.h"

#include "eventstore/sql/functions.h"

typedef struct {
    sqlite3_vtab base;
    RouxInlet *inlet;
} Table;

typedef struct {
    sqlite3_vtab_cursor base;
    RouxInlet *inlet;
    RouxEventQuery *query;
    RouxEventRows rows; /* from the current one on; none: the end */
    int64_t n_passed;
    GString *scratch;
} Cursor;

static int table_open(sqlite3 *db, void *data, G_GNUC_UNUSED int n_words,
                      G_GNUC_UNUSED const char *const *words, sqlite3_vtab **opened,
                      G_GNUC_UNUSED char **message)
{
    Table *table = g_new(Table, 1);
    *table = (Table){.inlet = data};
    g_autoptr(GString) columns = g_string_new("CREATE TABLE inlet(");
    for (size_t i = 0; i < table->inlet->outputs->len; i++)
        g_string_append_printf(columns, "c%zu,", i);
    columns->str[columns->len - 1] = ')';
    int status = sqlite3_declare_vtab(db, columns->str);
    if (status != SQLITE_OK)
        g_free(g_steal_pointer(&table));
    *opened = (sqlite3_vtab *)table;
    return status;
}

static int table_close(sqlite3_vtab *table)
{
    g_free((Table *)table);
    return SQLITE_OK;
}

/* So dear that SQLite makes it the outermost loop. */
static int table_price(G_GNUC_UNUSED sqlite3_vtab *table, sqlite3_index_info *scan)
{
    scan->estimatedCost = 1e30;
    scan->estimatedRows = 1000000;
    return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **opened)
{
    Cursor *cursor = g_new(Cursor, 1);
    *cursor = (Cursor){.inlet = ((Table *)table)->inlet, .scratch = g_string_new(NULL)};
    *opened = &cursor->base;
    return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *base)
{
    Cursor *cursor = (Cursor *)base;
    roux_event_query_free(cursor->query);
    g_string_free(cursor->scratch, true);
    g_free(cursor);
    return SQLITE_OK;
}

static int cursor_fetch(Cursor *cursor)
{
    RouxInlet *inlet = cursor->inlet;
    RouxRead read = roux_event_query_next(cursor->query, &cursor->rows, &inlet->error);
    if (read != ROUX_READ_BATCH)
        cursor->rows.n_rows = 0;
    inlet->stats = roux_event_query_stats(cursor->query);
    bool goes_on = read != ROUX_READ_FAILED && inlet->watch(inlet->data, inlet, &inlet->error);
    return goes_on ? SQLITE_OK : SQLITE_ERROR;
}

static int cursor_start(sqlite3_vtab_cursor *base, G_GNUC_UNUSED int index,
                        G_GNUC_UNUSED const char *index_name, G_GNUC_UNUSED int n_keys,
                        G_GNUC_UNUSED sqlite3_value **keys)
{
    Cursor *cursor = (Cursor *)base;
    const RouxInlet *inlet = cursor->inlet;
    if (!inlet->plan)
        return SQLITE_OK;
    roux_event_query_free(cursor->query);
    cursor->query = roux_event_query_new(inlet->table, inlet->plan, inlet->monitor);
    cursor->n_passed = 0;
    return cursor_fetch(cursor);
}

static int cursor_step(sqlite3_vtab_cursor *base)
{
    Cursor *cursor = (Cursor *)base;
    cursor->n_passed++;
    cursor->rows.data += cursor->inlet->outputs->len;
    return --cursor->rows.n_rows ? SQLITE_OK : cursor_fetch(cursor);
}

static int cursor_has_ended(sqlite3_vtab_cursor *base)
{
    return !((Cursor *)base)->rows.n_rows;
}

static int cursor_value(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    Cursor *cursor = (Cursor *)base;
    roux_datum_give(result, cursor->rows.data[column], cursor->scratch);
    return SQLITE_OK;
}

static int cursor_place(sqlite3_vtab_cursor *base, sqlite3_int64 *place)
{
    *place = ((Cursor *)base)->n_passed;
    return SQLITE_OK;
}

static const sqlite3_module inlet_module = {
    .xConnect = table_open,
    .xDisconnect = table_close,
    .xBestIndex = table_price,
    .xOpen = cursor_open,
    .xClose = cursor_close,
    .xFilter = cursor_start,
    .xNext = cursor_step,
    .xEof = cursor_has_ended,
    .xColumn = cursor_value,
    .xRowid = cursor_place,
};

static bool store_rows(const RouxInlet *inlet, sqlite3 *db)
{
    const char *name = inlet->name;
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "CREATE TABLE temp.%s AS SELECT * FROM main.%s;", name, name);
    for (size_t i = 0; i < inlet->indexes->len; i++)
        g_string_append_printf(sql, "CREATE INDEX temp.%s_%zu ON %s (%s);", name, i, name,
                               (const char *)inlet->indexes->pdata[i]);
    return sqlite3_exec(db, sql->str, NULL, NULL, NULL) == SQLITE_OK;
}

bool roux_inlet_open(RouxInlet *inlet, sqlite3 *db)
{
    return sqlite3_create_module(db, inlet->name, &inlet_module, inlet) == SQLITE_OK &&
           (inlet->streams || store_rows(inlet, db));
}

void roux_inlet_close(RouxInlet *inlet, sqlite3 *db)
{
    g_autofree char *drop = g_strconcat("DROP TABLE IF EXISTS temp.", inlet->name, NULL);
    if (!inlet->streams)
        sqlite3_exec(db, drop, NULL, NULL, NULL);
    sqlite3_create_module(db, inlet->name, NULL, NULL);
    g_clear_pointer(&inlet->error, roux_error_free);
}
