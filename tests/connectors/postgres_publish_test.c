/* Publishing on PostgreSQL, among what others have attached to a table. */
#include "support/pg_fixture.h"

#define ONE "SELECT 1 AS a, 2 AS b"
#define TWO "SELECT 3 AS a, 4 AS b"
#define WITHOUT_B "SELECT 5 AS a"
#define LEFTOVERS                                                                                  \
    "SELECT relname FROM pg_class WHERE relnamespace = '$name'::regnamespace"                      \
    " AND relname ~ '^_roux_(stage|old)'"

static bool build_view(PgFixture *f, const char *name, const char *query)
{
    RouxStageRequest request = {.place.name = name, .query = query, .as_view = true};
    return pg_build(f->conn, &request, &f->error);
}

static void test_views_and_grants_survive(PgFixture *f)
{
    pg_build_query(f, "t", ONE);
    pg_run(f, f->other,
           "CREATE VIEW v WITH (security_barrier, security_invoker) AS SELECT a FROM t"
           " WITH CHECK OPTION; CREATE VIEW w AS SELECT v.a FROM v JOIN t USING (a);"
           "GRANT SELECT ON t TO $name WITH GRANT OPTION; GRANT INSERT ON t TO PUBLIC;"
           "CREATE TABLE before AS SELECT relname, reloptions, relacl::text FROM pg_class"
           " WHERE oid IN ('t'::regclass, 'v'::regclass);"
           "ALTER DEFAULT PRIVILEGES IN SCHEMA $name GRANT DELETE ON TABLES TO $name");
    pg_build_query(f, "t", WITHOUT_B);
    pg_expect(f, "TABLE w", "5");
    pg_expect(f,
              "SELECT relname FROM before b JOIN pg_class c USING (relname)"
              " WHERE relnamespace = '$name'::regnamespace AND c.reloptions IS NOT DISTINCT FROM"
              " b.reloptions AND coalesce(c.relacl @> b.relacl::aclitem[]"
              " AND c.relacl <@ b.relacl::aclitem[], c.relacl IS NULL) ORDER BY 1",
              "t,v");

    pg_build_fails(f, "t", "SELECT 1 AS z", ROUX_ERROR_REFUSED, "would break");
    pg_build_fails(f, "t", "SELECT 'x' AS a", ROUX_ERROR_REFUSED, "would break");
    pg_run(f, f->other, "ALTER TABLE t OWNER TO $name");
    pg_build_query(f, "t", ONE);
    pg_expect(f, "SELECT relowner = '$name'::regrole FROM pg_class WHERE oid = 't'::regclass", "t");
    pg_expect(f, LEFTOVERS, "");
}

static void test_attachments_survive_or_are_named(PgFixture *f)
{
    static const char *const cases[][2] = {
        {"CREATE INDEX theirs ON t (a)", "index theirs"},
        {"ALTER TABLE t ADD CONSTRAINT positive CHECK (a > 0)", "constraint positive"},
        {"CREATE TRIGGER watch BEFORE UPDATE ON t FOR EACH ROW"
         " EXECUTE FUNCTION suppress_redundant_updates_trigger()",
         "trigger watch"},
        {"CREATE POLICY mine ON t USING (true)", "policy mine"},
        {"ALTER TABLE t ENABLE ROW LEVEL SECURITY", "row-level security"},
        {"COMMENT ON TABLE t IS 'ours'", "a comment on table t"},
        {"COMMENT ON COLUMN t.a IS 'ours'", "a comment on column a"},
        {"GRANT SELECT (a) ON t TO $name", "a grant on column a"},
        {"ALTER TABLE t ALTER a SET NOT NULL", "NOT NULL on column a"},
        {"ALTER TABLE t ALTER a SET DEFAULT 1", "default value for column a"},
        {"ALTER TABLE t ALTER a SET (n_distinct = 5)", "a setting on column a"},
        {"ALTER TABLE t SET (fillfactor = 50)", "fillfactor=50"},
        {"CREATE MATERIALIZED VIEW kept AS SELECT a FROM t", "materialized view kept"},
        {"CREATE FUNCTION f(t) RETURNS integer AS 'SELECT 1' LANGUAGE sql", "function f(t)"},
        {"CREATE TABLE child () INHERITS (t)", "table child"},
        {"ALTER TABLE t REPLICA IDENTITY FULL; CREATE PUBLICATION $name FOR TABLE t",
         "publication"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        pg_build_query(f, "t", ONE);
        pg_run(f, f->other, cases[i][0]);
        pg_build_query(f, "t", TWO);
        pg_build_fails(f, "t", WITHOUT_B, ROUX_ERROR_REFUSED, cases[i][1]);
        pg_expect(f, "SELECT a + b FROM t", "7");
        pg_expect(f, LEFTOVERS, "");
        pg_run(f, f->other, "DROP TABLE t CASCADE; DROP PUBLICATION IF EXISTS $name");
    }
}

static void test_foreign_keys(PgFixture *f)
{
    pg_build_query(f, "t", ONE);
    pg_run(f, f->other,
           "ALTER TABLE t ADD UNIQUE (a); CREATE TABLE child (a integer REFERENCES t (a));"
           "INSERT INTO child VALUES (1)");
    pg_build_query(f, "t", ONE " UNION " TWO);
    pg_build_fails(f, "t", TWO, ROUX_ERROR_SQL, "child_a_fkey");
    pg_run(f, f->other,
           "ALTER TABLE child ADD CONSTRAINT drags FOREIGN KEY (a) REFERENCES t (a)"
           " ON DELETE CASCADE");
    pg_build_fails(f, "t", ONE, ROUX_ERROR_REFUSED, "constraint drags on table child");
    pg_expect(f, "SELECT a FROM t UNION ALL TABLE child ORDER BY 1", "1,1,3");
}

static void test_as_a_plain_role(PgFixture *f)
{
    g_autofree char *parameters = g_strconcat("user=", f->name, NULL);
    g_autofree char *url = pg_url_with(parameters);
    roux_conn_close(f->conn);
    f->conn = pg_open(&(RouxConnSettings){.url = url});
    pg_build_query(f, "t", ONE);
    pg_run(f, f->other, "CREATE VIEW theirs AS SELECT a FROM t");
    pg_build_query(f, "t", TWO);
    pg_expect(f, "TABLE theirs", "3");
    pg_build_fails(f, "t", WITHOUT_B, ROUX_ERROR_REFUSED, "view theirs");

    pg_run(f, f->other, "ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
    pg_build_fails(f, "t", ONE, ROUX_ERROR_SQL, "row-level security");
    pg_build(f->conn, &(RouxStageRequest){.place = {"elsewhere", "t"}, .query = ONE}, &f->error);
    assert_error(&f->error, ROUX_ERROR_SQL, "permission denied");
}

static void build_indexed(PgFixture *f, const char *column, const char *expected)
{
    RouxStageRequest request = {
        .place.name = "t", .query = ONE, .n_indexes = 1, .indexes = &(RouxIndex){1, &column}};
    g_assert_true(pg_build(f->conn, &request, NULL));
    pg_expect(f, "SELECT indkey FROM pg_index WHERE indrelid = 't'::regclass ORDER BY 1", expected);
}

static void test_own_indexes_follow_the_recipe(PgFixture *f)
{
    build_indexed(f, "A", "1");
    build_indexed(f, "b", "2");
    pg_run(f, f->other, "CREATE INDEX theirs ON t (a, b)");
    build_indexed(f, "b", "1 2,2");
    build_indexed(f, "a", "1,1 2");
}

static void test_between_table_and_view(PgFixture *f)
{
    pg_build_query(f, "t", ONE);
    pg_run(f, f->other, "CREATE VIEW v AS SELECT a FROM t; GRANT SELECT ON t TO $name");
    g_assert_true(build_view(f, "t", TWO));
    pg_expect(f, "SELECT relkind FROM pg_class WHERE oid = 't'::regclass", "v");
    pg_expect(f, "TABLE v", "3");
    g_assert_true(build_view(f, "t", WITHOUT_B));
    pg_run(f, f->other, "COMMENT ON VIEW t IS 'ours'; ALTER VIEW t SET (security_barrier)");
    g_assert_true(build_view(f, "t", "SELECT 6 AS a"));
    pg_expect(f, "TABLE v", "6");
    pg_build_fails(f, "t", ONE, ROUX_ERROR_REFUSED,
                   "into a table without losing the setting security_barrier=true; a comment");
    g_assert_false(build_view(f, "t", "TABLE t"));
    assert_error(&f->error, ROUX_ERROR_SQL, "cannot read itself");

    pg_run(f, f->other, "COMMENT ON VIEW t IS NULL; ALTER VIEW t RESET (security_barrier)");
    pg_build_query(f, "t", "SELECT a + 1 AS a FROM t");
    pg_expect(f, "SELECT a FROM v WHERE has_table_privilege('$name', 't', 'SELECT')", "7");
    pg_expect(f, LEFTOVERS, "");

    pg_run(f, f->other, "DROP TABLE t CASCADE; CREATE MATERIALIZED VIEW t AS " ONE);
    pg_build_fails(f, "t", ONE, ROUX_ERROR_REFUSED, "no longer the plain table");
}

static void test_own_views_do_not_block(PgFixture *f)
{
    pg_build_query(f, "t", ONE);
    g_assert_true(build_view(f, "v", "TABLE t"));
    g_assert_true(build_view(f, "w", "TABLE v"));
    pg_run(f, f->other, "GRANT SELECT ON v TO $name; CREATE VIEW theirs AS SELECT a FROM w");

    pg_build_query(f, "t", WITHOUT_B);
    g_assert_cmpstr(f->notices->str, ==,
                    "view \"v\" shows the old rows of \"t\" until it is rebuilt\n");
    pg_expect(f, "SELECT name FROM _roux_ledger WHERE build_id IS NULL", "v");
    pg_expect(f, "TABLE theirs", "1");
    g_assert_true(build_view(f, "v", "TABLE t"));
    pg_expect(f, "TABLE theirs", "1");
    g_assert_true(build_view(f, "w", "TABLE v"));
    pg_expect(f, "SELECT a FROM theirs WHERE has_table_privilege('$name', 'v', 'SELECT')", "5");
    pg_expect(f, LEFTOVERS, "");
}

static void stage_query(RouxConn *conn, const RouxPlace *place, const char *query)
{
    RouxStage stage = {0};
    g_assert_true(
        roux_conn_stage(conn, &(RouxStageRequest){.place = *place, .query = query}, &stage, NULL));
    roux_stage_clear(&stage);
}

static void test_several_outputs_or_none(PgFixture *f)
{
    const RouxPlace places[] = {{.name = "t"}, {.name = "u"}};
    const RouxLedgerRow rows[] = {{.format = 1, .build_id = "2"}, {.format = 1, .build_id = "2"}};
    pg_build_query(f, "t", ONE);
    pg_build_query(f, "u", ONE);
    pg_run(f, f->other, "CREATE VIEW v AS SELECT b FROM u");
    g_assert_true(roux_conn_lock(f->conn, places, 2, NULL));
    stage_query(f->conn, &places[0], TWO);
    stage_query(f->conn, &places[1], WITHOUT_B);
    roux_conn_publish(f->conn, places, rows, 2, &f->error);
    assert_error(&f->error, ROUX_ERROR_REFUSED, ".v would break");
    pg_expect(f, "SELECT a || build_id FROM t, _roux_ledger", "1built,1built");

    stage_query(f->conn, &places[1], TWO);
    g_assert_true(roux_conn_publish(f->conn, places, rows, 2, NULL));
    roux_conn_unlock(f->conn);
    pg_expect(f, "SELECT a || build_id || v.b FROM t, v, _roux_ledger", "324,324");
}

static void test_target_changes_during_the_build(PgFixture *f)
{
    const RouxPlace place = {.name = "t"};
    const RouxLedgerRow row = {.format = 1};
    g_assert_true(roux_conn_lock(f->conn, &place, 1, NULL));
    stage_query(f->conn, &place, ONE);
    pg_run(f, f->other, "CREATE TABLE t AS " TWO);
    roux_conn_publish(f->conn, &place, &row, 1, &f->error);
    assert_error(&f->error, ROUX_ERROR_REFUSED, "someone else made \"t\"");
    roux_conn_unlock(f->conn);
    pg_expect(f, "SELECT a FROM t", "3");

    g_assert_true(roux_conn_lock(f->conn, &place, 1, NULL));
    stage_query(f->conn, &place, ONE);
    pg_run(f, f->other, "DROP TABLE t");
    g_assert_true(roux_conn_publish(f->conn, &place, &row, 1, NULL));
    roux_conn_unlock(f->conn);
    pg_expect(f, "SELECT a FROM t", "1");
}

static void test_leftovers_are_swept(PgFixture *f)
{
    const RouxPlace lost[] = {{.name = "t"}, {.name = "never_again"}}, busy = {.name = "busy"};
    g_autoptr(RouxConn) working = pg_open(&f->settings);
    g_assert_true(roux_conn_lock(working, &busy, 1, NULL));
    stage_query(working, &busy, ONE);
    RouxConn *killed = pg_open(&f->settings);
    g_assert_true(roux_conn_lock(killed, lost, 2, NULL));
    stage_query(killed, &lost[0], ONE);
    stage_query(killed, &lost[1], ONE);
    roux_conn_close(killed);

    pg_build_query(f, "t", TWO);
    pg_expect(f, "SELECT count(*) FROM (" LEFTOVERS ") s", "1");
    g_assert_true(roux_conn_publish(working, &busy, &(RouxLedgerRow){.format = 1}, 1, NULL));
    roux_conn_unlock(working);
    pg_expect(f, LEFTOVERS, "");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    pg_add_test("/publish/views-and-grants", test_views_and_grants_survive);
    pg_add_test("/publish/attachments", test_attachments_survive_or_are_named);
    pg_add_test("/publish/foreign-keys", test_foreign_keys);
    pg_add_test("/publish/plain-role", test_as_a_plain_role);
    pg_add_test("/publish/own-indexes", test_own_indexes_follow_the_recipe);
    pg_add_test("/publish/table-and-view", test_between_table_and_view);
    pg_add_test("/publish/own-views", test_own_views_do_not_block);
    pg_add_test("/publish/several", test_several_outputs_or_none);
    pg_add_test("/publish/target-changes", test_target_changes_during_the_build);
    pg_add_test("/publish/leftovers", test_leftovers_are_swept);
    return g_test_run();
}
