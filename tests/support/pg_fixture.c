#include "support/pg_fixture.h"

#include <unistd.h>

#include "connectors/postgres/postgres.h"

static const char *server_url(void)
{
    const char *url = g_getenv("ROUX_TEST_POSTGRES_URL");
    if (!url)
        g_error("ROUX_TEST_POSTGRES_URL is not set; tests/run.py starts a server");
    return url;
}

char *pg_url_with(const char *parameters)
{
    return g_strconcat(server_url(), strchr(server_url(), '?') ? "&" : "?", parameters, NULL);
}

RouxConn *pg_open(const RouxConnSettings *settings)
{
    RouxError *error = NULL;
    RouxConn *conn = roux_conn_open(&roux_postgres_connector, settings, true, NULL, &error);
    assert_no_error(error);
    return conn;
}

static char *fetch(const PgFixture *f, PGconn *session, const char *sql)
{
    g_autoptr(GString) text = g_string_new(sql);
    g_string_replace(text, "$name", f->name, 0);
    PGresult *result = PQexec(session, text->str);
    if (PQresultStatus(result) != PGRES_COMMAND_OK && PQresultStatus(result) != PGRES_TUPLES_OK)
        g_error("%s: %s", text->str, PQerrorMessage(session));
    GString *values = g_string_new(NULL);
    for (int i = 0; i < PQntuples(result); i++)
        g_string_append_printf(values, i ? ",%s" : "%s", PQgetvalue(result, i, 0));
    PQclear(result);
    return g_string_free(values, false);
}

void pg_run(const PgFixture *f, PGconn *session, const char *sql)
{
    g_free(fetch(f, session, sql));
}

PGconn *pg_session(const PgFixture *f)
{
    PGconn *session = PQconnectdb(server_url());
    pg_run(f, session, "SET search_path = $name; SET client_min_messages = error");
    return session;
}

void pg_expect(const PgFixture *f, const char *sql, const char *expected)
{
    g_autofree char *actual = fetch(f, f->other, sql);
    if (strcmp(actual, expected) != 0)
        g_error("%s\ngave \"%s\", not \"%s\"", sql, actual, expected);
}

void pg_await(const PgFixture *f, const char *sql, const char *expected)
{
    for (int tries = 0; tries < 2000; tries++) {
        g_autofree char *actual = fetch(f, f->other, sql);
        if (strcmp(actual, expected) == 0)
            return;
        g_usleep(5 * G_TIME_SPAN_MILLISECOND);
    }
    pg_expect(f, sql, expected);
}

void pg_expect_rows(PgFixture *f, const char *sql, const char *expected)
{
    g_autofree char *actual =
        rows_to_text_take(roux_conn_query(f->conn, sql, &f->error), &f->error);
    assert_no_error(f->error);
    g_assert_cmpstr(actual, ==, expected);
}

bool pg_build(RouxConn *conn, const RouxStageRequest *request, RouxError **err)
{
    if (!roux_conn_lock(conn, &request->place, 1, err))
        return false;
    RouxStage stage = {0};
    RouxLedgerRow row = {.format = 1, .build_id = "built", .record = "{}"};
    bool built = roux_conn_stage(conn, request, &stage, err) &&
                 roux_conn_publish(conn, &request->place, &row, 1, err);
    roux_stage_clear(&stage);
    roux_conn_unlock(conn);
    return built;
}

void pg_build_query(PgFixture *f, const char *name, const char *query)
{
    pg_build(f->conn, &(RouxStageRequest){.place.name = name, .query = query}, &f->error);
    assert_no_error(f->error);
}

void pg_build_fails(PgFixture *f, const char *name, const char *query, RouxErrorCode code,
                    const char *fragment)
{
    pg_build(f->conn, &(RouxStageRequest){.place.name = name, .query = query}, &f->error);
    assert_error(&f->error, code, fragment);
}

static void keep_notice(void *notices, G_GNUC_UNUSED RouxSay kind, const char *text)
{
    g_string_append_printf(notices, "%s\n", text);
}

static void run_test(const void *test)
{
    PgFixture f = {.name = g_strdup_printf("test_%d_%08x", (int)getpid(), g_random_int()),
                   .notices = g_string_new(NULL)};
    f.settings = (RouxConnSettings){.url = server_url(), .schema = f.name};
    f.monitor = (RouxMonitor){.say = keep_notice, .data = f.notices};
    f.other = pg_session(&f);
    pg_run(&f, f.other,
           "CREATE SCHEMA $name; CREATE ROLE $name LOGIN; GRANT ALL ON SCHEMA $name TO $name");
    f.conn = pg_open(&f.settings);
    f.conn->monitor = &f.monitor;

    ((PgTest)test)(&f);

    assert_no_error(f.error);
    roux_conn_close(f.conn);
    pg_run(&f, f.other, "DROP SCHEMA $name CASCADE; DROP OWNED BY $name; DROP ROLE $name");
    PQfinish(f.other);
    g_string_free(f.notices, true);
    g_free(f.name);
}

void pg_add_test(const char *path, PgTest test)
{
    g_test_add_data_func(path, (const void *)test, run_test);
}
