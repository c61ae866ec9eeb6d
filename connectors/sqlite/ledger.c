/* The ledger, and what stands at the places that it lists. */
#include "connectors/sqlite/database.h"

static const char *const create_ledger =
    "CREATE TABLE IF NOT EXISTS " ROUX_LEDGER_TABLE " (name TEXT COLLATE NOCASE PRIMARY KEY, "
    "format INTEGER NOT NULL, build_id TEXT, record TEXT) WITHOUT ROWID";
static const char *const select_row =
    "SELECT format, build_id, record FROM main." ROUX_LEDGER_TABLE " WHERE name = ?";
static const char *const replace_row =
    "REPLACE INTO main." ROUX_LEDGER_TABLE " (name, format, build_id, record) VALUES (?, ?, ?, ?)";

bool roux_sqlite_owns(RouxSqlite *self, const char *name)
{
    if (roux_sqlite_is_staged(self, name))
        return true;
    g_autoptr(sqlite3_stmt) select = roux_sqlite_prepare(self, select_row, NULL);
    return select && sqlite3_bind_text(select, 1, name, -1, SQLITE_STATIC) == SQLITE_OK &&
           sqlite3_step(select) == SQLITE_ROW;
}

/* A view's columns follow those of its tables, so they say nothing of who made it. */
static bool describe_place(RouxSqlite *self, const char *name, RouxLedgerRow *row, RouxError **err)
{
    g_autoptr(GPtrArray) objects = roux_sqlite_objects(self, name, err);
    if (!objects || !objects->len)
        return objects != NULL;
    const RouxSqliteObject *object = objects->pdata[0];
    row->exists = true;
    row->is_view = object->kind == ROUX_SQLITE_VIEW;
    if (row->is_view)
        return true;
    /* An index or a virtual table has none of the columns that Roux made. */
    GPtrArray *names = object->kind == ROUX_SQLITE_TABLE && object->root_page
                           ? roux_sqlite_list_take(
                                 self, ROUX_SQLITE_SQL("PRAGMA main.table_info(%I)", name), 1, err)
                           : g_ptr_array_new();
    if (!names)
        return false;
    g_ptr_array_add(names, NULL);
    row->columns = (char **)g_ptr_array_free(names, false);
    return true;
}

static bool read_row(RouxSqlite *self, sqlite3_stmt *select, const char *name, RouxLedgerRow *row,
                     RouxError **err)
{
    sqlite3_reset(select);
    sqlite3_bind_text(select, 1, name, -1, SQLITE_STATIC);
    RouxRead read = roux_sqlite_step(self, select, err);
    if (read == ROUX_READ_BATCH) {
        row->format = sqlite3_column_int(select, 0);
        row->build_id = g_strdup((const char *)sqlite3_column_text(select, 1));
        row->record = g_strdup((const char *)sqlite3_column_text(select, 2));
    }
    return read != ROUX_READ_FAILED;
}

static bool read_rows(RouxSqlite *self, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                      RouxError **err)
{
    bool has_ledger = false;
    if (!roux_sqlite_exists(self, ROUX_LEDGER_TABLE, &has_ledger, err))
        return false;
    g_autoptr(sqlite3_stmt) select = has_ledger ? roux_sqlite_prepare(self, select_row, err) : NULL;
    if (has_ledger && !select)
        return roux_error_wrap(err, "cannot read the ledger of %s", self->path);
    for (size_t i = 0; i < n; i++) {
        if (!describe_place(self, places[i].name, &rows[i], err) ||
            (select && !read_row(self, select, places[i].name, &rows[i], err)))
            return false;
    }
    return true;
}

bool roux_sqlite_read_ledger(RouxConn *conn, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                             RouxError **err)
{
    RouxSqlite *self = (RouxSqlite *)conn;
    /* The step makes it one snapshot. */
    return roux_sqlite_check_places(places, n, err) && roux_sqlite_begin_step(self, err) &&
           roux_sqlite_end_step(self, read_rows(self, places, n, rows, err), err);
}

bool roux_sqlite_has_ledger(RouxConn *conn, const char *schema, bool *found, RouxError **err)
{
    RouxSqlite *self = (RouxSqlite *)conn;
    return roux_sqlite_check_schema(schema, err) && roux_sqlite_begin_step(self, err) &&
           roux_sqlite_end_step(self, roux_sqlite_exists(self, ROUX_LEDGER_TABLE, found, err), err);
}

bool roux_sqlite_write_ledger(RouxSqlite *self, const RouxPlace *places, const RouxLedgerRow *rows,
                              size_t n, RouxError **err)
{
    if (!roux_sqlite_run(self, create_ledger, err))
        return false;
    g_autoptr(sqlite3_stmt) replace = roux_sqlite_prepare(self, replace_row, err);
    if (!replace)
        return false;
    for (size_t i = 0; i < n; i++) {
        sqlite3_reset(replace);
        sqlite3_bind_text(replace, 1, places[i].name, -1, SQLITE_STATIC);
        sqlite3_bind_int(replace, 2, rows[i].format);
        sqlite3_bind_text(replace, 3, rows[i].build_id, -1, SQLITE_STATIC);
        sqlite3_bind_text(replace, 4, rows[i].record, -1, SQLITE_STATIC);
        if (roux_sqlite_step(self, replace, err) == ROUX_READ_FAILED)
            return false;
    }
    return true;
}
