/* The lock, and the commit that publishes tables and ledger together. */
#include "connectors/sqlite/database.h"

#include <sys/stat.h>

#include "base/monitor.h"

bool roux_sqlite_check_schema(const char *schema, RouxError **err)
{
    if (!schema || g_ascii_strcasecmp(schema, "main") == 0)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "a SQLite database has no schema \"%s\"", schema);
    return roux_error_hint(err, "To keep tables apart, use a file of their own: sqlite:%s.db.",
                           schema);
}

bool roux_sqlite_check_places(const RouxPlace *places, size_t n, RouxError **err)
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

bool roux_sqlite_is_staged(const RouxSqlite *self, const char *name)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    return g_hash_table_contains(self->staged, key);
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
    if (!roux_sqlite_check_places(places, n, err))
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
        if (!roux_sqlite_is_staged(self, places[i].name))
            return roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" has no stage to publish",
                                  places[i].name);
        bool found = false;
        if (!roux_sqlite_exists(self, places[i].name, &found, err))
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

bool roux_sqlite_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows,
                         size_t n, RouxError **err)
{
    RouxSqlite *self = (RouxSqlite *)conn;
    if (!roux_monitor_check(conn->monitor, err) || !roux_sqlite_check_locked(self, err) ||
        !check_staged(self, places, n, err) ||
        !roux_sqlite_write_ledger(self, places, rows, n, err) ||
        !roux_sqlite_run(self, "COMMIT", err))
        return false;
    self->locked = false;
    if (self->log_deferred)
        use_log(self); /* or else the next lock does */
    return true;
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
        !roux_sqlite_run_take(self,
                              ROUX_SQLITE_SQL("DROP %s main.%I; DELETE FROM main." ROUX_LEDGER_TABLE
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
