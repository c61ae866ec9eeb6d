/* Publishing on PostgreSQL while others read, and while others build. */
#include "support/pg_fixture.h"

#define ONE "SELECT 1::bigint AS a"
#define OID_OF_T "SELECT 't'::regclass::oid"

typedef struct {
    const PgFixture *fixture;
    const char *sql;
    atomic_bool *stop;
} Poller;

static void *poll_table(void *data)
{
    const Poller *poller = data;
    PGconn *session = pg_session(poller->fixture);
    while (!*poller->stop) {
        pg_run(poller->fixture, session, poller->sql);
        g_usleep(G_TIME_SPAN_MILLISECOND);
    }
    PQfinish(session);
    return NULL;
}

static void test_readers_never_see_nothing(PgFixture *f)
{
    pg_build_query(f, "t", ONE);
    pg_run(f, f->other, "CREATE VIEW v AS SELECT a FROM t");
    /* Each divides by zero unless it sees exactly one row. */
    atomic_bool stop = false;
    Poller pollers[] = {
        {f, "SELECT 1 / (count(*) = 1)::integer FROM v", &stop},
        {f,
         "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_sleep(0.004);"
         "SELECT 1 / (count(*) = 1)::integer FROM t; COMMIT",
         &stop},
    };
    GThread *threads[] = {g_thread_new(NULL, poll_table, &pollers[0]),
                          g_thread_new(NULL, poll_table, &pollers[1])};
    for (int i = 0; i < 15; i++) {
        pg_build_query(f, "t", ONE ", 'x' AS b");
        pg_build_query(f, "t", ONE);
        pg_build_query(f, "t", ONE);
        g_autoptr(RouxReader) rows = rows_from_text("a:integer\n1\n");
        g_assert_true(
            pg_build(f->conn, &(RouxStageRequest){.place.name = "t", .rows = rows}, NULL));
    }
    stop = true;
    g_thread_join(threads[0]);
    g_thread_join(threads[1]);
}

static void test_old_snapshot(PgFixture *f)
{
    pg_build_query(f, "same", ONE);
    pg_build_query(f, "changed", ONE);
    pg_build_query(f, "loaded", ONE);
    pg_run(f, f->other, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");

    pg_build_query(f, "same", "SELECT 2::bigint AS a");
    pg_build_query(f, "changed",
                   "SELECT ARRAY[g] AS b, 'x\ty' AS c FROM generate_series(1, 9000) g");
    g_autoptr(RouxReader) rows = rows_from_text("c:text\nnew\n");
    g_assert_true(
        pg_build(f->conn, &(RouxStageRequest){.place.name = "loaded", .rows = rows}, NULL));
    pg_expect(f, "TABLE same", "1");
    pg_expect(f, "SELECT sum(b[1]) FROM changed WHERE c = 'x\ty'", "40504500");
    pg_expect(f, "TABLE loaded", "new");
    pg_expect(f, "COMMIT; TABLE same", "2");
}

static void test_old_snapshot_through_roux(PgFixture *f)
{
    pg_build_query(f, "t", ONE);
    g_autoptr(RouxConn) builder = pg_open(&f->settings);
    g_assert_true(roux_conn_execute(f->conn, "BEGIN ISOLATION LEVEL REPEATABLE READ", NULL));
    g_assert_true(roux_conn_execute(f->conn, "SELECT 1", NULL));
    RouxStageRequest request = {.place.name = "t", .query = "SELECT 2::bigint AS a"};
    g_assert_true(pg_build(builder, &request, NULL));
    pg_expect_rows(f, "TABLE t", "a:integer\n1\n");
}

static void test_long_reader(PgFixture *f)
{
    pg_build_query(f, "t", ONE);
    pg_run(f, f->other, "BEGIN; TABLE t");
    g_autoptr(RouxReader) rows = rows_from_text("a:integer\n2\n");
    g_assert_true(pg_build(f->conn, &(RouxStageRequest){.place.name = "t", .rows = rows}, NULL));
    roux_monitor_start_timeout(&f->monitor, 0.3);
    pg_build_fails(f, "t", "SELECT 3 AS other", ROUX_ERROR_TIMEOUT, "");
    pg_expect(f, "COMMIT; TABLE t", "2");
}

static void *build_slowly(void *conn)
{
    RouxStageRequest request = {.place.name = "slow", .query = "SELECT pg_sleep(60)::text"};
    RouxError *error = NULL;
    pg_build(conn, &request, &error);
    assert_error(&error, ROUX_ERROR_CANCELLED, "");
    return NULL;
}

static void test_workers_do_not_stall_each_other(PgFixture *f)
{
    pg_build_query(f, "t", ONE);
    pg_run(f, f->other, "CREATE TABLE before AS " OID_OF_T);
    atomic_bool interrupted = false;
    g_autoptr(RouxConn) worker = pg_open(&f->settings);
    worker->monitor = &(RouxMonitor){.interrupted = &interrupted};
    GThread *thread = g_thread_new(NULL, build_slowly, worker);
    pg_await(f,
             "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
             " AND datname = current_database()",
             "1");

    pg_build_query(f, "t", ONE);
    pg_expect(f, OID_OF_T " INTERSECT TABLE before", ""); /* swapped, not refilled */
    roux_monitor_start_timeout(&f->monitor, 0.1);
    pg_build_fails(f, "slow", ONE, ROUX_ERROR_TIMEOUT, "");
    f->monitor.deadline_us = 0;

    interrupted = true;
    pg_build_query(f, "slow", ONE);
    g_thread_join(thread);
}

static void *build_in_new_schema(void *data)
{
    const PgFixture *f = data;
    g_autoptr(RouxConn) conn = pg_open(&f->settings);
    g_autofree char *own_name = g_strdup_printf("t_%p", (void *)conn);
    g_autofree char *schema = g_strconcat(f->name, " New", NULL);
    RouxStageRequest own = {.place = {schema, own_name}, .query = ONE};
    RouxStageRequest shared = {.place.name = "t", .query = "SELECT a + 1 AS a FROM t"};
    RouxError *error = NULL;
    for (int i = 0; i <= 10 && !error; i++)
        pg_build(conn, i ? &shared : &own, &error);
    assert_no_error(error);
    return NULL;
}

static void test_builds_take_turns(PgFixture *f)
{
    pg_build_query(f, "t", ONE);
    GThread *threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new(NULL, build_in_new_schema, f);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
    pg_expect(f, "TABLE t", "41");
    pg_expect(f, "SELECT count(*) FROM \"$name New\"._roux_ledger", "4");
    pg_run(f, f->other, "DROP SCHEMA \"$name New\" CASCADE");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    pg_add_test("/race/readers", test_readers_never_see_nothing);
    pg_add_test("/race/old-snapshot", test_old_snapshot);
    pg_add_test("/race/old-snapshot-through-roux", test_old_snapshot_through_roux);
    pg_add_test("/race/long-reader", test_long_reader);
    pg_add_test("/race/workers", test_workers_do_not_stall_each_other);
    pg_add_test("/race/builds", test_builds_take_turns);
    return g_test_run();
}
