/* Keeps what other people have built on an output. Dropping a table takes its indexes and triggers
 * with it, so they are made again. Views stay, but SQLite does not notice when one breaks. */
#include "connectors/sqlite/database.h"

struct RouxSqliteDependents {
    const GPtrArray *objects; /* the output, then its indexes and triggers */
    const RouxSchema *new_schema;
    bool columns_change;
    GPtrArray *views; /* the names of those that work, and that the change might break */
};

static bool same_names(const GPtrArray *names, const RouxSchema *schema)
{
    if (!names || names->len != schema->n_fields)
        return false;
    for (size_t i = 0; i < names->len; i++) {
        if (g_ascii_strcasecmp(names->pdata[i], schema->fields[i].name) != 0)
            return false;
    }
    return true;
}

static bool view_works(RouxSqlite *self, const char *view, RouxError **err)
{
    g_autofree char *sql = ROUX_SQLITE_SQL("SELECT * FROM main.%I", view);
    g_autoptr(sqlite3_stmt) statement = roux_sqlite_prepare(self, sql, err);
    return statement != NULL;
}

/* Roux's own views are left out: each is built again after its input. */
static GPtrArray *find_views(RouxSqlite *self, const char *output, RouxError **err)
{
    char *sql = ROUX_SQLITE_SQL("SELECT name FROM main.sqlite_schema "
                                "WHERE type = 'view' AND instr(lower(sql), lower(%L))",
                                output);
    GPtrArray *views = roux_sqlite_list_take(self, sql, 0, err);
    for (guint i = views ? views->len : 0; i-- > 0;) {
        if (roux_sqlite_owns(self, views->pdata[i]) || !view_works(self, views->pdata[i], NULL))
            g_ptr_array_remove_index(views, i);
    }
    return views;
}

RouxSqliteDependents *roux_sqlite_dependents_find(RouxSqlite *self, const GPtrArray *objects,
                                                  const RouxSchema *new_schema, RouxError **err)
{
    RouxSqliteDependents found = {.objects = objects, .new_schema = new_schema};
    if (objects->len) {
        const RouxSqliteObject *output = objects->pdata[0];
        g_autoptr(GPtrArray) old_names = roux_sqlite_column_names(self, output->name, NULL);
        found.columns_change = !same_names(old_names, new_schema);
        if (found.columns_change)
            found.views = find_views(self, output->name, err);
        if (found.columns_change && !found.views)
            return NULL;
    }
    return g_memdup2(&found, sizeof found);
}

void roux_sqlite_dependents_free(RouxSqliteDependents *dependents)
{
    if (dependents && dependents->views)
        g_ptr_array_unref(dependents->views);
    g_free(dependents);
}

/* SQLite checks a trigger's body only when it compiles a statement that would fire it. Other
 * faults are not the rebuild's: it may call a function that only its owner's program has. */
static bool triggers_find_columns(RouxSqlite *self, const char *table, const RouxSchema *schema,
                                  RouxError **err)
{
    g_autoptr(GString) update = g_string_new(NULL);
    roux_sql_append(update, &roux_sqlite_dialect, "UPDATE main.%I SET", table);
    for (size_t i = 0; i < schema->n_fields; i++)
        roux_sql_append(update, &roux_sqlite_dialect, "%s %I = NULL", i ? "," : "",
                        schema->fields[i].name);
    g_autofree char *insert = ROUX_SQLITE_SQL("INSERT INTO main.%I DEFAULT VALUES", table);
    g_autofree char *delete = ROUX_SQLITE_SQL("DELETE FROM main.%I", table);

    const char *writes[] = {insert, update->str, delete};
    for (size_t i = 0; i < G_N_ELEMENTS(writes); i++) {
        g_autoptr(sqlite3_stmt) statement = roux_sqlite_prepare(self, writes[i], NULL);
        if (!statement && g_str_has_prefix(sqlite3_errmsg(self->db), "no such column"))
            return roux_sqlite_fail(self, err);
    }
    return true;
}

static bool remake(RouxSqlite *self, const RouxSqliteDependents *dependents,
                   const RouxSqliteObject *object, RouxError **err)
{
    if (!object->sql || g_str_has_prefix(object->name, ROUX_SQLITE_PREFIX))
        return true;
    const RouxSqliteObject *output = dependents->objects->pdata[0];
    bool may_break = object->kind == ROUX_SQLITE_TRIGGER && dependents->columns_change;
    return roux_sqlite_run(self, object->sql, err) &&
           (!may_break || triggers_find_columns(self, output->name, dependents->new_schema, err));
}

static bool refuse(RouxSqliteKind kind, const char *name, RouxError *cause, RouxError **err)
{
    if (cause->code != ROUX_ERROR_SQL)
        return roux_error_take(err, cause);
    const char *noun = roux_sqlite_kind_name(kind);
    roux_error_set(err, ROUX_ERROR_REFUSED,
                   "%s \"%s\", which Roux did not make, would not survive: %s", noun, name,
                   cause->message);
    roux_error_free(cause);
    return roux_error_hint(err, "Change or drop the %s, then try again.", noun);
}

bool roux_sqlite_dependents_restore(RouxSqlite *self, const RouxSqliteDependents *dependents,
                                    RouxError **err)
{
    RouxError *cause = NULL;
    for (size_t i = 1; i < dependents->objects->len; i++) {
        const RouxSqliteObject *object = dependents->objects->pdata[i];
        if (!remake(self, dependents, object, &cause))
            return refuse(object->kind, object->name, cause, err);
    }
    for (size_t i = 0; dependents->views && i < dependents->views->len; i++) {
        if (!view_works(self, dependents->views->pdata[i], &cause))
            return refuse(ROUX_SQLITE_VIEW, dependents->views->pdata[i], cause, err);
    }
    return true;
}
