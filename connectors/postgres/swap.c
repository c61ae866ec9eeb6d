#include "connectors/postgres/swap.h"

#include "connectors/postgres/ledger.h"

enum { VIEW_SCHEMA, VIEW_NAME, VIEW_DEFINITION };

static PGresult *fetch_pending(RouxPg *pg, GString *sql, RouxError **err)
{
    PGresult *result = roux_pg_fetch(pg, sql->str, err);
    g_string_truncate(sql, 0);
    return result;
}

/* Appends the statements that a query writes in its first column. */
static bool append_generated(RouxPg *pg, GString *sql, RouxError **err)
{
    g_autoptr(PGresult) statements = fetch_pending(pg, sql, err);
    for (int i = 0; i < PQntuples(statements); i++)
        g_string_append(sql, PQgetvalue(statements, i, 0));
    return statements != NULL;
}

/* The stage loses what default privileges gave it, which the target may have had revoked. */
static bool copy_rights(RouxPg *pg, GString *sql, const RouxPgOutput *output, RouxError **err)
{
    roux_pg_append(
        sql,
        "WITH t AS (SELECT * FROM pg_class WHERE oid = %L::regclass),"
        " s AS (SELECT oid::regclass AS name, * FROM pg_class WHERE oid = %L::regclass)"
        " SELECT format('REVOKE ALL ON %%s FROM %%s;', s.name,"
        "   CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END), 1"
        "  FROM s, aclexplode(coalesce(s.relacl, acldefault('r', s.relowner)))"
        " UNION SELECT format('ALTER TABLE %%s OWNER TO %%s;', s.name, t.relowner::regrole), 2"
        "  FROM s, t"
        " UNION SELECT format('GRANT %%s ON %%s TO %%s%%s;', privilege_type, s.name,"
        "   CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,"
        "   CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END), 3"
        "  FROM s, t, aclexplode(coalesce(t.relacl, acldefault('r', t.relowner)))"
        " ORDER BY 2, 1",
        output->target_sql, output->stage_sql);
    return append_generated(pg, sql, err);
}

static void append_views(GString *sql, const RouxPgTarget *target)
{
    g_string_append(sql, " FROM unnest(ARRAY[");
    for (guint i = 0; i < target->views->len; i++)
        roux_pg_append(sql, i ? ", %L" : "%L", (const char *)target->views->pdata[i]);
    g_string_append(sql, "]::regclass[]) WITH ORDINALITY v(id, ordinal),"
                         " LATERAL (SELECT * FROM pg_class WHERE oid = v.id OFFSET 0) c"
                         " ORDER BY ordinal");
}

/* Readers lock a view before its table, so any other order deadlocks with them. LOCK would take
 * every table that a view reads; giving it to its own owner locks it alone. */
static PGresult *lock_and_read_views(RouxPg *pg, GString *sql, const RouxPgTarget *target,
                                     RouxError **err)
{
    /* Not id::regclass, which prints a number for a view that has just been dropped. */
    g_string_append(sql, "SELECT format('ALTER VIEW %s.%I OWNER TO %s;',"
                         " relnamespace::regnamespace, relname, relowner::regrole)");
    append_views(sql, target);
    if (!append_generated(pg, sql, err))
        return NULL;
    g_string_append(sql, "SELECT (SELECT nspname FROM pg_namespace WHERE oid = relnamespace),"
                         " relname, " ROUX_PG_VIEW_OPTIONS " || pg_get_viewdef(id)");
    append_views(sql, target);
    return fetch_pending(pg, sql, err);
}

static void append_view(GString *sql, const PGresult *views, int row)
{
    roux_pg_append(sql, "CREATE OR REPLACE VIEW %T %s", PQgetvalue(views, row, VIEW_SCHEMA),
                   PQgetvalue(views, row, VIEW_NAME), PQgetvalue(views, row, VIEW_DEFINITION));
}

/* Clears `*moved` if the view stays on the old table. */
static bool try_to_move_view(RouxPg *pg, const RouxPgOutput *output, const PGresult *views, int row,
                             bool *moved, RouxError **err)
{
    g_autoptr(GString) sql = g_string_new("SAVEPOINT roux_view;");
    append_view(sql, views, row);
    g_string_append(sql, "RELEASE roux_view");
    g_autoptr(RouxError) misfit = NULL;
    if (roux_pg_run(pg, sql->str, &misfit))
        return true;
    if (!roux_pg_failed_with(pg, "42") && !roux_pg_failed_with(pg, "22"))
        return roux_error_take(err, g_steal_pointer(&misfit));

    const char *schema = PQgetvalue(views, row, VIEW_SCHEMA);
    const char *name = PQgetvalue(views, row, VIEW_NAME);
    bool is_ours = g_str_has_prefix(name, ROUX_PG_STAGE_PREFIX) ||
                   g_str_has_prefix(name, ROUX_PG_RETIRED_PREFIX);
    if (!roux_pg_run(pg, "ROLLBACK TO roux_view", err) ||
        (!is_ours && !roux_pg_mark_stale(pg, schema, name, &is_ours, err)))
        return false;
    if (!is_ours) {
        roux_error_set(err, ROUX_ERROR_REFUSED,
                       "cannot change the columns of \"%s\": view %s.%s would break (%s)",
                       output->name, schema, name, misfit->message);
        return roux_error_hint(err, "Change or drop that view, and build again.");
    }
    if (*name != '_')
        roux_monitor_notice(pg->base.monitor,
                            "view \"%s\" shows the old rows of \"%s\" until it is rebuilt", name,
                            output->name);
    *moved = false;
    return true;
}

static bool swap_under_views(RouxPg *pg, GString *sql, const RouxPgOutput *output,
                             const RouxPgTarget *target, RouxError **err)
{
    g_autoptr(PGresult) views = lock_and_read_views(pg, sql, target, err);
    if (!views)
        return false;
    g_autofree char *retired = g_strconcat(ROUX_PG_RETIRED_PREFIX, target->oid, NULL);
    g_autofree char *rename =
        roux_pg_format("ALTER TABLE %s RENAME TO %I; ALTER TABLE %s RENAME TO %I",
                       output->target_sql, retired, output->stage_sql, output->name);
    if (!roux_pg_run(pg, rename, err))
        return false;

    bool all_moved = true;
    for (int i = 0; i < PQntuples(views); i++) {
        if (target->same_columns)
            append_view(sql, views, i);
        else if (!try_to_move_view(pg, output, views, i, &all_moved, err))
            return false;
    }
    if (all_moved)
        roux_pg_append(sql, "DROP %s %T;", roux_pg_keyword(target->kind), output->schema, retired);
    return true;
}

bool roux_pg_swap(RouxPg *pg, GString *sql, const RouxPgOutput *output, const RouxPgTarget *target,
                  RouxError **err)
{
    if (!target->same_rights && !copy_rights(pg, sql, output, err))
        return false;
    if (target->views->len)
        return swap_under_views(pg, sql, output, target, err);
    if (target->kind)
        roux_pg_append(sql, "DROP %s %s;", roux_pg_keyword(target->kind), output->target_sql);
    roux_pg_append(sql, "ALTER TABLE %s RENAME TO %I;", output->stage_sql, output->name);
    return true;
}
