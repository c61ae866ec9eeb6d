/* The PostgreSQL connector's sessions: connecting, errors, cancelling, and the user's own state. */
#include <arpa/inet.h>
#include <unistd.h>

#include "connectors/postgres/postgres.h"
#include "support/pg_fixture.h"

#define SLEEPERS                                                                                   \
    "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = "            \
    "current_database()"

static void open_fails(const char *url, RouxMonitor *monitor, RouxErrorCode code,
                       const char *fragment)
{
    RouxError *error = NULL;
    g_assert_null(roux_conn_open(&roux_postgres_connector, &(RouxConnSettings){.url = url}, false,
                                 monitor, &error));
    g_autofree char *report = roux_error_format(error);
    g_assert_null(strstr(report, "hunter"));
    assert_error(&error, code, fragment);
}

static void execute(PgFixture *f, const char *sql)
{
    roux_conn_execute(f->conn, sql, &f->error);
    assert_no_error(f->error);
}

static void execute_fails(RouxConn *conn, const char *sql, RouxErrorCode code, const char *fragment)
{
    RouxError *error = NULL;
    g_assert_false(roux_conn_execute(conn, sql, &error));
    assert_error(&error, code, fragment);
}

/* A port of our own that refuses connections or, if it listens, never answers. */
static int bind_port(bool listens, int *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    g_assert_no_errno(bind(fd, (struct sockaddr *)&address, size));
    g_assert_no_errno(getsockname(fd, (struct sockaddr *)&address, &size));
    if (listens)
        g_assert_no_errno(listen(fd, 8));
    *port = ntohs(address.sin_port);
    return fd;
}

static void test_malformed_urls_keep_their_passwords(void)
{
    static const char *const forms[] = {
        "postgresql://u:hunter%%zz@127.0.0.1:%d/d",      "postgresql://u:a@hunter@127.0.0.1:%d/d",
        "postgresql://u:hunter/2@127.0.0.1:%d/d",        "postgresql://u:/hunter@127.0.0.1:%d/d",
        "postgresql://u:hunter@[127.0.0.1:%d/d",         "postgresql://u:hunter@127.0.0.1:%d/d?x=1",
        "postgresql://127.0.0.1:%d/d&password=hunter",   "postgresql://127.0.0.1:hunter%d/d",
        "postgresql://127.0.0.1:%d/d?password=a&hunter",
    };
    int port, fd = bind_port(false, &port);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *url = g_strdup_printf(forms[i], port);
        open_fails(url, NULL, ROUX_ERROR_USAGE, "URL is malformed");
    }
    g_autofree char *sound =
        g_strdup_printf("postgres://u:hunter%%402@127.0.0.1:%d/d?user=a@b", port);
    open_fails(sound, NULL, ROUX_ERROR_CONNECTION, "refused");
    close(fd);
}

static void test_silent_server(void)
{
    int port, fd = bind_port(true, &port);
    g_autofree char *url = g_strdup_printf("postgresql://u:hunter@127.0.0.1:%d/d", port);
    RouxMonitor monitor = {0};
    roux_monitor_start_timeout(&monitor, 0.05);
    open_fails(url, &monitor, ROUX_ERROR_TIMEOUT, "");
    g_autofree char *impatient = g_strconcat(url, "?connect_timeout=1", NULL);
    open_fails(impatient, NULL, ROUX_ERROR_CONNECTION, "no answer from \"127.0.0.1\"");
    close(fd);
}

static void test_missing_database(void)
{
    g_autofree char *url = pg_url_with("dbname=no_such&password=hunter");
    open_fails(url, NULL, ROUX_ERROR_NOT_FOUND, "FATAL:  database \"no_such\" does not exist");
}

static void test_environment_fills_the_url(PgFixture *f)
{
    g_setenv("PGAPPNAME", "from the environment", true);
    roux_conn_close(f->conn);
    f->conn = pg_open(&f->settings);
    g_unsetenv("PGAPPNAME");
    pg_expect_rows(f, "SHOW application_name", "application_name:text\nfrom the environment\n");
    pg_expect_rows(f, "SELECT current_setting('client_connection_check_interval') AS i",
                   "i:text\n250ms\n");
}

static void test_server_settings_do_not_matter(PgFixture *f)
{
    pg_run(f, f->other,
           "ALTER ROLE $name SET TimeZone = 'Asia/Kathmandu';"
           "ALTER ROLE $name SET DateStyle = German; ALTER ROLE $name SET extra_float_digits = -5;"
           "ALTER ROLE $name SET bytea_output = escape;"
           "ALTER ROLE $name SET standard_conforming_strings = off;"
           "ALTER ROLE $name SET IntervalStyle = iso_8601");
    g_autofree char *parameters = g_strconcat("client_encoding=LATIN1&user=", f->name, NULL);
    g_autofree char *url = pg_url_with(parameters);
    roux_conn_close(f->conn);
    f->conn = pg_open(&(RouxConnSettings){.url = url});
    g_assert_cmpstr(f->conn->default_schema, ==, f->name);
    pg_expect_rows(f,
                   "SELECT timestamptz '2026-01-02 03:04' AS t, 0.1::float8 + 0.2 AS d,"
                   " 'a\\n€' AS s, 'A'::bytea AS b, interval '1 day' AS i",
                   "t:timestamptz|d:double|s:text|b:blob|i:text\n"
                   "2026-01-02 03:04:00+00:00|0.30000000000000004|a\\n€|\\x41|1 day\n");
    execute_fails(f->conn, "SET standard_conforming_strings = off", ROUX_ERROR_SQL,
                  "cannot be changed");
    pg_expect_rows(f, "SELECT '\\' AS s", "s:text\n\\\n");
}

static void assert_points_at(PgFixture *f, const char *sql, const char *culprit)
{
    const RouxError *root = roux_error_root(f->error);
    g_assert_cmpstr(root->sql, ==, sql);
    g_assert_cmpint(root->sql_offset, ==, strstr(sql, culprit) - sql);
    assert_error(&f->error, ROUX_ERROR_SQL, "Perhaps you meant");
}

static void test_errors_point_into_the_sql(PgFixture *f)
{
    const char *sql = "SELECT 'żółć' AS a, amuont FROM (SELECT 1 AS amount) s";
    roux_conn_execute(f->conn, sql, &f->error);
    assert_points_at(f, sql, "amuont");

    g_autoptr(RouxReader) typed = rows_from_text("a:text\nx\n");
    RouxStageRequest request = {.place.name = "t", .query = sql};
    pg_build(f->conn, &request, &f->error);
    assert_points_at(f, sql, "amuont");
    request.types = typed->schema;
    pg_build(f->conn, &request, &f->error);
    assert_points_at(f, sql, "amuont");

    execute(f, "BEGIN");
    roux_conn_execute(f->conn, sql, &f->error);
    assert_points_at(f, sql, "amuont");
    execute_fails(f->conn, "SELECT '{'::json", ROUX_ERROR_SQL, "ended unexpectedly");
}

static void test_one_statement_without_copy(PgFixture *f)
{
    execute(f, "CREATE TABLE t (a integer)");
    execute_fails(f->conn, "SELECT 1; DROP TABLE t", ROUX_ERROR_SQL, "multiple commands");
    execute_fails(f->conn, "COPY t FROM STDIN", ROUX_ERROR_SQL, "STDIN or STDOUT");
    execute_fails(f->conn, "COPY (SELECT generate_series(1, 1000000000)) TO STDOUT", ROUX_ERROR_SQL,
                  "STDIN or STDOUT");
    execute(f, "-- nothing");
    execute(f, "VACUUM t");
    execute(f, "DO $$ BEGIN RAISE NOTICE 'hello'; END $$");
    g_assert_cmpstr(f->notices->str, ==, "hello\n");
    pg_expect_rows(f, "TABLE t", "a:integer\n");
}

static void test_timeout_stops_the_server(PgFixture *f)
{
    roux_monitor_start_timeout(&f->monitor, 0.1);
    execute_fails(f->conn, "SELECT pg_sleep(60)", ROUX_ERROR_TIMEOUT, "");
    pg_expect(f, SLEEPERS, "0");
    f->monitor.deadline_us = 0;
    pg_build_query(f, "t", "SELECT 1 AS a");

    roux_monitor_start_timeout(&f->monitor, 0.1);
    pg_build_fails(f, "t", "SELECT pg_sleep(60)::text AS a", ROUX_ERROR_TIMEOUT, "");
    pg_expect(f, SLEEPERS, "0");
    f->monitor.deadline_us = 0;
    pg_expect_rows(f, "TABLE t", "a:integer\n1\n");
}

static void test_rows_stream(PgFixture *f)
{
    RouxReader *endless = roux_conn_query(f->conn, "SELECT generate_series(1, 1e15::bigint)", NULL);
    const RouxBatch *batch = NULL;
    g_assert_cmpint(roux_reader_next(endless, &batch, NULL), ==, ROUX_READ_BATCH);
    roux_reader_close(endless);
    execute_fails(f->conn, "SELECT 1 / (20000 - g) FROM generate_series(1, 20000) g",
                  ROUX_ERROR_SQL, "division by zero");
    pg_expect_rows(f, "SELECT 1 AS a", "a:integer\n1\n");
}

static void test_lost_connection(PgFixture *f)
{
    execute_fails(f->conn, "SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(60)",
                  ROUX_ERROR_CONNECTION, "terminating");
    execute_fails(f->conn, "SELECT 1", ROUX_ERROR_CONNECTION, "lost the connection");
    pg_build_fails(f, "t", "SELECT 1", ROUX_ERROR_CONNECTION, "lost the connection");
}

static void test_users_transaction(PgFixture *f)
{
    execute(f, "CREATE TABLE t (a integer UNIQUE DEFERRABLE INITIALLY DEFERRED)");
    execute(f, "BEGIN");
    execute(f, "INSERT INTO t VALUES (1)");
    execute_fails(f->conn, "SELECT 1 / 0", ROUX_ERROR_SQL, "division by zero");
    execute(f, "SAVEPOINT mine");
    execute(f, "INSERT INTO t VALUES (2)");
    execute(f, "ROLLBACK TO mine");
    pg_build_fails(f, "u", "SELECT 1", ROUX_ERROR_SQL, "transaction is still open");
    g_autoptr(RouxReader) rows = rows_from_text("a:integer\n3\n");
    g_assert_true(roux_conn_load_temporary(f->conn, "extra", rows, NULL));
    execute(f, "INSERT INTO t TABLE extra");
    pg_expect(f, "TABLE t", "");
    execute(f, "COMMIT");
    pg_expect(f, "TABLE t", "1,3");

    execute_fails(f->conn, "INSERT INTO t VALUES (1) RETURNING a", ROUX_ERROR_SQL, "duplicate key");
    execute(f, "BEGIN");
    execute(f, "INSERT INTO t VALUES (1)");
    execute_fails(f->conn, "COMMIT", ROUX_ERROR_SQL, "duplicate key");
    pg_build_query(f, "u", "TABLE t");
}

static void test_read_only(PgFixture *f)
{
    pg_run(f, f->other, "CREATE TABLE t AS SELECT 1 AS a");
    roux_conn_close(f->conn);
    f->settings.read_only = true;
    f->conn = pg_open(&f->settings);
    execute_fails(f->conn, "DELETE FROM t", ROUX_ERROR_SQL, "read-only");
    execute(f, "SET default_transaction_read_only = off");
    execute_fails(f->conn, "BEGIN READ WRITE", ROUX_ERROR_SQL, "read-write mode");
    execute_fails(f->conn, "DELETE FROM t", ROUX_ERROR_SQL, "read-only");
    pg_build_fails(f, "u", "SELECT 1", ROUX_ERROR_REFUSED, "read-only");

    g_autoptr(RouxReader) rows = rows_from_text("a:integer\n1\n");
    g_assert_true(roux_conn_load_temporary(f->conn, "extra", rows, NULL));
    pg_expect_rows(f, "SELECT a FROM t JOIN extra USING (a)", "a:integer\n1\n");
}

static void test_long_names(PgFixture *f)
{
    g_autofree char *fits = g_strnfill(63, 'x');
    g_autofree char *too_long = g_strnfill(64, 'x');
    g_autofree char *query = g_strconcat("SELECT 1 AS ", too_long, NULL);
    pg_build_query(f, fits, "SELECT 1 AS a");
    pg_build_fails(f, too_long, "SELECT 1", ROUX_ERROR_LIMIT, "63 bytes");
    pg_build_fails(f, "t", query, ROUX_ERROR_LIMIT, "63 bytes");
    RouxLedgerRow row = {0};
    g_assert_true(roux_conn_read_ledger(f->conn, &(RouxPlace){.name = too_long}, 1, &row, NULL));
    g_assert_false(row.exists);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/connect/malformed-urls", test_malformed_urls_keep_their_passwords);
    g_test_add_func("/connect/silent-server", test_silent_server);
    g_test_add_func("/connect/missing-database", test_missing_database);
    pg_add_test("/connect/environment", test_environment_fills_the_url);
    pg_add_test("/session/server-settings", test_server_settings_do_not_matter);
    pg_add_test("/session/error-positions", test_errors_point_into_the_sql);
    pg_add_test("/session/one-statement", test_one_statement_without_copy);
    pg_add_test("/session/timeout", test_timeout_stops_the_server);
    pg_add_test("/session/streaming", test_rows_stream);
    pg_add_test("/session/lost", test_lost_connection);
    pg_add_test("/session/transaction", test_users_transaction);
    pg_add_test("/session/read-only", test_read_only);
    pg_add_test("/session/long-names", test_long_names);
    return g_test_run();
}
