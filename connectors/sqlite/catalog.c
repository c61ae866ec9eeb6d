/* An index by name on sqlite_schema, which has none: without it, each of n outputs would cost a
 * scan of n rows. It may list rows that are gone, so each is read again before it is believed. */
#include "connectors/sqlite/database.h"

static const char *const kind_names[] = {
    [ROUX_SQLITE_TABLE] = "table",
    [ROUX_SQLITE_VIEW] = "view",
    [ROUX_SQLITE_INDEX] = "index",
    [ROUX_SQLITE_TRIGGER] = "trigger",
};

const char *roux_sqlite_kind_name(RouxSqliteKind kind)
{
    return kind_names[kind];
}

static const char *text_at(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

bool roux_sqlite_schema_version(RouxSqlite *self, int64_t *version, RouxError **err)
{
    g_autoptr(sqlite3_stmt) row = roux_sqlite_prepare(self, "PRAGMA main.schema_version", err);
    if (!row || roux_sqlite_step(self, row, err) == ROUX_READ_FAILED)
        return false;
    *version = (uint32_t)sqlite3_column_int64(row, 0);
    return true;
}

static void list_under(RouxSqlite *self, const char *name, int64_t rowid)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    GArray *rowids = g_hash_table_lookup(self->catalog, key);
    if (!rowids) {
        rowids = g_array_new(false, false, sizeof rowid);
        g_hash_table_insert(self->catalog, g_steal_pointer(&key), rowids);
    }
    for (size_t i = 0; i < rowids->len; i++) {
        if (g_array_index(rowids, int64_t, i) == rowid)
            return;
    }
    g_array_append_val(rowids, rowid);
}

/* Lists rows from the newest back: all of them, or for as long as they belong to `only`. */
static bool list_rows(RouxSqlite *self, const char *only, RouxError **err)
{
    g_autoptr(sqlite3_stmt) row = roux_sqlite_prepare(
        self, "SELECT rowid, name, tbl_name FROM main.sqlite_schema ORDER BY rowid DESC", err);
    if (!row)
        return false;
    RouxRead read;
    while ((read = roux_sqlite_step(self, row, err)) == ROUX_READ_BATCH) {
        if (only && g_ascii_strcasecmp(text_at(row, 2), only) != 0)
            break;
        list_under(self, text_at(row, 1), sqlite3_column_int64(row, 0));
        list_under(self, text_at(row, 2), sqlite3_column_int64(row, 0));
    }
    return read != ROUX_READ_FAILED &&
           roux_sqlite_schema_version(self, &self->catalog_version, err);
}

bool roux_sqlite_catalog_update(RouxSqlite *self, const char *name, RouxError **err)
{
    return self->catalog_version < 0 || list_rows(self, name, err);
}

static bool refresh(RouxSqlite *self, RouxError **err)
{
    int64_t version = 0;
    if (!roux_sqlite_schema_version(self, &version, err))
        return false;
    if (version == self->catalog_version)
        return true;
    self->catalog_version = -1;
    g_hash_table_remove_all(self->catalog);
    return list_rows(self, NULL, err);
}

static void free_object(void *data)
{
    RouxSqliteObject *object = data;
    g_free(object->name);
    g_free(object->sql);
    g_free(object);
}

static RouxSqliteObject *object_at(sqlite3_stmt *row)
{
    RouxSqliteObject *object = g_new0(RouxSqliteObject, 1);
    while (object->kind < ROUX_SQLITE_TRIGGER &&
           g_strcmp0(kind_names[object->kind], text_at(row, 0)) != 0)
        object->kind++;
    object->name = g_strdup(text_at(row, 1));
    object->sql = g_strdup(text_at(row, 2));
    object->root_page = sqlite3_column_int64(row, 3);
    return object;
}

static int by_kind(const void *a, const void *b)
{
    return (int)(*(RouxSqliteObject *const *)a)->kind - (int)(*(RouxSqliteObject *const *)b)->kind;
}

static int by_age(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

GPtrArray *roux_sqlite_objects(RouxSqlite *self, const char *name, RouxError **err)
{
    if (!refresh(self, err))
        return NULL;
    g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func(free_object);
    g_autofree char *key = g_ascii_strdown(name, -1);
    GArray *rowids = g_hash_table_lookup(self->catalog, key);
    if (!rowids)
        return g_steal_pointer(&objects);

    /* An index takes up a name that a table could have; a trigger does not. */
    g_autoptr(sqlite3_stmt) row = roux_sqlite_prepare(
        self,
        "SELECT type, name, sql, rootpage FROM main.sqlite_schema WHERE rowid = ?1 AND "
        "(tbl_name = ?2 COLLATE NOCASE OR (name = ?2 COLLATE NOCASE AND type = 'index'))",
        err);
    if (!row)
        return NULL;
    sqlite3_bind_text(row, 2, name, -1, SQLITE_STATIC);
    g_array_sort(rowids, by_age); /* it decides the order in which triggers fire */
    for (size_t i = 0; i < rowids->len; i++) {
        sqlite3_bind_int64(row, 1, g_array_index(rowids, int64_t, i));
        RouxRead read = roux_sqlite_step(self, row, err);
        if (read == ROUX_READ_FAILED)
            return NULL;
        if (read == ROUX_READ_BATCH)
            g_ptr_array_add(objects, object_at(row));
        sqlite3_reset(row);
    }
    g_ptr_array_sort(objects, by_kind);
    return g_steal_pointer(&objects);
}

bool roux_sqlite_exists(RouxSqlite *self, const char *name, bool *found, RouxError **err)
{
    g_autoptr(GPtrArray) objects = roux_sqlite_objects(self, name, err);
    *found = objects && objects->len;
    return objects != NULL;
}
