/* Values on their way into PostgreSQL, out of it, and from one type to another within it. */
#include "base/builder.h"
#include "base/reader.h"
#include "base/type.h"
#include "sql/quote.h"
#include "support/pg_fixture.h"

static void load(PgFixture *f, const char *text)
{
    g_autoptr(RouxReader) rows = rows_from_text(text);
    pg_build(f->conn, &(RouxStageRequest){.place.name = "t", .rows = rows}, &f->error);
    assert_no_error(f->error);
}

static void test_extremes_survive(PgFixture *f)
{
    const char *rows =
        "b:boolean|i:integer|d:double|n:decimal(38,10)|s:text|day:date|at:timestamp|"
        "z:timestamptz|x:blob\n"
        "true|9223372036854775807|1.7976931348623157e+308|9999999999999999999999999999.9999999999|"
        "a\tb\\N'€|9999-12-31|9999-12-31 23:59:59.999999|9999-12-31 23:59:59.999999+00:00|\\x00ff\n"
        "false|-9223372036854775808|-0.0|-0.0000000001||0001-01-01|0001-01-01 00:00:00|"
        "0001-01-01 00:00:00+00:00|\\x\n"
        "NULL|NULL|NaN|0.0000000000|NULL|NULL|NULL|NULL|NULL\n"
        "NULL|0|-Infinity|NULL|NULL|1999-12-31|1969-12-31 23:59:59.000001|NULL|NULL\n";
    load(f, rows);
    pg_expect_rows(f, "TABLE t", rows);
    pg_expect(f, "SELECT day FROM t", "9999-12-31,0001-01-01,,1999-12-31");
}

static void append_random_decimal(GString *out, GRand *random, int whole_digits, int scale)
{
    int n_whole = g_rand_int_range(random, 0, whole_digits + 1);
    if (n_whole)
        g_string_append_printf(out, "%s%d", g_rand_boolean(random) ? "-" : "",
                               g_rand_int_range(random, 1, 10));
    else
        g_string_append_c(out, '0');
    for (int i = MIN(1 - n_whole, 0); i < scale; i++)
        g_string_append_printf(out, "%s%d", i == 0 ? "." : "",
                               g_rand_boolean(random) ? 0 : g_rand_int_range(random, 0, 10));
}

static void test_decimals_of_every_shape(PgFixture *f)
{
    enum { N_SCALES = 10, WHOLE_DIGITS = 13 };
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int scale = 0; scale < N_SCALES; scale++)
        g_string_append_printf(rows, "c%d:decimal(%d,%d)%c", scale, WHOLE_DIGITS + scale, scale,
                               scale + 1 < N_SCALES ? '|' : '\n');
    for (int i = 0; i < 500 * N_SCALES; i++) {
        append_random_decimal(rows, random, WHOLE_DIGITS, i % N_SCALES);
        g_string_append_c(rows, (i + 1) % N_SCALES ? '|' : '\n');
    }
    load(f, rows->str);
    pg_expect_rows(f, "TABLE t", rows->str);
}

static void test_other_types(PgFixture *f)
{
    pg_run(f, f->other, "CREATE TYPE mood AS ENUM ('calm'); CREATE DOMAIN price AS numeric(6,2)");
    const char *query = "SELECT 1::int2 AS a, 0.1::real AS b, 5::price AS c, 'calm'::mood AS d,"
                        " '{1,2}'::int[] AS e, '[1]'::jsonb AS f, time '08:00' AS g";
    const char *rows = "a:integer|b:double|c:decimal(6,2)|d:text|e:text|f:text|g:text\n"
                       "1|0.1|5.00|calm|{1,2}|[1]|08:00:00\n";
    pg_expect_rows(f, query, rows);
    pg_build_query(f, "t", query);
    pg_expect_rows(f, "TABLE t", rows);
    pg_expect(f, "SELECT concat_ws(' ', pg_typeof(a), pg_typeof(d), pg_typeof(f)) FROM t",
              "smallint mood jsonb");
}

static void test_numerics_are_typed_by_their_values(PgFixture *f)
{
    const char *ragged = "SELECT unnest('{1.5,NULL,-12345678901234567890,0.125}'::numeric[]) AS n";
    pg_expect_rows(f, ragged, "n:decimal(38,3)\n1.500\nNULL\n-12345678901234567890.000\n0.125\n");
    pg_expect_rows(f, "SELECT 1234::numeric(2,-2) AS n", "n:decimal(15,0)\n1200\n");

    g_autofree char *late = rows_to_text_take(
        roux_conn_query(f->conn, "SELECT generate_series(1, 9000)::numeric n UNION ALL SELECT .25",
                        NULL),
        NULL);
    g_assert_true(g_str_has_suffix(late, "\n9000.00\n0.25\n"));

    RouxStageRequest request = {.place.name = "t", .query = ragged};
    RouxStage stage = {0};
    g_assert_true(roux_conn_lock(f->conn, &request.place, 1, NULL));
    g_assert_true(roux_conn_stage(f->conn, &request, &stage, NULL));
    g_assert_cmpstr(roux_type_name(stage.schema->fields[0].type).text, ==, "decimal(38,3)");
    g_assert_true(stage.schema->fields[0].inferred);
    roux_stage_clear(&stage);
    roux_conn_unlock(f->conn);
}

static void test_values_that_roux_lacks(PgFixture *f)
{
    static const char *const cases[][2] = {
        {"'infinity'::date", "\"v\" holds infinity, which is not a date in the years 1 to 9999"},
        {"'10000-01-01'::date", "holds 10000-01-01"},
        {"'0044-03-15 BC'::date", "holds 0044-03-15 BC"},
        {"'-infinity'::timestamp", "holds -infinity"},
        {"'0044-03-15 BC'::timestamptz", "BC"},
        {"'NaN'::numeric(5,2)", "holds NaN, which is not a decimal"},
        {"'Infinity'::numeric", "holds Infinity"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *sql = g_strdup_printf("SELECT %s AS v", cases[i][0]);
        roux_conn_execute(f->conn, sql, &f->error);
        assert_error(&f->error, ROUX_ERROR_DATA, cases[i][1]);
    }
    roux_conn_execute(f->conn, "SELECT 1e1000 AS v", &f->error);
    assert_error(&f->error, ROUX_ERROR_LIMIT, "needs 1001 digits");
}

static void test_values_that_postgres_lacks(PgFixture *f)
{
    g_autoptr(RouxSchema) schema = roux_schema_new();
    roux_schema_add(schema, "memo", roux_type(ROUX_TEXT));
    g_autoptr(RouxBuilder) builder = roux_builder_new(schema);
    roux_append_bytes(builder->columns, "ok", 2);
    roux_append_bytes(builder->columns, "a\0b", 3);
    g_autoptr(RouxReader) rows = roux_reader_of_batch(roux_builder_finish(builder, NULL));
    pg_build(f->conn, &(RouxStageRequest){.place.name = "t", .rows = rows}, &f->error);
    assert_error(&f->error, ROUX_ERROR_DATA, "column \"memo\" has a NUL byte in row 2");

    g_autoptr(GString) wide = g_string_new("c:integer");
    for (int i = 1; i < 1600; i++)
        g_string_append_printf(wide, "|c%d:integer", i);
    for (int i = 0; i < 1600; i++)
        g_string_append(wide, i ? "|1" : "\n1");
    g_autoptr(RouxReader) wide_rows = rows_from_text(wide->str);
    pg_build(f->conn, &(RouxStageRequest){.place.name = "t", .rows = wide_rows}, &f->error);
    assert_error(&f->error, ROUX_ERROR_LIMIT, "row is too big");
    load(f, "a:integer\n1\n");
}

/* The rows of `query` with the types of `declared` as the server casts them; NULL on a misfit. */
static char *cast_on_server(PgFixture *f, const char *query, const RouxSchema *declared)
{
    RouxStageRequest request = {.place.name = "t", .query = query, .types = declared};
    RouxStage stage = {0};
    if (!roux_conn_stage(f->conn, &request, &stage, &f->error)) {
        assert_error(&f->error, ROUX_ERROR_DATA, "column \"v\": ");
        return NULL;
    }
    g_autofree char *sql = roux_sql_format(f->conn->dialect, "TABLE %I", stage.name);
    roux_stage_clear(&stage);
    return rows_to_text_take(roux_conn_query(f->conn, sql, NULL), NULL);
}

static void test_casts_agree_with_the_engine(PgFixture *f)
{
    static const char *const values[] = {
        "true",
        "1",
        "2",
        "9007199254740993",
        "9223372036854775807",
        "2.5",
        "2.0",
        "999.995",
        "9223372036854775808",
        "0.1::real",
        "2.675::float8",
        "1::float8",
        "2 ^ 62",
        "2 ^ 63",
        "'NaN'::float8",
        "'TRUE'",
        "'yes'",
        "'-1.5e1'",
        "' 1'",
        "''",
        "'NaN'",
        "'\\x0aFF'",
        "'2024-02-29'",
        "'2023-02-29'",
        "'today'",
        "'2024-01-01T00:00:00.5+01'",
        "'2024-01-01 02:00+02:00'",
        "date '0044-03-15'",
        "timestamp '2024-01-01 12:00:00.25'",
        "timestamptz '2024-01-01'",
        "'\\x01'::bytea",
        "NULL::date",
    };
    static const char *const types[] = {"boolean",      "integer",     "double",
                                        "decimal(5,2)", "text",        "date",
                                        "timestamp",    "timestamptz", "blob"};
    g_assert_true(roux_conn_lock(f->conn, &(RouxPlace){.name = "t"}, 1, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(values) * G_N_ELEMENTS(types); i++) {
        const char *type_name = types[i % G_N_ELEMENTS(types)];
        RouxType type;
        g_assert_true(roux_type_parse(type_name, &type, NULL));
        g_autoptr(RouxSchema) declared = roux_schema_new();
        roux_schema_add(declared, "V", type);
        g_autofree char *query = g_strdup_printf("SELECT %s AS v", values[i / G_N_ELEMENTS(types)]);
        g_autofree char *expected = rows_to_text_take(
            roux_reader_settle_take(roux_conn_query(f->conn, query, NULL), declared, NULL), NULL);
        g_autofree char *actual = cast_on_server(f, query, declared);
        if (g_strcmp0(actual, expected) != 0)
            g_test_fail_printf("%s as %s gave %s, not %s", query, type_name, actual, expected);
    }
    roux_conn_unlock(f->conn);
}

static void test_misfit_is_named(PgFixture *f)
{
    g_autoptr(RouxReader) typed = rows_from_text("a@b:integer\n1\n");
    RouxStageRequest request = {.place.name = "t",
                                .query = "SELECT 'x' AS s, unnest('{2,2.5}'::numeric[]) AS \"a@b\"",
                                .types = typed->schema};
    pg_build(f->conn, &request, &f->error);
    assert_error(&f->error, ROUX_ERROR_DATA,
                 "column \"a@b\": \"2.5\" does not fit the type integer");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    pg_add_test("/types/extremes", test_extremes_survive);
    pg_add_test("/types/decimals", test_decimals_of_every_shape);
    pg_add_test("/types/others", test_other_types);
    pg_add_test("/types/numerics", test_numerics_are_typed_by_their_values);
    pg_add_test("/types/roux-lacks", test_values_that_roux_lacks);
    pg_add_test("/types/postgres-lacks", test_values_that_postgres_lacks);
    pg_add_test("/casts/agree", test_casts_agree_with_the_engine);
    pg_add_test("/casts/misfit", test_misfit_is_named);
    return g_test_run();
}
