#include "connectors/postgres/refill.h"

#include "connectors/postgres/stage.h"

static gboolean index_matches(const void *index_name, const void *columns_sql)
{
    g_autofree char *prefix = roux_pg_index_prefix(columns_sql);
    return g_str_has_prefix(index_name, prefix);
}

static gboolean columns_match(const void *columns_sql, const void *index_name)
{
    return index_matches(index_name, columns_sql);
}

bool roux_pg_refill(RouxPg *pg, const RouxPgOutput *output, const RouxPgTarget *target,
                    RouxError **err)
{
    /* One statement, so that foreign keys are checked only once the new rows are in; the count
     * makes the DELETE run first. A policy that would hide rows from it becomes an error. */
    g_autoptr(GString) sql = g_string_new("SET LOCAL row_security = off;");
    roux_pg_append(sql,
                   "WITH gone AS (DELETE FROM ONLY %s RETURNING 1)"
                   " INSERT INTO %s OVERRIDING SYSTEM VALUE"
                   " SELECT * FROM %s WHERE (SELECT count(*) FROM gone) >= 0;",
                   output->target_sql, output->target_sql, output->stage_sql);
    const GPtrArray *wanted = output->staged.indexes;
    for (guint i = 0; i < wanted->len; i++) {
        if (!g_ptr_array_find_with_equal_func(target->indexes, wanted->pdata[i], index_matches,
                                              NULL))
            roux_pg_append_index(sql, output->target_sql, wanted->pdata[i]);
    }
    roux_pg_append_analyze(sql, output->target_sql, output->staged.n_rows);
    return roux_pg_run(pg, sql->str, err) ||
           roux_error_wrap(err, "cannot replace the rows of \"%s\"", output->name);
}

void roux_pg_append_refill_end(GString *sql, const RouxPgOutput *output, const RouxPgTarget *target)
{
    roux_pg_append(sql, "DROP TABLE %s;", output->stage_sql);
    for (guint i = 0; i < target->indexes->len; i++) {
        const char *name = target->indexes->pdata[i];
        if (!g_ptr_array_find_with_equal_func(output->staged.indexes, name, columns_match, NULL))
            roux_pg_append(sql, "DROP INDEX %T;", output->schema, name);
    }
}

bool roux_pg_append_redefinition(RouxPg *pg, GString *sql, const RouxPgOutput *output,
                                 RouxError **err)
{
    g_autofree char *ask =
        roux_pg_format("SELECT " ROUX_PG_VIEW_OPTIONS " || pg_get_viewdef(%L::regclass)"
                       " FROM pg_class WHERE oid = %L::regclass",
                       output->stage_sql, output->target_sql);
    g_autoptr(PGresult) definition = roux_pg_fetch(pg, ask, err);
    if (definition)
        roux_pg_append(sql, "CREATE OR REPLACE VIEW %s %s DROP VIEW %s;", output->target_sql,
                       PQgetvalue(definition, 0, 0), output->stage_sql);
    return definition != NULL;
}
