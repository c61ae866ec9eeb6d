/* SQLite's own traps. What all connectors promise is in the conformance suite. */
#include <signal.h>
#include <sys/resource.h>

#include "base/reader.h"
#include "connectors/sqlite/database.h"
#include "support/site.h"

#define PARTS "id:integer|name:text\n1|bolt\n2|nut\n"

static sqlite3 *handle_of(RouxConn *conn)
{
    return ((RouxSqlite *)conn)->db;
}

/* Any number of statements, as another program would run them. */
static void as_other_tool(Site *site, const char *sql)
{
    char *message = NULL;
    sqlite3_exec(handle_of(site->other), sql, NULL, NULL, &message);
    g_assert_cmpstr(message, ==, NULL);
}

static void assert_open_fails(RouxConnSettings settings, bool create, RouxErrorCode code,
                              const char *fragment)
{
    RouxError *error = NULL;
    g_assert_null(roux_conn_open(&roux_sqlite_connector, &settings, create, NULL, &error));
    assert_error(&error, code, fragment);
}

static void test_opening_fails(Site *site)
{
    const char *dir = site->settings.base_dir;
    RouxConnSettings missing = {.url = "sqlite:missing.db", .base_dir = dir};
    assert_open_fails(missing, false, ROUX_ERROR_NOT_FOUND, "missing.db does not exist");
    missing.read_only = true;
    assert_open_fails(missing, true, ROUX_ERROR_NOT_FOUND, "missing.db does not exist");

    g_autofree char *path = g_build_filename(dir, "notes.txt", NULL);
    g_assert_true(g_file_set_contents(path, "These are notes, and not a database.\n", -1, NULL));
    assert_open_fails((RouxConnSettings){.url = "sqlite:notes.txt", .base_dir = dir}, true,
                      ROUX_ERROR_DATA, "notes.txt is not a SQLite database");
    assert_open_fails((RouxConnSettings){.url = "sqlite:.", .base_dir = dir}, true, ROUX_ERROR_IO,
                      "Is a directory");
    assert_open_fails((RouxConnSettings){.url = "sqlite:notes.txt/a.db", .base_dir = dir}, true,
                      ROUX_ERROR_IO, "cannot make the folder");
    assert_open_fails((RouxConnSettings){.url = "sqlite:"}, true, ROUX_ERROR_USAGE, "a path");
    assert_open_fails((RouxConnSettings){.url = "sqlite://a.db"}, true, ROUX_ERROR_USAGE, "a path");
    assert_open_fails((RouxConnSettings){.url = "sqlite:a.db", .schema = "dev", .base_dir = dir},
                      true, ROUX_ERROR_USAGE, "sqlite:dev.db");
}

static void test_paths(Site *site)
{
    const char *dir = site->settings.base_dir;
    g_autofree char *path = g_build_filename(dir, "new folder", "a?b.db", NULL);
    g_autofree char *absolute = g_strconcat("sqlite:", path, NULL);
    site->settings.url = "sqlite:new folder/a?b.db";
    g_autoptr(RouxConn) by_relative = site_connect(site, NULL);
    execute(by_relative, "CREATE TABLE t AS SELECT 1 AS n");
    site->settings.url = absolute;
    g_autoptr(RouxConn) by_absolute = site_connect(site, NULL);
    assert_query(by_absolute, "SELECT * FROM t", "n:integer\n1\n");

    site->settings.url = "sqlite::memory:";
    g_autoptr(RouxConn) in_memory = site_connect(site, NULL);
    assert_query(in_memory, "SELECT file FROM pragma_database_list", "file:text\n\n");
}

static void test_places_that_are_refused(Site *site)
{
    RouxError *error = NULL;
    g_assert_false(roux_conn_lock(site->conn, &(RouxPlace){"dev", "t", NULL}, 1, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "no schema \"dev\"");
    g_assert_false(site_try_write_rows(site, "_ROUX_ledger", PARTS, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "reserved");
}

static void test_only_writing_changes_the_file(Site *site)
{
    as_other_tool(site, "CREATE TABLE Theirs (n); CREATE INDEX their_index ON Theirs (n)");
    assert_ledger(site, "THEIRS", "exists 0 - -");
    assert_ledger(site, "their_index", "exists 0 - -");
    assert_query(site->conn, "PRAGMA journal_mode", "journal_mode:text\ndelete\n");
    assert_query(site->conn, "SELECT count(*) AS n FROM sqlite_schema", "n:integer\n2\n");
    site_write_rows(site, "t", PARTS);
    assert_query(site->conn, "PRAGMA journal_mode", "journal_mode:text\nwal\n");
    assert_ledger(site, "T", "exists 1 b1 {}");
}

static void test_empty_file_ends_in_wal_mode(Site *site)
{
    site_write_rows(site, "t", PARTS);
    assert_query(site->conn, "PRAGMA journal_mode", "journal_mode:text\nwal\n");
}

static void test_storage(Site *site)
{
    site_write_rows(site, "t",
                    "price:decimal(6,2)|day:date|at:timestamptz\n"
                    "5.00|2026-01-31|2026-01-31 09:00:00.5+01:00\n");
    assert_query(site->other,
                 "SELECT price / 2 AS half, day < '2027' AS early, at || '' AS at FROM t",
                 "half:double|early:integer|at:text\n2.5|1|2026-01-31 08:00:00.500000\n");
}

static void test_expressions_are_typed_by_all_values(Site *site)
{
    g_autoptr(RouxReader) rows = counting_rows(30000, false);
    g_assert_true(site_try_write(site, "c", (RouxStageRequest){.rows = rows}, NULL));
    site_write_query(site, "t",
                     "SELECT iif(n < 30000, 3, 2.75) AS late, iif(n > 20000, n, NULL) AS sparse, "
                     "iif(n % 2, 7, '007') AS mixed, NULL AS empty FROM c");
    assert_query(site->other, "SELECT * FROM t WHERE sparse >= 29999",
                 "late:double|sparse:integer|mixed:text|empty:text\n"
                 "3.0|29999|7|NULL\n2.75|30000|007|NULL\n");
    assert_query(site->other, "SELECT sum(late) AS s FROM t", "s:double\n89999.75\n");
}

static void test_plain_columns_stream(Site *site)
{
    site_write_rows(site, "t", PARTS);
    site_write_view(site, "v", "SELECT name FROM t");
    g_autoptr(RouxReader) plain =
        roux_conn_query(site->other, "SELECT * FROM v JOIN t USING (name)", NULL);
    g_assert_false(plain->unsettled);
}

static void test_union_is_not_its_first_arm(Site *site)
{
    site_write_rows(site, "t", "id:integer|price:decimal(6,2)\n1|1.50\n");
    const char *both = "SELECT id, price FROM t UNION ALL SELECT 'total', 0.125";
    const char *expected = "id:text|price:double\n1|1.5\ntotal|0.125\n";
    site_write_query(site, "u", both);
    assert_dataset(site, "u", expected);
    site_write_view(site, "u", "SELECT id FROM t UNION ALL SELECT 2.5 UNION ALL SELECT id FROM t");
    assert_dataset(site, "u", "id:double\n1.0\n2.5\n1.0\n");
    assert_query(site->conn, "SELECT id FROM t UNION ALL SELECT 2.5 ORDER BY 1",
                 "id:double\n1.0\n2.5\n");
    assert_query(site->conn, "VALUES ((SELECT id FROM t)), (2.5), ((SELECT id FROM t))",
                 "column1:double\n1.0\n2.5\n1.0\n");
    assert_query(site->conn,
                 "WITH c AS (SELECT id FROM t UNION SELECT 2.5 FROM c) SELECT id FROM c",
                 "id:double\n1.0\n2.5\n");
    site_write_query(site, "u", "SELECT price FROM t UNION ALL SELECT 2");
    assert_dataset(site, "u", "price:decimal(6,2)\n1.50\n2.00\n");
}

static void test_foreign_columns(Site *site)
{
    static const char *const cases[][3] = {
        {"BIGINT", "(1), (NULL)", "v:integer\n1\nNULL\n"},
        {"INT", "(1), (2.5)", "v:double\n1.0\n2.5\n"},
        {"INT", "(1), (''), ('n/a')", "v:text\n1\n\nn/a\n"},
        {"VARCHAR(3)", "('007'), ('longer')", "v:text\n007\nlonger\n"},
        {"TEXT", "(x'00ff')", "v:blob\n\\x00ff\n"},
        {"", "(1), (2)", "v:integer\n1\n2\n"},
        {"", "(9007199254740993), (0.5)", "v:text\n9007199254740993\n0.5\n"},
        {"bool", "(1), (0)", "v:boolean\ntrue\nfalse\n"},
        {"BOOLEAN", "(1), (-1)", "v:integer\n1\n-1\n"},
        {"BOOLEAN", "('t'), ('f')", "v:text\nt\nf\n"},
        {"DECIMAL(10, 2)", "(0.1 + 0.2), (-5)", "v:decimal(10,2)\n0.30\n-5.00\n"},
        {"DECIMAL(10,2)", "(1.5), (1.005)", "v:double\n1.5\n1.005\n"},
        {"DECIMAL(3,1)", "(1.5), (100.5), (9e999)", "v:double\n1.5\n100.5\nInfinity\n"},
        {"NUMERIC", "(1), (2)", "v:integer\n1\n2\n"},
        {"NUMERIC(38,0)", "(9007199254740993)", "v:integer\n9007199254740993\n"},
        {"DATE", "('2026-01-31')", "v:date\n2026-01-31\n"},
        {"DATE", "('2026-01-31'), ('2026-01-31T12:00')",
         "v:timestamp\n2026-01-31 00:00:00\n2026-01-31 12:00:00\n"},
        {"DATE", "('2026-01-31'), ('2026-02-30')", "v:text\n2026-01-31\n2026-02-30\n"},
        {"DATETIME", "(1769846400)", "v:integer\n1769846400\n"},
        {"DATETIME", "('2026-01-31')", "v:timestamp\n2026-01-31 00:00:00\n"},
        {"TIMESTAMP", "('2026-01-31T09:00+01:00')", "v:timestamptz\n2026-01-31 08:00:00+00:00\n"},
        {"timestamp with time zone", "('2026-01-31 08:00:00')",
         "v:timestamptz\n2026-01-31 08:00:00+00:00\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *sql = g_strdup_printf(
            "DROP TABLE IF EXISTS f; CREATE TABLE f (v %s); INSERT INTO f VALUES %s", cases[i][0],
            cases[i][1]);
        as_other_tool(site, sql);
        assert_query(site->conn, "SELECT * FROM f", cases[i][2]);
        site_write_query(site, "t", "SELECT v FROM f");
        assert_dataset(site, "t", cases[i][2]);
    }
}

static void test_text_must_be_utf8(Site *site)
{
    assert_query_fails(site->conn, "SELECT CAST(x'6100e9' AS TEXT) AS latin", ROUX_ERROR_DATA,
                       "column \"latin\" holds text that is not UTF-8");
    site_write_query(site, "t", "SELECT CAST(x'610062' AS TEXT) AS v");
    assert_query(site->other, "SELECT hex(v) AS h FROM t", "h:text\n610062\n");
}

static void test_edited_output(Site *site)
{
    site_write_rows(site, "t", "price:decimal(6,2)\n1.50\n");
    as_other_tool(site, "UPDATE t SET price = price * 1.111");
    assert_dataset(site, "t", "price:decimal(6,2)\n1.67\n");
    as_other_tool(site, "UPDATE t SET price = 'free'");
    assert_query_fails(site->conn, "SELECT * FROM t", ROUX_ERROR_DATA, "column \"price\"");
}

static void assert_advice(Site *site, const char *sql, const char *at, const char *hint)
{
    g_autoptr(RouxError) error = NULL;
    g_assert_false(roux_conn_execute(site->conn, sql, &error));
    g_assert_cmpstr(error->hint, ==, hint);
    g_assert_cmpint(error->sql_offset, ==, at ? strstr(sql, at) - sql : -1);
}

static void test_advice(Site *site)
{
    site_write_rows(site, "landings", "Landing Count:integer|maker:text\n1|a\n");
    assert_advice(site, "SELECT SUM(\"Landing Cuont\") FROM landings", "\"Landing",
                  "Did you mean \"Landing Count\"?");
    assert_advice(site, "SELECT l.makre FROM landings l", "l.makre", "Did you mean \"maker\"?");
    assert_advice(site, "SELECT x.maker FROM landings l", "x.maker", NULL);
    assert_advice(site, "SELECT 1 FROM landings WHERE maker = \"Boeing\"", "\"Boeing",
                  "Double quotes make a name. Text goes in single quotes.");
    assert_advice(site, "SELECT 1 FROM landigns", "landigns", "Did you mean \"landings\"?");
    assert_advice(site, "SELECT 1 FORM landings", "landings", NULL);
    assert_advice(site, "SELECT @n", NULL, "A parameter is written :name.");
    assert_query_fails(site->conn, "CREATE INDEX i ON landings (\"makre\")", ROUX_ERROR_SQL,
                       "makre");

    as_other_tool(site, "CREATE VIEW broken AS SELECT gone FROM landings");
    assert_advice(site, "SELECT 'a text that is long enough' FROM broken", NULL, NULL);
}

static void test_transaction_control(Site *site)
{
    static const char *const statements[] = {"BEGIN", "COMMIT", "END", "ROLLBACK", "SAVEPOINT s"};
    site_lock(site, "t");
    site_stage_rows(site, "t", PARTS);
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        assert_query_fails(site->conn, statements[i], ROUX_ERROR_SQL, "end a transaction");
    site_publish(site, "t", "b1");

    execute(site->conn, "BEGIN");
    execute(site->conn, "DELETE FROM t");
    execute(site->conn, "ROLLBACK");
    assert_dataset(site, "t", PARTS);
}

static void test_lost_transaction_publishes_nothing(Site *site)
{
    as_other_tool(site, "CREATE TABLE log (n NOT NULL)");
    site_lock(site, "t");
    site_stage_rows(site, "t", PARTS);
    assert_query_fails(site->conn, "INSERT OR ROLLBACK INTO log VALUES (NULL)", ROUX_ERROR_SQL,
                       "NOT NULL");
    assert_query_fails(site->conn, "SELECT 1", ROUX_ERROR_SQL, "an earlier failure");
    RouxError *error = NULL;
    g_assert_false(site_stage(site, "t", (RouxStageRequest){.query = "SELECT 1"}, NULL, &error));
    assert_error(&error, ROUX_ERROR_SQL, "an earlier failure");
    RouxLedgerRow row = {.format = 1};
    g_assert_false(roux_conn_publish(site->conn, &(RouxPlace){.name = "t"}, &row, 1, &error));
    assert_error(&error, ROUX_ERROR_SQL, "an earlier failure");
    roux_conn_unlock(site->conn);
    assert_ledger(site, "t", "absent 0 - -");
}

static void test_misuse(Site *site)
{
    RouxError *error = NULL;
    g_assert_false(site_stage(site, "a", (RouxStageRequest){.query = "SELECT 1"}, NULL, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "not locked");
    site_lock(site, "a,b");
    site_stage_rows(site, "a", PARTS);
    RouxStageRequest request = {.query = "DELETE FROM a RETURNING id"};
    g_assert_false(site_stage(site, "b", request, NULL, &error));
    assert_error(&error, ROUX_ERROR_SQL, "must be a SELECT");

    RouxLedgerRow row = {.format = 1};
    g_assert_false(roux_conn_publish(site->conn, &(RouxPlace){.name = "b"}, &row, 1, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "no stage");
    site_stage_rows(site, "b", PARTS);
    g_assert_false(roux_conn_publish(site->conn, &(RouxPlace){.name = "b"}, &row, 1, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "only some");
}

static void test_view_types(Site *site)
{
    site_write_rows(site, "t", PARTS);
    g_autoptr(RouxSchema) types = schema_of("n:integer\n");
    RouxStageRequest view = {.query = "SELECT id + 1 AS n FROM t", .as_view = true, .types = types};
    g_assert_true(site_try_write(site, "v", view, NULL));
    view.query = "SELECT id + 1 AS n FROM t WHERE 0";
    g_assert_true(site_try_write(site, "v", view, NULL));
    view.query = "SELECT name AS n FROM t";
    RouxError *error = NULL;
    g_assert_false(site_try_write(site, "v", view, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "column \"n\" from text into integer");

    view = (RouxStageRequest){.query = "SELECT * FROM v", .as_view = true};
    g_assert_false(site_try_write(site, "v", view, &error));
    assert_error(&error, ROUX_ERROR_SQL, "circularly");
}

static void test_triggers(Site *site)
{
    site_write_rows(site, "t", PARTS);
    as_other_tool(site, "CREATE TABLE log (name TEXT); CREATE TRIGGER audit AFTER INSERT ON T "
                        "BEGIN INSERT INTO log VALUES (new.name); END");
    site_write_rows(site, "t", PARTS);
    site_write_rows(site, "t", "name:text\nbolt\n");
    execute(site->other, "INSERT INTO t VALUES ('by hand')");
    assert_dataset(site, "log", "name:text\nby hand\n");

    RouxError *error = NULL;
    g_assert_false(site_try_write_rows(site, "t", "id:integer\n1\n", &error));
    assert_error(&error, ROUX_ERROR_REFUSED, "trigger \"audit\"");
    RouxStageRequest view = {.query = "SELECT 'x' AS name", .as_view = true};
    g_assert_false(site_try_write(site, "t", view, &error));
    assert_error(&error, ROUX_ERROR_REFUSED, "trigger \"audit\"");
}

static void test_own_views_do_not_block(Site *site)
{
    site_write_rows(site, "t", PARTS);
    site_write_view(site, "v", "SELECT name FROM t");
    site_write_rows(site, "t", "label:text\nbolt\n");
    site_write_view(site, "v", "SELECT label FROM t");
    assert_dataset(site, "v", "label:text\nbolt\n");
}

static void test_children_are_not_cascaded(Site *site)
{
    site_write_rows(site, "t", PARTS);
    as_other_tool(site, "CREATE UNIQUE INDEX key ON t (id); CREATE TABLE child (id INTEGER "
                        "REFERENCES t (id) ON DELETE CASCADE); INSERT INTO child VALUES (1)");
    execute(site->conn, "PRAGMA foreign_keys = ON");
    site_write_rows(site, "t", PARTS);
    assert_dataset(site, "child", "id:integer\n1\n");
}

static void test_indexes_are_made(Site *site)
{
    RouxIndex index = {2, (const char *[]){"b", "a"}};
    RouxStageRequest request = {.query = "SELECT 1 a, 2 b", .n_indexes = 1, .indexes = &index};
    g_assert_true(site_try_write(site, "t", request, NULL));
    as_other_tool(site, "ALTER TABLE t RENAME TO backup");
    g_assert_true(site_try_write(site, "t", request, NULL));
    g_assert_true(site_try_write(site, "t", request, NULL));
    assert_query(site->conn,
                 "SELECT c.name FROM pragma_index_list('t') i, pragma_index_info(i.name) c",
                 "name:text\nb\na\n");
    request.as_view = true;
    RouxError *error = NULL;
    g_assert_false(site_try_write(site, "t", request, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "cannot have indexes");
}

static void assert_big_write_fails(Site *site, const char *fragment)
{
    g_autoptr(RouxReader) rows = counting_rows(100000, false);
    RouxError *error = NULL;
    g_assert_false(site_try_write(site, "t", (RouxStageRequest){.rows = rows}, &error));
    assert_error(&error, ROUX_ERROR_IO, fragment);
    assert_dataset(site, "t", PARTS);
    site_write_rows(site, "t", PARTS);
}

static void test_full_disk(Site *site)
{
    site_write_rows(site, "t", PARTS);
    struct rlimit usual;
    g_assert_cmpint(getrlimit(RLIMIT_FSIZE, &usual), ==, 0);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, usual.rlim_max});
    assert_big_write_fails(site, "free space");
    setrlimit(RLIMIT_FSIZE, &usual);

    execute(site->conn, "PRAGMA max_page_count = 50");
    assert_big_write_fails(site, "the disk is full");
}

static int add_scanned_rows(G_GNUC_UNUSED unsigned event, void *total, void *statement,
                            G_GNUC_UNUSED void *duration)
{
    *(int *)total += sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_FULLSCAN_STEP, true);
    return 0;
}

static void test_outputs_do_not_scan_the_schema(Site *site)
{
    enum { N_OUTPUTS = 200 };
    int n_scanned = 0;
    sqlite3_trace_v2(handle_of(site->conn), SQLITE_TRACE_PROFILE, add_scanned_rows, &n_scanned);
    for (int i = 0; i < 2 * N_OUTPUTS; i++) {
        g_autofree char *name = g_strdup_printf("t%d", i % N_OUTPUTS);
        site_lock(site, name);
        roux_conn_unlock(site->conn);
        site_write_query(site, name, "SELECT 1 AS n");
    }
    sqlite3_trace_v2(handle_of(site->conn), 0, NULL, NULL);
    g_assert_cmpint(n_scanned, >, 0);
    g_assert_cmpint(n_scanned, <, 5 * N_OUTPUTS);
}

static void cancel_on_notice(void *data, G_GNUC_UNUSED RouxSay kind, const char *text)
{
    Site *site = data;
    site->interrupted = strstr(text, "waiting for another user") != NULL;
}

static void test_waiting_is_announced(Site *site)
{
    as_other_tool(site, "PRAGMA journal_mode = WAL; BEGIN IMMEDIATE");
    site->monitor.say = cancel_on_notice;
    site->monitor.data = site;
    roux_monitor_start_timeout(&site->monitor, 20);
    RouxError *error = NULL;
    g_assert_false(site_try_write_rows(site, "t", PARTS, &error));
    assert_error(&error, ROUX_ERROR_CANCELLED, "");
}

static void add(const char *name, SiteTest test)
{
    site_add_test(&sqlite_subject, name, test);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add("opening-fails", test_opening_fails);
    add("paths", test_paths);
    add("places-that-are-refused", test_places_that_are_refused);
    add("only-writing-changes-the-file", test_only_writing_changes_the_file);
    add("empty-file-ends-in-wal-mode", test_empty_file_ends_in_wal_mode);
    add("storage", test_storage);
    add("expressions-are-typed-by-all-values", test_expressions_are_typed_by_all_values);
    add("plain-columns-stream", test_plain_columns_stream);
    add("union-is-not-its-first-arm", test_union_is_not_its_first_arm);
    add("foreign-columns", test_foreign_columns);
    add("text-must-be-utf8", test_text_must_be_utf8);
    add("edited-output", test_edited_output);
    add("advice", test_advice);
    add("transaction-control", test_transaction_control);
    add("lost-transaction-publishes-nothing", test_lost_transaction_publishes_nothing);
    add("misuse", test_misuse);
    add("view-types", test_view_types);
    add("triggers", test_triggers);
    add("own-views-do-not-block", test_own_views_do_not_block);
    add("children-are-not-cascaded", test_children_are_not_cascaded);
    add("indexes-are-made", test_indexes_are_made);
    add("full-disk", test_full_disk);
    add("outputs-do-not-scan-the-schema", test_outputs_do_not_scan_the_schema);
    add("waiting-is-announced", test_waiting_is_announced);
    return g_test_run();
}
