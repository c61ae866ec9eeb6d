/* What is particular to Trino, against a cluster with the catalogs iceberg, hive and tpch. */
#include "base/builder.h"
#include "base/reader.h"
#include "base/type.h"
#include "base/value.h"
#include "connectors/trino/trino.h"
#include "sql/quote.h"
#include "support/site.h"

#define MANY_PAGES "SELECT orderkey, comment FROM tpch.sf1.lineitem"

static void test_bad_urls(void)
{
    static const char *const cases[][2] = {
        {"trino://me:hunter2@localhost/c/s", "does not ask for TLS"},
        {"trino://me@localhost/c/s?token=hunter2", "does not ask for TLS"},
        {"trino+https://me:1/hunter2@localhost/c", "is malformed"},
        {"trino+https://me:x@hunter2@localhost/c", "is malformed"},
        {"trino+https://me:x#hunter2@localhost/c", "is malformed"},
        {"trino+https://me:hunter2/c", "is malformed"},
        {"trino+https://me@localhost/c?token=x&hunter2=1", "a parameter other than"},
        {"trino+https://me:hunter2@localhost/c?token=x", "both a password and a token"},
        {"trino://me@localhost/c?retry_seconds=soon", "not a whole number"},
        {"trino://me%0D%0AX-Trino-Role%3Aadmin@localhost/c", "not printable ASCII"},
        {"trino://localhost/c", "names no user"},
        {"trino://me@/c", "names no host"},
        {"trino://me@localhost", "names no catalog"},
        {"trino://me@localhost/c/s/t", "more than a catalog and a schema"},
    };
    /* Cancelled already, so that a URL that did pass would lead nowhere. */
    atomic_bool interrupted = true;
    RouxMonitor monitor = {.interrupted = &interrupted};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RouxError *error = NULL;
        RouxConnSettings settings = {.url = cases[i][0], .base_dir = "."};
        g_assert_null(roux_conn_open(&roux_trino_connector, &settings, true, &monitor, &error));
        g_autofree char *report = roux_error_format(error);
        g_assert_null(strstr(report, "hunter2"));
        assert_error(&error, ROUX_ERROR_USAGE, cases[i][1]);
    }
}

static void use_catalog(Site *site, const char *catalog)
{
    GString *url = g_string_new(site->settings.url);
    g_assert_cmpuint(g_string_replace(url, "/iceberg/", catalog, 1), ==, 1);
    site->settings.url = g_string_chunk_insert(site->strings, url->str);
    g_string_free(url, true);
}

static void test_unknown_catalog(Site *site)
{
    RouxError *error = NULL;
    use_catalog(site, "/icebreg/");
    g_assert_null(roux_conn_open(&roux_trino_connector, &site->settings, true, NULL, &error));
    assert_error(&error, ROUX_ERROR_CONNECTION, "Did you mean \"iceberg\"?");
}

static void test_other_types(Site *site)
{
    const char *query =
        "SELECT TINYINT '-1' AS a, REAL '0.1' AS b, CAST('x' AS char(1)) AS c, NULL AS d,"
        " JSON '{\"k\": [1]}' AS e, ARRAY[ARRAY['a]', NULL]] AS f, MAP(ARRAY['k'], ARRAY[1]) AS g,"
        " INTERVAL '1' DAY AS h, TIME '08:00:00' AS i, IPADDRESS '::1' AS j,"
        " TIMESTAMP '2026-01-31 08:00:00.000250000' AS k, -0e0 AS l,"
        " TIMESTAMP '2026-07-01 08:00:00.5 Europe/Berlin' AS m,"
        " TIMESTAMP '2026-01-31 08:00:00 -03:30' AS n,"
        " DECIMAL '-9999999999999999999999999999999999999.9' AS o";
    const char *expected =
        "a:integer|b:double|c:text|d:text|e:text|f:text|g:text|h:text|i:text|j:text|k:timestamp|"
        "l:double|m:timestamptz|n:timestamptz|o:decimal(38,1)\n"
        "-1|0.1|x|NULL|{\"k\":[1]}|[[\"a]\",null]]|{\"k\":1}|1 00:00:00.000|08:00:00|::1|"
        "2026-01-31 08:00:00.000250|-0.0|2026-07-01 06:00:00.500000+00:00|"
        "2026-01-31 11:30:00+00:00|-9999999999999999999999999999999999999.9\n";
    assert_query(site->conn, query, expected);
    site_write_query(site, "t", query);
    assert_dataset(site, "t", expected);
}

static void test_times_are_never_changed(Site *site)
{
    static const char *const values[] = {
        "TIMESTAMP '2026-01-31 08:00:00.0000001'",
        "DATE '9999-12-31' + INTERVAL '1' DAY",
        "TIMESTAMP '2026-10-25 00:30:00 UTC' AT TIME ZONE 'Europe/Berlin'",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_autofree char *sql = g_strdup_printf("SELECT %s AS odd", values[i]);
        assert_query_fails(site->conn, sql, ROUX_ERROR_DATA, "column \"odd\"");
    }
    RouxError *error = NULL;
    g_autofree char *too_fine = g_strdup_printf("SELECT %s AS odd", values[0]);
    site_try_write(site, "t", (RouxStageRequest){.query = too_fine}, &error);
    assert_error(&error, ROUX_ERROR_DATA, "column \"odd\"");
}

static void test_text_of_any_kind(Site *site)
{
    static const char bytes[] = "a\0'); --\x1f\\u0041";
    g_autoptr(RouxSchema) schema = schema_of("v:text\n");
    RouxColumn column = {roux_type(ROUX_TEXT), .text = {(int32_t[]){0, sizeof bytes}, bytes}};
    RouxBatch batch = {schema, 1, &column};
    g_autoptr(RouxReader) rows = roux_reader_of_batch(&batch);
    g_assert_true(roux_conn_load_temporary(site->conn, "t", rows, NULL));
    g_autoptr(RouxReader) back = roux_conn_query(site->conn, "SELECT t.v FROM t", NULL);
    const RouxBatch *found = NULL;
    g_assert_cmpint(roux_reader_next(back, &found, NULL), ==, ROUX_READ_BATCH);
    RouxValue value = roux_column_value(&found->columns[0], 0);
    g_assert_cmpmem(value.text.bytes, value.text.length, bytes, sizeof bytes);

    g_autofree char *huge = g_strnfill(1 << 20, 'x');
    g_autofree char *table = g_strconcat("n:integer|memo:text\n1|a\n2|", huge, "\n", NULL);
    RouxError *error = NULL;
    site_try_write_rows(site, "long", table, &error);
    assert_error(&error, ROUX_ERROR_LIMIT, "row 2 is too long");
}

/* Declared types */

typedef struct {
    const char *from, *value, *to;
} Conversion;

static const Conversion conversions[] = {
    {"text", "-007", "integer"},
    {"text", "1.50e2", "integer"},
    {"text", "1.0000000000000000001", "integer"},
    {"text", "9223372036854775808", "integer"},
    {"text", " 1", "integer"},
    {"text", "TRUE", "boolean"},
    {"text", "0.0", "boolean"},
    {"text", "-Infinity", "double"},
    {"text", "1e999", "double"},
    {"text", "1d", "double"},
    {"text", "-2.675", "decimal(5,2)"},
    {"text", "999.995", "decimal(5,2)"},
    {"text", "2024-02-29T08:05", "timestamp"},
    {"text", "2024-02-29 08:05:00.25+01:00", "timestamp"},
    {"text", "2024-02-29", "timestamptz"},
    {"text", "2024-02-29 08:05:00.0000001", "timestamp"},
    {"text", "2023-02-29", "date"},
    {"text", "\\x00fF", "blob"},
    {"text", "00ff", "blob"},
    {"double", "-9.007199254740992e15", "integer"},
    {"double", "9.223372036854775808e18", "integer"},
    {"double", "1.005", "decimal(5,2)"},
    {"double", "NaN", "decimal(5,2)"},
    {"double", "100", "text"},
    {"double", "0.30000000000000004", "text"},
    {"double", "-1.5e-7", "text"},
    {"double", "1e300", "text"},
    {"integer", "9007199254740992", "double"},
    {"integer", "9007199254740993", "double"},
    {"integer", "1", "boolean"},
    {"integer", "20240229", "date"},
    {"decimal(20,18)", "0.100000000000000006", "double"},
    {"decimal(5,3)", "2.000", "integer"},
    {"decimal(5,3)", "2.675", "decimal(5,2)"},
    {"boolean", "true", "decimal(3,1)"},
    {"date", "0001-01-01", "timestamptz"},
    {"timestamp", "2024-02-29 00:00:00", "date"},
    {"timestamp", "2024-02-29 08:05:00.25", "text"},
    {"timestamptz", "2024-02-29 08:05:10+00:00", "text"},
    {"blob", "\\x00ff", "text"},
};

/* A query of many columns, and what roux_value_cast makes of them. */
typedef struct {
    GString *query, *header, *values;
} Trial;

static Trial trial_make(void)
{
    return (Trial){g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)};
}

static bool run_trial_take(Site *site, Trial trial, RouxError **err)
{
    g_autoptr(RouxSchema) types = schema_of(trial.header->str);
    g_autofree char *expected = g_strdup_printf("%s\n%s\n", trial.header->str, trial.values->str);
    RouxStageRequest request = {.query = trial.query->str, .types = types};
    bool written = site_try_write(site, "t", request, err);
    if (written)
        assert_dataset(site, "t", expected);
    g_string_free(trial.query, true);
    g_string_free(trial.header, true);
    g_string_free(trial.values, true);
    return written;
}

static void add_to_trial(Trial *trial, size_t index, const RouxValue *given,
                         const RouxValue *wanted)
{
    bool is_first = trial->query->len == 0;
    g_string_append(trial->query, is_first ? "SELECT " : ", ");
    g_assert_true(roux_sql_value(trial->query, &roux_trino_dialect, given, NULL));
    g_string_append_printf(trial->query, " AS c%zu", index);
    g_string_append_printf(trial->header, "%sc%zu:%s", is_first ? "" : "|", index,
                           conversions[index].to);
    roux_value_print(g_string_append(trial->values, is_first ? "" : "|"), wanted);
}

static void test_declared_types_agree_with_c(Site *site)
{
    Trial fitting = trial_make();
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GString) more_scratch = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(conversions); i++) {
        RouxType from, to;
        g_assert_true(roux_type_parse(conversions[i].from, &from, NULL));
        g_assert_true(roux_type_parse(conversions[i].to, &to, NULL));
        RouxValue text = roux_value_text(conversions[i].value, strlen(conversions[i].value));
        RouxValue given, wanted;
        g_assert_true(roux_value_cast(&text, from, scratch, &given, NULL));
        if (roux_value_cast(&given, to, more_scratch, &wanted, NULL)) {
            add_to_trial(&fitting, i, &given, &wanted);
            continue;
        }
        Trial misfit = trial_make();
        RouxError *error = NULL;
        add_to_trial(&misfit, i, &given, &given);
        run_trial_take(site, misfit, &error);
        assert_error(&error, ROUX_ERROR_DATA, "does not fit the type");
    }
    RouxError *error = NULL;
    run_trial_take(site, fitting, &error);
    assert_no_error(error);
}

/* Statements */

static char *one_value(RouxConn *conn, const char *sql)
{
    RouxError *error = NULL;
    g_autofree char *rows = rows_to_text_take(roux_conn_query(conn, sql, &error), &error);
    assert_no_error(error);
    return g_strchomp(g_strdup(strchr(rows, '\n') + 1));
}

/* An endless read, whose first rows have come. */
static RouxReader *start_reading(Site *site, char **query_id)
{
    g_autofree char *sql =
        g_strdup_printf(MANY_PAGES " WHERE comment <> '%s'", site->settings.schema);
    RouxReader *rows = roux_conn_query(site->conn, sql, NULL);
    const RouxBatch *batch = NULL;
    g_assert_cmpint(roux_reader_next(rows, &batch, NULL), ==, ROUX_READ_BATCH);
    g_assert_cmpuint(batch->n_rows, <, 3 * ROUX_BATCH_ROWS);
    g_autofree char *find = roux_sql_format(
        &roux_trino_dialect, "SELECT query_id FROM system.runtime.queries WHERE query = %L", sql);
    *query_id = one_value(site->other, find);
    return rows;
}

static void test_closing_a_reader_cancels(Site *site)
{
    g_autofree char *id = NULL;
    roux_reader_close(start_reading(site, &id));
    g_autofree char *sql =
        g_strdup_printf("SELECT error_code FROM system.runtime.queries WHERE query_id = '%s'", id);
    assert_query(site->other, sql, "error_code:text\nUSER_CANCELED\n");
}

static void test_query_lost_while_the_reader_rests(Site *site)
{
    g_autofree char *id = NULL;
    g_autoptr(RouxReader) rows = start_reading(site, &id);
    g_autofree char *kill = g_strdup_printf("CALL system.runtime.kill_query('%s', 'too slow')", id);
    execute(site->other, kill);
    RouxError *error = NULL;
    g_assert_false(roux_reader_drain(rows, NULL, NULL, &error));
    assert_error(&error, ROUX_ERROR_SQL, "too slow");
}

static void test_session_state(Site *site)
{
    const char *show = "SHOW SESSION LIKE 'query_max_run_time'";
    execute(site->conn, "SET SESSION query_max_run_time = '77 m'");
    g_autofree char *set = one_value(site->conn, show);
    g_assert_nonnull(strstr(set, "77 m"));
    execute(site->conn, "RESET SESSION query_max_run_time");
    g_autofree char *reset = one_value(site->conn, show);
    g_assert_null(strstr(reset, "77 m"));

    execute(site->conn, "PREPARE twice FROM SELECT 'é,=\n' || ? AS v");
    assert_query(site->conn, "EXECUTE twice USING 'x'", "v:text\né,=\nx\n");
    execute(site->conn, "DEALLOCATE PREPARE twice");
    assert_query_fails(site->conn, "EXECUTE twice USING 'x'", ROUX_ERROR_SQL, "not found");

    assert_query(site->conn, "SELECT current_timezone() AS v", "v:text\nUTC\n");
    execute(site->conn, "SET TIME ZONE 'Asia/Tokyo'");
    assert_query(site->conn, "SELECT current_timezone() AS v", "v:text\nAsia/Tokyo\n");

    execute(site->conn, "START TRANSACTION READ ONLY");
    RouxError *error = NULL;
    site_try_write_rows(site, "t", "n:integer\n", &error);
    assert_error(&error, ROUX_ERROR_SCRIPT, "a transaction is still open");
    assert_query_fails(site->conn, "CREATE TABLE u (n bigint)", ROUX_ERROR_SQL, "read-only");
    execute(site->conn, "ROLLBACK");

    execute(site->conn, "USE tpch.tiny");
    site_write_query(site, "t", "SELECT count(*) FROM region");
    assert_dataset(site, "t", "_col0:integer\n5\n");
}

static void test_read_only_lets_only_reads_by(Site *site)
{
    site->settings.read_only = true;
    g_autoptr(RouxConn) conn = site_connect(site, NULL);
    execute(conn, "SHOW CATALOGS");
    execute(conn, "EXPLAIN SELECT 1");
    const char *writes[] = {"EXPLAIN ANALYZE DELETE FROM t", "EXECUTE IMMEDIATE 'DELETE FROM t'",
                            "CALL system.flush_metadata_cache()"};
    for (size_t i = 0; i < G_N_ELEMENTS(writes); i++)
        assert_query_fails(conn, writes[i], ROUX_ERROR_SQL, "the connection is read-only");
    g_autoptr(RouxReader) many = counting_rows(5000, false);
    RouxError *error = NULL;
    roux_conn_load_temporary(conn, "many", many, &error);
    assert_error(&error, ROUX_ERROR_REFUSED, "read-only");
}

static void test_spelling(Site *site)
{
    site_write_rows(site, "t", "Id:integer|Größe:text\n1|L\n");
    assert_query(site->other, "WITH w AS (SELECT * FROM t) SELECT * FROM w ORDER BY id, 2",
                 "Id:integer|Größe:text\n1|L\n");
    assert_query(site->other, "SELECT * FROM (SELECT \"größe\" AS id FROM t)", "id:text\nL\n");
    assert_query_fails(site->other, "SELECT '🦊',\n  nope FROM t", ROUX_ERROR_SQL,
                       "nope FROM t\n  |   ^");
}

/* Tables */

#define TABLES                                                                                     \
    "SELECT regexp_replace(table_name, '_[0-9a-f]{8}_.*') AS t FROM information_schema.tables "    \
    "WHERE table_schema = current_schema ORDER BY 1"

static void test_sweep_spares_the_living(Site *site)
{
    g_autoptr(RouxReader) rows = counting_rows(5000, false);
    RouxConn *living = site_connect(site, NULL);
    g_assert_true(roux_conn_load_temporary(living, "many", rows, NULL));
    g_autofree char *recent = g_strdup_printf("CREATE VIEW _roux_stage_00000000_%" G_GINT64_FORMAT
                                              "_0123456789abcdef_1 AS SELECT 1 AS n",
                                              g_get_real_time() / G_USEC_PER_SEC);
    execute(living, recent);
    execute(living, "CREATE TABLE _roux_old_00000000_1_0123456789abcdef_1 (n bigint)");

    site_lock(site, "t");
    assert_query(site->other, TABLES, "t:text\n_roux_stage\n_roux_temp\n");
    assert_query(living, "SELECT max(m.n) AS n FROM many m", "n:integer\n5000\n");
    roux_conn_close(living);
    assert_query(site->other, TABLES, "t:text\n_roux_stage\n");
}

static void test_ledger_is_compacted(Site *site)
{
    site_write_rows(site, "t", "n:integer\n1\n");
    /* Iceberg writes a file for each partition. */
    execute(site->conn, "ALTER TABLE _roux_ledger SET PROPERTIES partitioning = ARRAY['mark']");
    execute(site->conn, "INSERT INTO _roux_ledger SELECT 't', format('%s', n), 1, 'old', '{}',"
                        " from_unixtime(n) FROM UNNEST(sequence(1, 32)) AS t(n)");
    execute(site->conn, "ALTER TABLE _roux_ledger SET PROPERTIES partitioning = ARRAY[]");
    roux_conn_close(site->conn);
    site->conn = site_connect(site, NULL);
    site_write_rows(site, "u", "n:integer\n1\n");
    assert_query(site->conn,
                 "SELECT count(*) AS n, count(DISTINCT \"$path\") <= 3 AS few FROM _roux_ledger",
                 "n:integer|few:boolean\n3|true\n");
    assert_ledger(site, "t", "exists 1 b1 {}");

    /* The label alone shows whose a table is, but not under another name. */
    execute(site->conn, "DROP TABLE _roux_ledger");
    execute(site->conn, "ALTER TABLE u RENAME TO backup");
    assert_ledger(site, "t", "exists 1 - -");
    assert_ledger(site, "backup", "exists 0 - -");
}

static void test_hive(Site *site)
{
    g_assert_true(site->conn->guarantees.whole_swap);
    use_catalog(site, "/hive/");
    roux_conn_close(site->conn);
    roux_conn_close(site->other);
    site->conn = site_connect(site, NULL);
    site->other = site_connect(site, NULL);
    g_assert_false(site->conn->guarantees.whole_swap);

    const char *rows =
        "A:boolean|b:integer|c:double|d:decimal(38,2)|e:text|f:date|g:timestamp|"
        "i:blob\ntrue|-7|NaN|5.00|it's|0001-01-01|2026-01-31 08:00:00.000250|\\x00\n";
    site_write_rows(site, "t", rows);
    site_write_query(site, "t", "SELECT * FROM t");
    assert_dataset(site, "t", rows);
    assert_ledger(site, "t", "exists 1 b1 {}");
    assert_query(site->other, TABLES, "t:text\n_roux_ledger\nt\n");

    RouxError *error = NULL;
    site_try_write_rows(site, "t", "at:timestamptz\n", &error);
    assert_error(&error, ROUX_ERROR_LIMIT, "column \"at\"");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        SiteTest test;
    } tests[] = {
        {"unknown-catalog", test_unknown_catalog},
        {"other-types", test_other_types},
        {"times-are-never-changed", test_times_are_never_changed},
        {"text-of-any-kind", test_text_of_any_kind},
        {"declared-types-agree-with-c", test_declared_types_agree_with_c},
        {"closing-a-reader-cancels", test_closing_a_reader_cancels},
        {"query-lost-while-the-reader-rests", test_query_lost_while_the_reader_rests},
        {"session-state", test_session_state},
        {"read-only-lets-only-reads-by", test_read_only_lets_only_reads_by},
        {"spelling", test_spelling},
        {"sweep-spares-the-living", test_sweep_spares_the_living},
        {"ledger-is-compacted", test_ledger_is_compacted},
        {"hive", test_hive},
    };
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/trino/bad-urls", test_bad_urls);
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++)
        site_add_test(&trino_subject, tests[i].name, tests[i].test);
    return g_test_run();
}
