/* Running statements, and saying what went wrong. */
#include "connectors/sqlite/database.h"

bool roux_sqlite_fail(RouxSqlite *self, RouxError **err)
{
    RouxError *fault = roux_sqlite_take_udf_fault(self);
    if (fault)
        return roux_error_take(err, fault);
    const char *message = sqlite3_errmsg(self->db);
    switch (sqlite3_errcode(self->db)) {
    case SQLITE_INTERRUPT:
    case SQLITE_BUSY:
        return roux_monitor_check(self->base.monitor, err) &&
               roux_error_set(err, ROUX_ERROR_CONNECTION, "%s: %s", self->path, message);
    case SQLITE_FULL:
        roux_error_set(err, ROUX_ERROR_IO, "cannot write to %s: the disk is full", self->path);
        return roux_error_hint(err, "Free some space there, or in the temporary folder. A rebuild "
                                    "needs room for the new table beside the old one.");
    case SQLITE_IOERR:
        roux_error_set(err, ROUX_ERROR_IO, "cannot read or write %s: %s", self->path, message);
        return roux_error_hint(err, "Check the disk, its free space, and any quota on it.");
    case SQLITE_CANTOPEN:
        return roux_error_set(err, ROUX_ERROR_IO, "cannot open %s, or a file that it needs: %s",
                              self->path, g_strerror(sqlite3_system_errno(self->db)));
    case SQLITE_NOTADB:
        return roux_error_set(err, ROUX_ERROR_DATA, "%s is not a SQLite database", self->path);
    case SQLITE_CORRUPT:
        return roux_error_set(err, ROUX_ERROR_DATA, "%s is damaged: %s", self->path, message);
    case SQLITE_READONLY:
        return roux_error_set(err, ROUX_ERROR_SQL, "%s is read-only", self->path);
    case SQLITE_NOMEM:
    case SQLITE_TOOBIG:
        return roux_error_set(err, ROUX_ERROR_LIMIT, "%s", message);
    case SQLITE_AUTH:
        roux_error_set(err, ROUX_ERROR_SQL, "a recipe cannot begin or end a transaction here");
        return roux_error_hint(err, "Leave the statement out: all that a recipe does in its "
                                    "output's database is one transaction already.");
    default:
        return roux_error_set(err, ROUX_ERROR_SQL, "%s", message);
    }
}

sqlite3_stmt *roux_sqlite_prepare(RouxSqlite *self, const char *sql, RouxError **err)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(self->db, sql, -1, &statement, NULL) != SQLITE_OK)
        roux_sqlite_fail(self, err);
    return statement;
}

RouxRead roux_sqlite_step(RouxSqlite *self, sqlite3_stmt *statement, RouxError **err)
{
    int status = sqlite3_step(statement);
    if (status == SQLITE_ROW)
        return ROUX_READ_BATCH;
    if (status == SQLITE_DONE)
        return ROUX_READ_END;
    roux_sqlite_fail(self, err);
    return ROUX_READ_FAILED;
}

bool roux_sqlite_run(RouxSqlite *self, const char *sql, RouxError **err)
{
    return sqlite3_exec(self->db, sql, NULL, NULL, NULL) == SQLITE_OK ||
           roux_sqlite_fail(self, err);
}

bool roux_sqlite_run_take(RouxSqlite *self, char *sql, RouxError **err)
{
    bool ok = roux_sqlite_run(self, sql, err);
    g_free(sql);
    return ok;
}

GPtrArray *roux_sqlite_list_take(RouxSqlite *self, char *sql, int column, RouxError **err)
{
    g_autoptr(sqlite3_stmt) statement = roux_sqlite_prepare(self, sql, err);
    g_free(sql);
    if (!statement)
        return NULL;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    RouxRead read;
    while ((read = roux_sqlite_step(self, statement, err)) == ROUX_READ_BATCH)
        g_ptr_array_add(texts, g_strdup((const char *)sqlite3_column_text(statement, column)));
    return read == ROUX_READ_END ? g_steal_pointer(&texts) : NULL;
}

GPtrArray *roux_sqlite_column_names(RouxSqlite *self, const char *table, RouxError **err)
{
    return roux_sqlite_list_take(self, ROUX_SQLITE_SQL("PRAGMA table_info(%I)", table), 1, err);
}

static bool is_blank(RouxSqlite *self, const char *sql)
{
    g_autoptr(sqlite3_stmt) statement = NULL;
    return sqlite3_prepare_v2(self->db, sql, -1, &statement, NULL) == SQLITE_OK && !statement;
}

sqlite3_stmt *roux_sqlite_prepare_user(RouxSqlite *self, const char *sql, RouxError **err)
{
    g_autoptr(sqlite3_stmt) statement = NULL;
    const char *rest = NULL;
    self->in_user_sql = true;
    int status = sqlite3_prepare_v2(self->db, sql, -1, &statement, &rest);
    /* The fault may lie in this connection's copy of the schema, which only a read renews. */
    if (status == SQLITE_ERROR &&
        roux_sqlite_run(self, "SELECT 1 FROM sqlite_schema LIMIT 1", NULL))
        status = sqlite3_prepare_v2(self->db, sql, -1, &statement, &rest);
    self->in_user_sql = false;

    if (status != SQLITE_OK) {
        roux_sqlite_fail_in(self, sql, err);
        return NULL;
    }
    if (!statement || !is_blank(self, rest)) {
        roux_error_set(err, ROUX_ERROR_SQL, "expected exactly one statement");
        roux_error_sql(err, sql, statement ? rest - sql : -1);
        return NULL;
    }
    if (sqlite3_bind_parameter_count(statement) > 0) { /* SQLite would take it for NULL */
        const char *name = sqlite3_bind_parameter_name(statement, 1);
        roux_error_set(err, ROUX_ERROR_SQL, "parameter %s has no value", name ? name : "?");
        roux_error_hint(err, "A parameter is written :name.");
        roux_error_sql(err, sql, -1);
        return NULL;
    }
    return g_steal_pointer(&statement);
}

bool roux_sqlite_begin_step(RouxSqlite *self, RouxError **err)
{
    return roux_sqlite_check_intact(self, err) && roux_sqlite_run(self, "SAVEPOINT roux_step", err);
}

bool roux_sqlite_end_step(RouxSqlite *self, bool keep, RouxError **err)
{
    if (keep && roux_sqlite_run(self, "RELEASE roux_step", err))
        return true;
    self->catalog_version = -1;
    /* Half a step must never be committed, so if it cannot be undone, everything is. */
    if (!roux_sqlite_run(self, "ROLLBACK TO roux_step; RELEASE roux_step", NULL))
        roux_sqlite_run(self, "ROLLBACK", NULL);
    return false;
}
