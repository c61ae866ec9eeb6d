#include <string.h>

#include "../support/rows.h"
#include "base/reader.h"
#include "notebook/chart.h"

#define SALES                                                                                      \
    "day:date|shop:text|amount:decimal(6,2)|year:integer|a.b:double\n"                             \
    "2026-01-02|north|10.50|2026|NaN\n"                                                            \
    "2026-01-01|south|4.00|2025|1.5\n"                                                             \
    "2026-01-01|north|NULL|2026|-Infinity\n"                                                       \
    "2026-01-01|north|6.00|2026|NULL\n"

/* The spec has ' for ", and starts on line 11. `rows` may be NULL. */
static RouxResult *chart_of(const char *spec, const char *rows, RouxError **err)
{
    g_autofree char *text = g_strdelimit(g_strdup(spec), "'", '"');
    g_autoptr(RouxBuilder) data =
        rows ? roux_reader_head_take(rows_from_text(rows), SIZE_MAX, NULL) : NULL;
    RouxCell cell = {.kind = ROUX_CELL_CHART, .source = {text, "n.md", 11}};
    return roux_chart_of_cell(&cell, data ? &data->batch : NULL, err);
}

static RouxResult *good_chart(const char *spec, const char *rows)
{
    RouxError *error = NULL;
    RouxResult *chart = chart_of(spec, rows, &error);
    assert_no_error(error);
    return chart;
}

static void assert_refused(const char *spec, const char *rows, const char *report)
{
    RouxError *error = NULL;
    g_assert_null(chart_of(spec, rows, &error));
    assert_error(&error, ROUX_ERROR_USAGE, report);
}

static void assert_json_has(const char *spec, const char *rows, const char *fragment)
{
    g_autoptr(RouxResult) chart = good_chart(spec, rows);
    g_autoptr(GString) json = g_string_new(NULL);
    roux_chart_print_json(json, chart);
    g_autoptr(json_t) parsed = json_loads(json->str, JSON_REJECT_DUPLICATES, NULL);
    g_assert_nonnull(parsed);
    if (!strstr(g_strdelimit(json->str, "\"", '\''), fragment))
        g_error("%s\nlacks %s", json->str, fragment);
}

static void assert_sketch(const char *spec, const char *rows, const char *expected)
{
    g_autoptr(RouxResult) chart = good_chart(spec, rows);
    g_autoptr(GString) text = g_string_new(NULL);
    roux_chart_sketch(text, chart, 40, false);
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_mistakes_are_named_at_their_line(void)
{
    static const char *const cases[][2] = {
        {"{'mark': 'bar',\n}", "not JSON: string or '}' expected near '}'\n  at n.md:12"},
        {"{'mark': 'bar',\n'mark': 'line'}", "duplicate object key near '\"mark\"'\n  at n.md:12"},
        {"", "not JSON"},
        {"[1]", "must be an object\n  at n.md:10"},
        {"{}", "has no mark"},
        {"{\n'mark': 'barr'}", "no mark \"barr\"\n  at n.md:12\n  hint: Did you mean \"bar\"?"},
        {"{'mark': 'bar', 'encodings': {}}", "Did you mean \"encoding\"?"},
        {"{'mark': 'bar', 'encoding': {\n'colour': {}}}", "no channel \"colour\"\n  at n.md:12"},
        {"{'mark': 'bar', 'encoding': {'x': 'day'}}", "encoding of \"x\" is not an object"},
        {"{'mark': 'bar', 'encoding': {'x': {'feild': 'day'}}}", "Did you mean \"field\"?"},
        {"{'mark': 'bar', 'encoding': {'x': {'field': 'day', 'type': 'date'}}}",
         "no type \"date\""},
        {"{'mark': 'bar', 'encoding': {'x': {'aggregate': 'avg'}}}", "no aggregate \"avg\""},
        {"{'mark': 'bar', 'transform': {'filter': 'true'}}", "\"transform\" is not a list"},
        {"{'mark': 'bar', 'transform': [{'fitler': 'true'}]}", "Did you mean \"filter\"?"},
        {"{'mark': 'bar', 'data': {'values': [1]}}", "\"data\" of its own, and is given rows"},
        {"{'layer': [{'mark': 'bar', 'data': 'x'}]}", "\"data\" is not an object"},
        {"{'layer': [{'mark': 'bar', 'data': {'name': 'x'}}]}", "\"datasets\" have no \"x\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], SALES, cases[i][1]);
    assert_refused("{'mark': 'bar'}", NULL, "has no data\n  at n.md:10");
    assert_refused("{'mark': 'bar', 'encoding': {'x': {'field': 'a'}}}", "a:text|a:text\n",
                   "two columns called \"a\"");
    assert_refused("{'mark': 'bar', 'encoding': {'x': {'field': 'a\\\\b'}}}", "a\\b:text\n",
                   "cannot read a field called");
}

static void test_nothing_may_be_fetched(void)
{
    static const char *const cases[][2] = {
        {"{'mark': 'bar', 'data':\n{'url': 'a.csv'}}",
         "\"data.url\" would be fetched\n  at n.md:12"},
        {"{'vconcat': [{'layer': [{'mark': 'bar', 'data': {'url': 'a'}}]}]}", "\"data.url\""},
        {"{'mark': 'bar', 'transform': [{'lookup': 'shop', 'from': {'data': {'url': 'a'}}}]}",
         "\"data.url\""},
        {"{'mark': 'point', 'encoding': {'url': {'field': 'shop'}}}", "\"encoding.url\""},
        {"{'mark': 'image'}", "\"image\" mark"},
        {"{'layer': [{'mark': {'type': 'image'}}]}", "\"image\" mark"},
        {"{'mark': {'type': 'bar', 'cursor': 'URL(a), auto'}}", "url() in \"cursor\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], SALES, cases[i][1]);
    assert_json_has("{'data': {'values': [{'url': 'a'}]}, 'mark': 'bar', 'encoding': "
                    "{'x': {'field': 'url'}}}",
                    NULL, "'field':'url','type':'nominal'");
}

static void test_a_missing_field_is_found_wherever_it_is(void)
{
    static const char *const specs[] = {
        "{'title': 'amont', 'mark': 'bar', 'encoding': {'y':\n{'field': 'amont'}}}",
        "{'mark': 'bar', 'encoding': {'tooltip': [{'field': 'day'},\n{'field': 'amont'}]}}",
        "{'mark': 'bar', 'encoding': {'x': {'field': 'day', 'sort':\n{'field': 'amont'}}}}",
        "{'mark': 'bar', 'encoding': {'color': {'condition':\n{'field': 'amont'}}}}",
        "{'encoding': {'y':\n{'field': 'amont'}},\n'layer': [{'mark': 'bar'}]}",
        "{'facet': {'row':\n{'field': 'amont'}}, 'spec': {'mark': 'bar'}}",
        ("{'repeat': ['year',\n'amont'], 'spec': {'mark': 'bar', 'encoding': "
         "{'y': {'field': {'repeat': 'repeat'}}}}}"),
        "{'mark': 'bar', 'transform': [\n{'filter': 'datum.amont > 1'}]}",
        "{'mark': 'bar', 'transform': [\n{'calculate': 'datum[\\'amont\\']', 'as': 'b'}]}",
        "{'mark': 'bar', 'transform': [{'filter': {'not':\n{'field': 'amont', 'gt': 1}}}]}",
        "{'mark': 'bar', 'transform': [{'fold': ['year',\n'amont']}]}",
        "{'mark': 'bar', 'transform': [{'window': [{'op': 'sum',\n'field': 'amont', 'as': 'b'}]}]}",
        ("{'layer': [{'data': {'values': [{'amont': 1}]}, 'mark': 'bar', 'encoding': {'y': "
         "{'field': 'amont'}}},\n{'mark': 'bar', 'encoding': {'y': {'field': 'amont'}}}]}"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++)
        assert_refused(specs[i], SALES,
                       "no field \"amont\"\n  at n.md:12\n  hint: Did you mean \"amount\"?");
}

static void test_transforms_change_the_fields(void)
{
    static const char *const cases[][2] = {
        {"{'calculate': '2 * datum.amount', 'as': 'f'}", "'f','type':'quantitative'"},
        {"{'calculate': '\\'datum.none\\' + datum.year', 'as': 'f'}", "'f'}"},
        {"{'aggregate': [{'op': 'max', 'field': 'day', 'as': 'f'}]}", "'f','type':'temporal'"},
        {"{'window': [{'op': 'rank', 'as': 'f'}]}", "'f','type':'quantitative'"},
        {"{'fold': ['year', 'a.b'], 'as': ['k', 'f']}", "'f','type':'quantitative'"},
        {"{'timeUnit': 'month', 'field': 'day', 'as': 'f'}", "'f','type':'temporal'"},
        {"{'pivot': 'shop', 'value': 'amount'}", "'f'}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *spec = g_strdup_printf(
            "{'transform': [%s], 'mark': 'point', 'encoding': {'x': {'field': 'f'}}}", cases[i][0]);
        assert_json_has(spec, SALES, cases[i][1]);
    }
    assert_refused("{'transform': [{'aggregate': [{'op': 'count', 'as': 'n'}], 'groupby': "
                   "['shop']}], 'mark': 'bar', 'encoding': {'x': {'field': 'day'}}}",
                   SALES, "Choose from \"shop\", \"n\".");
}

static void test_what_is_left_out_is_filled_in(void)
{
    static const char *const cases[][3] = {
        {"line", "'x': {'field': 'day'}", "'day','type':'temporal'"},
        {"line", "'x': {'field': 'AMOUNT'}", "'amount','type':'quantitative'"},
        {"line", "'x': {'field': 'day', 'type': 'nominal'}", "'day','type':'nominal'"},
        {"line", "'x': {'field': 'year', 'bin': true}", "'year','bin':true}"},
        {"line", "'x': {'field': 'shop', 'aggregate': 'distinct'}", "'type':'quantitative'"},
        {"line", "'x': {'field': 'a.b'}", "'a\\\\.b','type':'quantitative','title':'a.b'"},
        {"line", "'x': {'field': 'a\\\\.b', 'aggregate': 'sum'}", "'title':'Sum of a.b'"},
        {"line", "'shape': {'field': 'year'}", "'year','type':'ordinal'"},
        {"bar", "'x': {'field': 'year'}, 'y': {'field': 'amount'}", "'year','type':'ordinal'"},
        {"bar", "'y': {'field': 'year'}, 'x': {'aggregate': 'count'}", "'year','type':'ordinal'"},
        {"bar", "'x': {'field': 'year'}, 'y': {'field': 'shop'}", "'year','type':'quantitative'"},
        {"bar", "'x': {'field': 'day'}, 'y': {'field': 'year'}, 'tooltip': [{'field': 'day'}]",
         "[{'field':'day','type':'ordinal'}]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *spec =
            g_strdup_printf("{'mark': '%s', 'encoding': {%s}}", cases[i][0], cases[i][1]);
        assert_json_has(spec, SALES, cases[i][2]);
    }
    assert_json_has("{'encoding': {'x': {'field': 'day'}, 'y': {'field': 'amount'}}, "
                    "'layer': [{'mark': 'line'}, {'mark': 'bar'}]}",
                    SALES, "'line','encoding':{'x':{'field':'day','type':'ordinal'}");
    const char *line = "{'mark': 'line', 'encoding': {'x': {'field': 't'}}}";
    assert_json_has(line, "t:text\n2026-01-01\nNULL\n", "'type':'temporal'");
    assert_json_has(line, "t:text\n2026-01-01\nsoon\n", "'type':'nominal'");
}

static void test_rows_are_numbers_and_nulls(void)
{
    const char *spec = "{'mark': 'bar', 'data': {'name': 'later'}}";
    assert_json_has(spec, SALES,
                    "'2026-01-02','shop':'north','amount':10.50,'year':2026,'a.b':null");
    assert_json_has(spec, SALES, "'amount':null,'year':2026,'a.b':null");
    assert_json_has(spec, SALES, "'a.b':1.5");
    assert_json_has(spec, "a:text\n", "'data':{'values':[]}");
}

static void test_a_checked_spec_is_checked_again_unchanged(void)
{
    g_autoptr(RouxResult) first = good_chart(
        "{'encoding': {'x': {'field': 'day'}, 'y': {'field': 'a.b'}}, 'layer': [{'mark': 'bar'}]}",
        SALES);
    g_autoptr(RouxResult) second = roux_chart_new(first->chart, &first->rows->batch, NULL);
    g_assert_true(json_equal(first->chart, second->chart));
}

static void test_row_limit(void)
{
    g_autoptr(json_t) spec = json_pack("{ss}", "mark", "bar");
    g_autofree int64_t *zeros = g_new0(int64_t, ROUX_CHART_ROWS + 1);
    RouxField field = {.name = "a", .type = roux_type(ROUX_INTEGER)};
    RouxBatch rows = {&(RouxSchema){1, &field}, ROUX_CHART_ROWS,
                      &(RouxColumn){.type = field.type, .i64 = zeros}};
    g_autoptr(RouxResult) largest = roux_chart_new(spec, &rows, NULL);
    g_assert_nonnull(largest);

    RouxError *error = NULL;
    rows.n_rows++;
    g_assert_null(roux_chart_new(spec, &rows, &error));
    assert_error(&error, ROUX_ERROR_LIMIT, "at most 100,000 rows");
}

static void test_sketches(void)
{
    assert_sketch("{'mark': 'bar', 'encoding': {'x': {'field': 'day'}, 'y': {'field': 'amount'}, "
                  "'color': {'field': 'shop'}}}",
                  SALES,
                  "amount by day\n"
                  "2026-01-01    10  █████████████▒▒▒▒▒▒▒▒\n"
                  "2026-01-02  10.5  ██████████████████████\n"
                  "█ north  ▒ south\n");
    assert_sketch("{'mark': 'bar', 'encoding': {'y': {'field': 'year', 'sort': '-x'}, "
                  "'x': {'aggregate': 'count'}}}",
                  SALES,
                  "count(*) by year\n"
                  "2026  3  ███████████████████████████████\n"
                  "2025  1  ██████████\n");
    const char *plain = "{'mark': 'bar', 'encoding': {'x': {'field': 'k'}, 'y': {'field': 'v'}}}";
    assert_sketch(plain, "k:text|v:integer\n\033[2J and much more text|-1000\nNULL|3000\nz|0\n",
                  "v by k\n"
                  "\\x1b[2J and …  -1,000  ████\n"
                  "z                   0\n"
                  "NULL            3,000      ████████████\n");
    assert_sketch(plain, "k:text|v:integer\na|0\n", "v by k\na  0\n");
    assert_sketch(plain, "k:text|v:integer\n", "no rows to draw\n");
    assert_sketch("{'mark': 'bar', 'encoding': {'x': {'field': 'day'}, "
                  "'y': {'field': 'amount', 'aggregate': 'mean'}}}",
                  SALES, "bar chart of mean(amount) by day; \"roux notebook export\" draws it\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/chart/mistakes", test_mistakes_are_named_at_their_line);
    g_test_add_func("/chart/fetching", test_nothing_may_be_fetched);
    g_test_add_func("/chart/missing-field", test_a_missing_field_is_found_wherever_it_is);
    g_test_add_func("/chart/transforms", test_transforms_change_the_fields);
    g_test_add_func("/chart/defaults", test_what_is_left_out_is_filled_in);
    g_test_add_func("/chart/rows", test_rows_are_numbers_and_nulls);
    g_test_add_func("/chart/checked-twice", test_a_checked_spec_is_checked_again_unchanged);
    g_test_add_func("/chart/row-limit", test_row_limit);
    g_test_add_func("/chart/sketches", test_sketches);
    return g_test_run();
}
