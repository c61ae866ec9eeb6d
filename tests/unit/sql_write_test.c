/* Writing SQL: quoting, rewriting, and the `table` option. */
#include <math.h>
#include <string.h>

#include "base/value.h"
#include "sql/lexer.h"
#include "sql/quote.h"
#include "sql/sql.h"
#include "tests/support/rows.h"

static const RouxDialect small = {
    .name = "Small",
    .max_columns = 2,
    .max_decimal_digits = 4,
    .type_names = {[ROUX_TEXT] = "TEXT"},
    .literals = {[ROUX_DOUBLE] = {"", ""}, [ROUX_TIMESTAMPTZ] = {"'", "'"}},
    .infinity = "9e999",
};

static RouxValue bytes_of(RouxKind kind, const char *bytes, size_t length)
{
    return (RouxValue){.type = roux_type(kind), .text = {bytes, length}};
}

static void assert_literal(const RouxDialect *dialect, RouxValue value, const char *expected)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    g_assert_true(roux_sql_value(sql, dialect, &value, NULL));
    g_assert_cmpstr(sql->str, ==, expected);
}

static void assert_no_literal(RouxValue value, const char *message)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    RouxError *error = NULL;
    g_assert_false(roux_sql_value(sql, &small, &value, &error));
    assert_error(&error, ROUX_ERROR_DATA, message);
}

static void test_literals(void)
{
    const RouxDialect *standard = &roux_standard_dialect;
    assert_literal(standard, roux_value_null(roux_type(ROUX_DATE)), "NULL");
    assert_literal(standard, roux_value_i64(ROUX_BOOLEAN, 1), "true");
    assert_literal(standard, roux_value_i64(ROUX_INTEGER, 7), "7");
    assert_literal(standard, roux_value_i64(ROUX_INTEGER, INT64_MIN), "(-9223372036854775808)");
    assert_literal(standard, roux_value_double(2), "CAST(2.0 AS DOUBLE PRECISION)");
    assert_literal(standard, bytes_of(ROUX_DECIMAL, "-1.50", 5), "(-1.50)");
    assert_literal(standard, roux_value_text("men's \\", 7), "'men''s \\'");
    assert_literal(standard, roux_value_i64(ROUX_DATE, -1), "DATE '1969-12-31'");
    assert_literal(standard, roux_value_i64(ROUX_TIMESTAMP, 0), "TIMESTAMP '1970-01-01 00:00:00'");
    assert_literal(standard, roux_value_i64(ROUX_TIMESTAMPTZ, 0),
                   "TIMESTAMP WITH TIME ZONE '1970-01-01 00:00:00+00:00'");
    assert_literal(standard, bytes_of(ROUX_BLOB, "\0\xff", 2), "X'00ff'");

    assert_literal(&small, roux_value_double(-1.5), "(-1.5)");
    assert_literal(&small, roux_value_double(-INFINITY), "(-9e999)");
    assert_literal(&small, roux_value_i64(ROUX_TIMESTAMPTZ, 0), "'1970-01-01 00:00:00'");
    assert_no_literal(roux_value_double(NAN), "Small has no NaN");
    assert_no_literal(roux_value_text("a\0b", 3), "it holds a NUL byte");
    assert_no_literal(roux_value_text("\xff", 1), "it is not UTF-8");
    assert_no_literal(bytes_of(ROUX_DECIMAL, "123.45", 6), "more than the 4 digits");
}

static void test_format(void)
{
    g_autofree char *sql = roux_sql_format(&small, "%I %T %T %L %L %s 5%%", "a\"b", "s", "t", NULL,
                                           "u", "%I'", NULL, "+");
    g_assert_cmpstr(sql, ==, "\"a\"\"b\" \"s\".\"t\" \"u\" '%I''' NULL + 5%");
}

static void test_columns(void)
{
    g_autoptr(RouxSchema) schema = roux_schema_new();
    roux_schema_add(schema, "a", roux_type(ROUX_TEXT));
    roux_schema_add(schema, "b", (RouxType){ROUX_DECIMAL, 4, 2});
    g_autoptr(GString) sql = g_string_new(NULL);
    RouxError *error = NULL;
    g_assert_true(roux_sql_columns(sql, &small, schema, &error));
    g_assert_cmpstr(sql->str, ==, "(\"a\" TEXT, \"b\" DECIMAL(4,2))");

    schema->fields[1].type.precision = 5;
    g_assert_false(roux_sql_columns(sql, &small, schema, &error));
    assert_error(&error, ROUX_ERROR_LIMIT,
                 "column \"b\" is decimal(5,2), but Small keeps at most 4");
    roux_schema_add(schema, "c", roux_type(ROUX_TEXT));
    g_assert_false(roux_sql_columns(sql, &small, schema, &error));
    assert_error(&error, ROUX_ERROR_LIMIT, "3 columns, but Small allows at most 2");
}

/* Whatever a text holds, it is one token that reads back as itself. */
static void test_text_stays_text(void)
{
    static const RouxDialect everything = {.bracket_names = true,
                                           .backtick_names = true,
                                           .dollar_strings = true,
                                           .escape_strings = true};
    static const char alphabet[] = "''\"\"\\`[]$:;-/*%\n e";
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);
    for (int i = 0; i < 5000; i++) {
        char text[10] = {0};
        for (int n = g_rand_int_range(rand, 0, sizeof text); n > 0; n--)
            text[n - 1] = alphabet[g_rand_int_range(rand, 0, sizeof alphabet - 1)];
        g_autofree char *sql = roux_sql_format(&everything, "%L %I", text, text);
        g_autoptr(GArray) tokens = roux_sql_tokenize(&everything, sql, NULL);
        g_assert_cmpuint(tokens->len, ==, 3);
        for (unsigned j = 0; j < 2; j++) {
            g_autofree char *read = roux_token_unquote(&g_array_index(tokens, RouxToken, j));
            g_assert_cmpstr(read, ==, text);
        }
    }
}

static void test_rewrite(void)
{
    const char *sql = "; FROM \"t\"LIMIT:n + x;";
    g_autoptr(RouxRewrite) rewrite = roux_rewrite_new(sql, (RouxSpan){2, 21});
    g_assert_cmpstr(roux_rewrite_text(rewrite), ==, "FROM \"t\"LIMIT:n + x");
    roux_rewrite_replace(rewrite, (RouxSpan){15, 17}, "500");
    roux_rewrite_replace(rewrite, (RouxSpan){7, 10}, "s.u AS t");
    g_assert_cmpstr(roux_rewrite_text(rewrite), ==, "FROM s.u AS t LIMIT 500 + x");

    static const size_t origins[][2] = {{0, 2}, {9, 7}, {14, 10}, {21, 15}, {26, 20}, {99, 21}};
    for (size_t i = 0; i < G_N_ELEMENTS(origins); i++)
        g_assert_cmpuint(roux_rewrite_origin(rewrite, origins[i][0]), ==, origins[i][1]);
}

static void test_table_option(void)
{
    static const char *const good[][3] = {
        {"Orders", NULL, "Orders"},
        {"public . Order Details ", "public", "Order Details"},
        {"\"My.Schema\".\"a\"\"b \"", "My.Schema", "a\"b "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        g_autofree char *schema = NULL;
        g_autofree char *name = NULL;
        g_assert_true(roux_sql_parse_table(good[i][0], &schema, &name, NULL));
        g_assert_cmpstr(schema, ==, good[i][1]);
        g_assert_cmpstr(name, ==, good[i][2]);
    }
    static const char *const bad[] = {"", "a.", ".a", "a.b.c.d", "\"a", "\"a\"b", "a\"b", "\"\""};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        char *schema = NULL;
        char *name = NULL;
        RouxError *error = NULL;
        g_assert_false(roux_sql_parse_table(bad[i], &schema, &name, &error));
        assert_error(&error, ROUX_ERROR_USAGE, "is not a table name");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/write/literals", test_literals);
    g_test_add_func("/write/format", test_format);
    g_test_add_func("/write/columns", test_columns);
    g_test_add_func("/write/text-stays-text", test_text_stays_text);
    g_test_add_func("/write/rewrite", test_rewrite);
    g_test_add_func("/write/table-option", test_table_option);
    return g_test_run();
}
