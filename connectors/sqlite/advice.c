/* Positions and hints for the errors that a slip in a name causes. SQLite gives these errors no
 * code of their own, so they are known by their text. */
#include "connectors/sqlite/database.h"

#include "base/suggest.h"
#include "sql/sql.h"

static const char *after(const char *message, const char *prefix)
{
    return g_str_has_prefix(message, prefix) ? message + strlen(prefix) : NULL;
}

static bool suggest(const char *typed, const GPtrArray *names, RouxError **err)
{
    const char *dot = strrchr(typed, '.');
    const char *const *list = (const char *const *)names->pdata;
    const char *nearest = roux_nearest_name(typed, list, names->len);
    if (!nearest && dot)
        nearest = roux_nearest_name(dot + 1, list, names->len);
    /* A name that is right as it stands is out of scope, or has the wrong qualifier. */
    if (!nearest || g_ascii_strcasecmp(nearest, dot ? dot + 1 : typed) == 0)
        return false;
    roux_error_hint(err, "Did you mean \"%s\"?", nearest);
    return true;
}

/* The columns that the statement's own CTEs and subqueries make. */
static GPtrArray *find_aliases(const char *sql)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) tokens = roux_sql_tokenize(&roux_sqlite_dialect, sql, NULL);
    for (const RouxToken *at = &g_array_index(tokens, RouxToken, 0); at->kind != ROUX_TOKEN_END;
         at++)
        if (roux_token_is(at, "as") && roux_token_is_name(at + 1) &&
            roux_token_is(at + 2, ", from"))
            g_ptr_array_add(names, roux_token_unquote(at + 1));
    return names;
}

static void advise_on_column(RouxSqlite *self, const char *typed, const char *sql,
                             const GArray *tables, bool quoted, RouxError **err)
{
    g_autoptr(GPtrArray) names = find_aliases(sql);
    for (size_t i = 0; i < tables->len; i++) {
        const char *table = g_array_index(tables, RouxTableRef, i).name;
        GPtrArray *columns = roux_sqlite_column_names(self, table, NULL);
        if (columns)
            g_ptr_array_extend_and_steal(names, columns);
    }
    if (!suggest(typed, names, err) && quoted)
        roux_error_hint(err, "Double quotes make a name. Text goes in single quotes.");
}

/* Returns the table's position, or -1. */
static long advise_on_table(RouxSqlite *self, const char *typed, const GArray *tables,
                            RouxError **err)
{
    g_autoptr(GPtrArray) names = roux_sqlite_list_take(
        self, g_strdup("SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')"), 0, NULL);
    if (names)
        suggest(typed, names, err);

    const char *dot = strchr(typed, '.');
    for (size_t i = 0; i < tables->len; i++) {
        const RouxTableRef *table = &g_array_index(tables, RouxTableRef, i);
        if (g_ascii_strcasecmp(table->name, table->qualified && dot ? dot + 1 : typed) == 0)
            return (long)table->span.start;
    }
    return -1;
}

/* For a fault inside a view, SQLite gives a position in the view's text. */
static long position_in(RouxSqlite *self, const char *sql, const char *column)
{
    long offset = sqlite3_error_offset(self->db);
    if (offset < 0 || (size_t)offset > strlen(sql))
        return -1;
    const char *name = sql + offset + (sql[offset] && strchr("\"`[", sql[offset]));
    return !column || sqlite3_strnicmp(name, column, (int)strcspn(column, ".\"`")) == 0 ? offset
                                                                                        : -1;
}

bool roux_sqlite_fail_in(RouxSqlite *self, const char *sql, RouxError **err)
{
    roux_sqlite_fail(self, err);
    g_autofree char *message = g_strdup(sqlite3_errmsg(self->db));
    const char *column = after(message, "no such column: ");
    const char *table = after(message, "no such table: ");
    long offset = g_str_equal(message, "incomplete input") ? (long)strlen(sql)
                                                           : position_in(self, sql, column);

    if (after(message, "unsafe use of "))
        roux_error_hint(err, "A view, an index or a trigger cannot call it. Call it in the query.");

    g_autoptr(GPtrArray) statements =
        column || table ? roux_sql_scan(&roux_sqlite_dialect, sql, NULL) : NULL;
    if (statements && statements->len) {
        const GArray *tables = ((const RouxStatement *)statements->pdata[0])->tables;
        if (column)
            advise_on_column(self, column, sql, tables, offset >= 0 && sql[offset] == '"', err);
        else
            offset = advise_on_table(self, table, tables, err);
    }
    return roux_error_sql(err, sql, offset);
}
