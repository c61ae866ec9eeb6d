/* Batches on their way: spooled, settled and rendered. */
#include <string.h>

#include "../support/rows.h"
#include "base/reader.h"
#include "base/render.h"
#include "base/spool.h"

static const char all_types[] =
    "b:boolean|i:integer|f:double|n:decimal(30,2)|t:text|d:date|s:timestamp|z:timestamptz|x:blob\n"
    "true|-1|0.5|12345678901234567890.10|é\"|2024-02-29|2024-02-29 01:02:03.000004|"
    "2024-02-29 01:02:03+00:00|\\x00ff\n"
    "NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL\n";

/* One stream of all the parts, whose types may differ. */
static RouxReader *concatenate(const char *const *parts, size_t n)
{
    RouxSpool *spool = NULL;
    for (size_t i = 0; i < n; i++) {
        g_autoptr(RouxReader) part = rows_from_text(parts[i]);
        spool = spool ? spool : roux_spool_new(part->schema);
        g_assert_true(roux_spool_add_all(spool, part, NULL));
    }
    return roux_spool_read_take(spool);
}

static void test_spool_spills_in_order(void)
{
    enum { N_PARTS = 8000 };
    g_autofree const char **parts = g_new(const char *, N_PARTS);
    g_autoptr(GString) expected = g_string_new(all_types);
    for (size_t i = 0; i < N_PARTS; i++) {
        parts[i] = all_types;
        g_string_append(expected, i ? strchr(all_types, '\n') + 1 : "");
    }
    g_autofree char *actual = rows_to_text_take(concatenate(parts, N_PARTS), NULL);
    g_assert_true(strcmp(actual, expected->str) == 0);
}

static void test_all_values_decide_a_type(void)
{
    static const char *const cases[][3] = {
        {"a:integer\n1\n", "a:double\n2.5\n", "a:double\n1.0\n2.5\n"},
        {"a:text\nNULL\n", "a:integer\n2\n", "a:integer\nNULL\n2\n"},
        {"a:integer\n1\n", "a:text\nx\n", "a:text\n1\nx\n"},
        {"a:integer\n9007199254740993\n", "a:double\n0.5\n", "a:text\n9007199254740993\n0.5\n"},
        {"a:decimal(3,1)\n1.5\n", "a:decimal(3,2)\n1.25\n", "a:decimal(15,2)\n1.50\n1.25\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *actual = rows_to_text_take(concatenate(cases[i], 2), NULL);
        g_assert_cmpstr(actual, ==, cases[i][2]);
    }
}

static void test_declared_type_names_the_misfit(void)
{
    g_autoptr(RouxReader) declared = rows_from_text("A:integer\n");
    RouxError *error = NULL;
    RouxReader *rows = rows_from_text("a:text\n1\n2.5\n");
    g_assert_null(
        rows_to_text_take(roux_reader_settle_take(rows, declared->schema, &error), &error));
    assert_error(&error, ROUX_ERROR_DATA, "column \"a\", row 2: \"2.5\" does not fit");
}

static void test_rendering(void)
{
    g_autoptr(RouxReader) rows = rows_from_text(all_types);
    g_autoptr(GString) out = g_string_new(NULL);
    const RouxBatch *batch;
    g_assert_cmpint(roux_reader_next(rows, &batch, NULL), ==, ROUX_READ_BATCH);
    roux_render_json_row(out, batch, 0);
    g_assert_cmpstr(out->str, ==,
                    "{\"b\":true,\"i\":-1,\"f\":0.5,\"n\":12345678901234567890.10,\"t\":\"é\\\"\","
                    "\"d\":\"2024-02-29\",\"s\":\"2024-02-29T01:02:03.000004\","
                    "\"z\":\"2024-02-29T01:02:03Z\",\"x\":\"\\\\x00ff\"}");

    g_autoptr(RouxReader) odd =
        rows_from_text("n:integer|t:text\n10|日本\n2|\033[1m\nNULL|\n3| a\n");
    g_assert_cmpint(roux_reader_next(odd, &batch, NULL), ==, ROUX_READ_BATCH);
    roux_render_table(g_string_truncate(out, 0), batch, 3, false);
    g_assert_cmpstr(out->str, ==, "   n  t\n----  -------\n  10  日本\n   2  \\x1b[1m\nNULL\n");
    g_string_truncate(out, 0);
    for (size_t row = 2; row < 4; row++)
        roux_render_csv_row(out, batch, row, (RouxCsvStyle){',', '"'});
    g_assert_cmpstr(out->str, ==, ",\"\"\n3,\" a\"\n");
}

static void test_error_report(void)
{
    g_autoptr(RouxError) error = NULL;
    const char *sql = "\nSELECT 'é',\tamt\r\nFROM t\n";
    roux_error_set(&error, ROUX_ERROR_SQL, "no such column");
    roux_error_wrap(&error, "outer");
    roux_error_sql(&error, sql, strstr(sql, "amt") - sql);
    roux_error_at(&error, "flow.lua", 4);
    roux_error_hint(&error, "Try again.");
    g_autofree char *report = roux_error_format(error);
    g_assert_cmpstr(report, ==,
                    "outer: no such column\n  at flow.lua:4\n  | SELECT 'é', amt\n"
                    "  |             ^\n  | FROM t\n  hint: Try again.");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/batch/spool-spills-in-order", test_spool_spills_in_order);
    g_test_add_func("/batch/all-values-decide-a-type", test_all_values_decide_a_type);
    g_test_add_func("/batch/declared-type-names-the-misfit", test_declared_type_names_the_misfit);
    g_test_add_func("/batch/rendering", test_rendering);
    g_test_add_func("/batch/error-report", test_error_report);
    return g_test_run();
}
