#include "connectors/postgres/target.h"

/* One row for each fact about target $1 and stage $2: a tag, and a text. Every catalog is entered
 * by an index and a known key, so the cost does not depend on how many tables there are. */
const char roux_pg_prepare_target[] =
    "PREPARE roux_inspect(oid, oid, boolean) AS"
    " WITH t AS (SELECT * FROM pg_class WHERE oid = $1),"
    "  s AS (SELECT xmin, relowner, relacl, reltablespace FROM pg_class WHERE oid = $2)"
    " SELECT f.* FROM t, s, LATERAL (VALUES"
    "  ('kind', t.relkind::text), ('oid', t.oid::text),"
    "  ('rights', CASE WHEN t.relowner <> s.relowner"
    "    OR t.relacl::text IS DISTINCT FROM s.relacl::text THEN '' END),"
    "  ('columns', CASE WHEN"
    "    ARRAY(SELECT (attname, atttypid, atttypmod, attcollation)::text FROM pg_attribute"
    "     WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum) <>"
    "    ARRAY(SELECT (attname, atttypid, atttypmod, attcollation)::text FROM pg_attribute"
    "     WHERE attrelid = $2 AND attnum > 0 ORDER BY attnum) THEN '' END),"
    /* Autovacuum has no user. Another role's statement cannot be seen, and so counts. */
    "  ('snapshots', CASE WHEN $3 AND EXISTS (SELECT FROM pg_stat_get_activity(NULL) a"
    "    WHERE age(a.backend_xmin) >= age(s.xmin) AND a.pid <> pg_backend_pid()"
    "    AND a.usesysid IS NOT NULL AND NOT starts_with(a.query, '" ROUX_PG_MARK "')"
    "    AND a.datid = (SELECT oid FROM pg_database WHERE datname = current_database()))"
    "    THEN '' END),"
    "  ('attached', CASE WHEN t.relrowsecurity OR t.relforcerowsecurity"
    "    THEN 'row-level security' END),"
    "  ('attached', 'the setting ' || array_to_string(t.reloptions, ', ')),"
    "  ('attached', CASE WHEN t.relkind = 'r' AND t.relreplident <> 'd'"
    "    THEN 'a replica identity' END),"
    "  ('attached', CASE WHEN t.relpersistence = 'u' THEN 'the UNLOGGED setting' END),"
    "  ('attached', CASE WHEN t.reltablespace NOT IN (0, s.reltablespace)"
    "    THEN 'a tablespace' END)) f(tag, fact) WHERE fact IS NOT NULL"

    " UNION ALL SELECT 'attached', format('%s on column %I', CASE WHEN attacl IS NOT NULL"
    "   THEN 'a grant' WHEN attnotnull THEN 'NOT NULL' ELSE 'a setting' END, attname)"
    "  FROM pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped"
    /* The server may keep options of its own beside those that a user can set. */
    "  AND (attacl IS NOT NULL OR attnotnull OR attstattarget >= 0"
    "   OR attoptions::text LIKE '%n_distinct%')"
    " UNION ALL SELECT 'attached', 'a comment on ' || pg_describe_object(classoid, $1, objsubid)"
    "  FROM pg_description WHERE objoid = $1 AND classoid = 'pg_class'::regclass"
    " UNION ALL SELECT 'attached', 'a security label'"
    "  FROM pg_seclabel WHERE objoid = $1 AND classoid = 'pg_class'::regclass"
    " UNION ALL SELECT 'attached', 'its parent table ' || inhparent::regclass"
    "  FROM pg_inherits WHERE inhrelid = $1"
    " UNION ALL SELECT 'depends', '' FROM pg_depend"
    "  WHERE refclassid = 'pg_class'::regclass AND refobjid = $1 AND deptype <> 'i'"
    " UNION ALL SELECT 'depends', '' FROM pg_depend"
    "  WHERE refclassid = 'pg_type'::regclass AND refobjid = (SELECT reltype FROM t)"
    "  AND deptype <> 'i';"

    /* The same for what depends on it, which is slower and seldom needed. Newer views come first,
     * since a reader locks a view before those that it reads. */
    "PREPARE roux_dependents(oid, oid) AS"
    " SELECT CASE"
    "   WHEN v.oid = $2 THEN 'stage'"
    "   WHEN v.relkind = 'v' AND v.relpersistence <> 't' AND d.on_table"
    "    AND pg_has_role(v.relowner, 'USAGE') AND has_schema_privilege(v.relnamespace, 'CREATE')"
    "    THEN 'view'"
    "   WHEN starts_with(i.relname, '" ROUX_PG_INDEX_PREFIX "') THEN 'index'"
    "   WHEN k.confdeltype <> 'a' THEN 'cascade' ELSE 'attached' END,"
    "  coalesce(pg_describe_object('pg_class'::regclass, v.oid, 0),"
    "   pg_describe_object(d.classid, d.objid, 0)),"
    /* The snapshot's name: pg_identify_object has none for a view that has just been dropped. */
    "  coalesce(i.relname::text, v.relnamespace::regnamespace || '.' || quote_ident(v.relname))"
    " FROM (SELECT classid, objid, true FROM pg_depend"
    "   WHERE refclassid = 'pg_class'::regclass AND refobjid = $1 AND deptype <> 'i'"
    "  UNION SELECT classid, objid, false FROM pg_depend"
    "   WHERE refclassid = 'pg_type'::regclass AND deptype <> 'i'"
    "   AND refobjid = (SELECT reltype FROM pg_class WHERE oid = $1)) d(classid, objid, on_table)"
    " LEFT JOIN LATERAL (SELECT * FROM pg_class WHERE oid = (SELECT ev_class FROM pg_rewrite"
    "   WHERE d.classid = tableoid AND oid = d.objid AND rulename = '_RETURN') OFFSET 0) v ON true"
    " LEFT JOIN LATERAL (SELECT relname FROM pg_class"
    "   WHERE d.classid = tableoid AND oid = d.objid OFFSET 0) i ON true"
    " LEFT JOIN LATERAL (SELECT confdeltype FROM pg_constraint"
    "   WHERE d.classid = tableoid AND oid = d.objid AND confrelid = $1 OFFSET 0) k ON true"
    " WHERE v.oid IS DISTINCT FROM $1 ORDER BY d.objid DESC;";

static void note_fact(RouxPgTarget *target, const char *tag, const char *text)
{
    if (g_str_equal(tag, "kind"))
        target->kind = (RouxPgKind)*text;
    else if (g_str_equal(tag, "oid"))
        target->oid = g_strdup(text);
    else if (g_str_equal(tag, "rights"))
        target->same_rights = false;
    else if (g_str_equal(tag, "columns"))
        target->same_columns = false;
    else if (g_str_equal(tag, "snapshots"))
        target->old_snapshots = true;
    else
        g_ptr_array_add(target->attached, g_strdup(text));
}

static void note_dependent(RouxPgTarget *target, const char *tag, const char *words,
                           const char *name)
{
    if (g_str_equal(tag, "stage"))
        target->read_by_stage = true;
    else if (g_str_equal(tag, "view"))
        g_ptr_array_add(target->views, g_strdup(name));
    else if (g_str_equal(tag, "index"))
        g_ptr_array_add(target->indexes, g_strdup(name));
    else
        g_ptr_array_add(target->attached, g_strdup(words));
    if (g_str_equal(tag, "cascade") && !target->cascade)
        target->cascade = g_strdup(words);
}

static bool inspect_dependents(RouxPg *pg, const RouxPgOutput *output, RouxPgTarget *target,
                               RouxError **err)
{
    g_autofree char *sql = roux_pg_format("EXECUTE roux_dependents(%L, to_regclass(%L))",
                                          target->oid, output->stage_sql);
    g_autoptr(PGresult) found = roux_pg_fetch(pg, sql, err);
    for (int i = 0; i < PQntuples(found); i++)
        note_dependent(target, PQgetvalue(found, i, 0), PQgetvalue(found, i, 1),
                       PQgetvalue(found, i, 2));
    return found != NULL;
}

bool roux_pg_target_find(RouxPg *pg, const char *lead, const RouxPgOutput *output,
                         RouxPgTarget *target, RouxError **err)
{
    *target = (RouxPgTarget){.same_columns = true,
                             .same_rights = true,
                             .views = g_ptr_array_new_with_free_func(g_free),
                             .indexes = g_ptr_array_new_with_free_func(g_free),
                             .attached = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GString) sql = g_string_new(lead);
    if (output->target_kind == ROUX_PG_TABLE)
        roux_pg_append(sql, "LOCK ONLY %s IN SHARE ROW EXCLUSIVE MODE;", output->target_sql);
    bool snapshots_matter = output->staged.kind == ROUX_PG_TABLE && !output->staged.frozen;
    roux_pg_append(sql, "EXECUTE roux_inspect(to_regclass(%L), %L::regclass, %s)",
                   output->target_sql, output->stage_sql, snapshots_matter ? "true" : "false");
    g_autoptr(PGresult) facts = roux_pg_fetch(pg, sql->str, err);
    if (!facts)
        return false;

    bool has_dependents = false;
    for (int i = 0; i < PQntuples(facts); i++) {
        if (g_str_equal(PQgetvalue(facts, i, 0), "depends"))
            has_dependents = true;
        else
            note_fact(target, PQgetvalue(facts, i, 0), PQgetvalue(facts, i, 1));
    }
    return !has_dependents || inspect_dependents(pg, output, target, err);
}

void roux_pg_target_clear(RouxPgTarget *target)
{
    g_clear_pointer(&target->views, g_ptr_array_unref);
    g_clear_pointer(&target->indexes, g_ptr_array_unref);
    g_clear_pointer(&target->attached, g_ptr_array_unref);
    g_free(target->oid);
    g_free(target->cascade);
    *target = (RouxPgTarget){0};
}
