/* The lock, the ledger, and the commit that publishes tables and ledger together. */
#include "connectors/sqlite/database.h"

#include <sys/stat.h>

#include "base/monitor.h"

static const char *const create_ledger =
    "CREATE TABLE IF NOT EXISTS " ROUX_SQLITE_LEDGER " (name TEXT COLLATE NOCASE PRIMARY KEY, "
    "format INTEGER NOT NULL, build_id TEXT, record TEXT) WITHOUT ROWID";
static const char *const select_row =
    "SELECT format, build_id, record FROM main." ROUX_SQLITE_LEDGER " WHERE name = ?";
static const char *const replace_row =
    "REPLACE INTO main." ROUX_SQLITE_LEDGER " (name, format, build_id, record) VALUES (?, ?, ?, ?)";

bool roux_sqlite_check_schema(const char *schema, RouxError **err)
{
    if (!schema || g_ascii_strcasecmp(schema, "main") == 0)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "a SQLite database has no schema \"%s\"", schema);
    return roux_error_hint(err, "To keep tables apart, use a file of their own: sqlite:%s.db.",
                           schema);
}

static bool check_places(const RouxPlace *places, size_t n, RouxError **err)
{
    for (size_t i = 0; i < n; i++) {
        if (!roux_sqlite_check_schema(places[i].schema, err))
            return false;
        if (sqlite3_strnicmp(places[i].name, ROUX_SQLITE_PREFIX, sizeof ROUX_SQLITE_PREFIX - 1) ==
            0)
            return roux_error_set(err, ROUX_ERROR_USAGE,
                                  "the name \"%s\" is reserved, as are all that start with %s",
                                  places[i].name, ROUX_SQLITE_PREFIX);
    }
    return true;
}

bool roux_sqlite_check_intact(RouxSqlite *self, RouxError **err)
{
    if (!self->locked || !sqlite3_get_autocommit(self->db))
        return true;
    return roux_monitor_check(self->base.monitor, err) &&
           roux_error_set(err, ROUX_ERROR_SQL,
                          "an earlier failure undid all that this recipe had written to %s",
                          self->path);
}

bool roux_sqlite_check_locked(RouxSqlite *self, RouxError **err)
{
    if (!self->locked)
        return roux_error_set(err, ROUX_ERROR_USAGE, "%s is not locked", self->path);
    return roux_sqlite_check_intact(self, err);
}

static bool is_staged(const RouxSqlite *self, const char *name)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    return g_hash_table_contains(self->staged, key);
}

bool roux_sqlite_owns(RouxSqlite *self, const char *name)
{
    if (is_staged(self, name))
        return true;
    g_autoptr(sqlite3_stmt) select = roux_sqlite_prepare(self, select_row, NULL);
    return select && sqlite3_bind_text(select, 1, name, -1, SQLITE_STATIC) == SQLITE_OK &&
           sqlite3_step(select) == SQLITE_ROW;
}

static bool exists(RouxSqlite *self, const char *name, bool *found, RouxError **err)
{
    g_autoptr(GPtrArray) objects = roux_sqlite_objects(self, name, err);
    *found = objects && objects->len;
    return objects != NULL;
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
    if (!exists(self, ROUX_SQLITE_LEDGER, &has_ledger, err))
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
    return check_places(places, n, err) && roux_sqlite_begin_step(self, err) &&
           roux_sqlite_end_step(self, read_rows(self, places, n, rows, err), err);
}

/* Only a database that Roux writes to is switched to WAL, which lets readers carry on. There, a
 * commit without a sync can be lost to a power cut, but only whole. */
static bool use_log(RouxSqlite *self)
{
    return roux_sqlite_run(self, "PRAGMA main.journal_mode = WAL; PRAGMA main.synchronous = NORMAL",
                           NULL);
}

static bool is_empty(const RouxSqlite *self)
{
    struct stat status;
    return stat(self->path, &status) == 0 && status.st_size == 0;
}

static bool begin_writing(RouxSqlite *self)
{
    /* With foreign keys on, dropping a table would cascade into its children. */
    sqlite3_db_config(self->db, SQLITE_DBCONFIG_ENABLE_FKEY, 0, NULL);
    /* The log has every page written twice, for the sake of readers that an empty file lacks. */
    self->log_deferred = is_empty(self);
    return (self->log_deferred || use_log(self)) && roux_sqlite_run(self, "BEGIN IMMEDIATE", NULL);
}

bool roux_sqlite_lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err)
{
    RouxSqlite *self = (RouxSqlite *)conn;
    if (!check_places(places, n, err))
        return false;
    if (sqlite3_db_readonly(self->db, "main"))
        return roux_error_set(err, ROUX_ERROR_REFUSED, "%s is read-only", self->path);

    /* The busy handler does most of the waiting, but SQLite skips it where it fears a deadlock. */
    for (int attempt = 0; !begin_writing(self); attempt++) {
        if (sqlite3_errcode(self->db) != SQLITE_BUSY)
            return roux_sqlite_fail(self, err);
        if (!roux_monitor_pause(conn->monitor, attempt, err))
            return false;
    }
    self->locked = true;
    if (roux_sqlite_schema_version(self, &self->locked_version, err))
        return true;
    roux_sqlite_unlock(conn);
    return false;
}

/* One commit takes every stage, so the places must be exactly those. */
static bool check_staged(RouxSqlite *self, const RouxPlace *places, size_t n, RouxError **err)
{
    for (size_t i = 0; i < n; i++) {
        if (!is_staged(self, places[i].name))
            return roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" has no stage to publish",
                                  places[i].name);
        bool found = false;
        if (!exists(self, places[i].name, &found, err))
            return false;
        if (!found) {
            roux_error_set(err, ROUX_ERROR_SQL, "output \"%s\" was dropped after it was written",
                           places[i].name);
            return roux_error_hint(err, "Leave out the statement that drops or renames it.");
        }
    }
    return n == g_hash_table_size(self->staged) ||
           roux_error_set(err, ROUX_ERROR_USAGE, "SQLite cannot publish only some of its stages");
}

static bool write_rows(RouxSqlite *self, const RouxPlace *places, const RouxLedgerRow *rows,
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

bool roux_sqlite_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows,
                         size_t n, RouxError **err)
{
    RouxSqlite *self = (RouxSqlite *)conn;
    if (!roux_monitor_check(conn->monitor, err) || !roux_sqlite_check_locked(self, err) ||
        !check_staged(self, places, n, err) || !write_rows(self, places, rows, n, err) ||
        !roux_sqlite_run(self, "COMMIT", err))
        return false;
    self->locked = false;
    if (self->log_deferred)
        use_log(self); /* or else the next lock does */
    return true;
}

bool roux_sqlite_has_ledger(RouxConn *conn, const char *schema, bool *found, RouxError **err)
{
    RouxSqlite *self = (RouxSqlite *)conn;
    return roux_sqlite_check_schema(schema, err) && roux_sqlite_begin_step(self, err) &&
           roux_sqlite_end_step(self, exists(self, ROUX_SQLITE_LEDGER, found, err), err);
}

/* The lock's transaction is the stage. */
bool roux_sqlite_amend(RouxConn *conn, const RouxPlace *place, RouxError **err)
{
    RouxSqlite *self = (RouxSqlite *)conn;
    g_hash_table_add(self->staged, g_ascii_strdown(place->name, -1));
    return roux_sqlite_check_locked(self, err);
}

bool roux_sqlite_drop(RouxConn *conn, const RouxPlace *place, bool is_view, RouxError **err)
{
    RouxSqlite *self = (RouxSqlite *)conn;
    g_autoptr(GPtrArray) objects = roux_sqlite_objects(self, place->name, err);
    if (!objects)
        return false;
    g_ptr_array_set_size(objects,
                         (int)MIN(objects->len, 1)); /* its indexes and triggers go with it */
    g_autoptr(RouxSqliteDependents) dependents =
        roux_sqlite_dependents_find(self, objects, &(RouxSchema){0}, err);
    self->catalog_version = -1;
    if (!dependents ||
        !roux_sqlite_run_take(
            self,
            ROUX_SQLITE_SQL("DROP %s main.%I; DELETE FROM main." ROUX_SQLITE_LEDGER
                            " WHERE name = %L",
                            is_view ? "VIEW" : "TABLE", place->name, place->name),
            err) ||
        !roux_sqlite_dependents_restore(self, dependents, err) ||
        !roux_sqlite_run(self, "COMMIT", err))
        return false;
    self->locked = false;
    return true;
}

void roux_sqlite_unlock(RouxConn *conn)
{
    RouxSqlite *self = (RouxSqlite *)conn;
    if (self->locked) {
        roux_sqlite_run(self, "ROLLBACK", NULL); /* fails only if SQLite has done so itself */
        if (self->catalog_version != self->locked_version)
            self->catalog_version = -1;
    }
    self->locked = false;
    g_hash_table_remove_all(self->staged);
}
