#include "connectors/trino/catalog.h"

#include "connectors/trino/statement.h"

/* Past these, Trino lists the whole schema sooner than it looks up each name. */
enum { MAX_FILTERED_NAMES = 100, MAX_COMMENT_LOOKUPS = 8 };

void roux_trino_append_filter(GString *sql, const char *column, const GPtrArray *names)
{
    if (!names || names->len > MAX_FILTERED_NAMES)
        return;
    roux_trino_append(sql, " AND %s IN (", column);
    for (guint i = 0; i < names->len; i++)
        roux_trino_append(sql, i ? ", %L" : "%L", (char *)names->pdata[i]);
    g_string_append_c(sql, ')');
}

/* The query gives a table's name, and something about it. */
static json_t *fetch_by_table(RouxTrino *trino, const GString *sql, RouxError **err)
{
    g_autoptr(json_t) rows = roux_trino_fetch(trino, sql->str, err);
    json_t *by_table = rows ? json_object() : NULL;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        json_object_set(by_table, roux_trino_cell(row, 0), json_array_get(row, 1));
    }
    return by_table;
}

static GString *select_about_tables(RouxTrinoScope scope, const char *value, const char *view)
{
    GString *sql = g_string_new(NULL);
    roux_trino_append(sql,
                      "SELECT table_name, %s FROM %I.information_schema.%s WHERE table_schema = %L",
                      value, scope.catalog, view, scope.schema);
    roux_trino_append_filter(sql, "table_name", scope.names);
    return sql;
}

json_t *roux_trino_list_tables(RouxTrino *trino, RouxTrinoScope scope, RouxError **err)
{
    g_autoptr(GString) sql = select_about_tables(scope, "table_type", "tables");
    return fetch_by_table(trino, sql, err);
}

json_t *roux_trino_list_columns(RouxTrino *trino, RouxTrinoScope scope, RouxError **err)
{
    g_autoptr(GString) sql =
        select_about_tables(scope, "array_agg(column_name ORDER BY ordinal_position)", "columns");
    return fetch_by_table(trino, g_string_append(sql, " GROUP BY 1"), err);
}

json_t *roux_trino_list_comments(RouxTrino *trino, RouxTrinoScope scope, RouxError **err)
{
    g_autofree char *all =
        roux_trino_format("SELECT table_name, comment FROM system.metadata.table_comments"
                          " WHERE catalog_name = %L AND schema_name = %L",
                          scope.catalog, scope.schema);
    bool are_few = scope.names && scope.names->len <= MAX_COMMENT_LOOKUPS;
    g_autoptr(GString) sql = g_string_new(are_few ? NULL : all);
    /* This table takes no notice of IN. */
    for (guint i = 0; are_few && i < scope.names->len; i++)
        roux_trino_append(sql, "%s%s AND table_name = %L", i ? " UNION ALL " : "", all,
                          (char *)scope.names->pdata[i]);
    return fetch_by_table(trino, sql, err);
}

RouxTrinoKind roux_trino_kind(const json_t *tables, const char *name)
{
    const char *type = json_string_value(json_object_get(tables, name));
    if (!type)
        return ROUX_TRINO_NOTHING;
    return g_str_equal(type, "VIEW") ? ROUX_TRINO_VIEW : ROUX_TRINO_TABLE;
}

const char *roux_trino_keyword(RouxTrinoKind kind)
{
    return kind == ROUX_TRINO_VIEW ? "VIEW" : "TABLE";
}
