/* Lua cells, each in a real child process. */
#include "notebook/lua_cell.h"

#include <pthread.h>

#include "base/monitor.h"
#include "base/reader.h"
#include "tests/support/rows.h"

static const char sales[] = "id:integer|day:date|at:timestamptz|price:decimal(9,2)|shop:text|"
                            "ok:boolean|ratio:double|raw:blob\n"
                            "1|2026-01-31|2026-01-31 08:00:00+00:00|-1.50|Åre|true|NaN|\\x00ff\n"
                            "2|NULL|NULL|NULL|NULL|NULL|NULL|NULL\n";

/* The cell under test is last, and its text starts on line 12. */
static RouxNotebook *notebook_with(const char *options, const char *code)
{
    g_autofree char *text = g_strdup_printf("```sql sales\n```\n```lua total\n```\n"
                                            "```lua nothing\n```\n```sql end\n```\n"
                                            "```sql revenue\n```\n```lua mine %s\n%s\n```\n",
                                            options, code);
    return roux_notebook_parse("n.md", text, NULL);
}

static void assert_inputs(const char *code, const char *expected)
{
    g_autoptr(RouxNotebook) notebook = notebook_with("", code);
    g_autoptr(RouxError) error = NULL;
    g_autoptr(GPtrArray) inputs =
        roux_lua_cell_inputs(notebook, roux_notebook_cell(notebook, "mine", NULL), &error);
    assert_no_error(error);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < inputs->len; i++)
        g_string_append_printf(names, "%s%s", i ? " " : "", ((RouxCell *)inputs->pdata[i])->name);
    g_assert_cmpstr(names->str, ==, expected);
}

static void test_inputs(void)
{
    assert_inputs("return revenue:join(sales, 'id'), sales", "sales revenue");
    assert_inputs("local function f() return function() return total end end", "total");
    assert_inputs("local sales = sales -- last line", "sales");
    assert_inputs("do local total = 1 end return total, ...", "total");
    assert_inputs("return { [total] = 1 }", "total");
    assert_inputs("return mine, Sales, sales2, _sales", "");
    assert_inputs("return 'sales', [==[ total ]==] -- revenue\n--[[ nothing ]]", "");
    assert_inputs("return row.revenue, row:sales(), { total = 1 }", "");
    assert_inputs("local total; for _, sales in f(function(revenue) return revenue end) do\n"
                  "goto nothing; print(sales, total) ::nothing:: end",
                  "");
    assert_inputs("while true do end", "");
}

static void test_many_inputs(void)
{
    enum { N = 700 };
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < N; i++)
        g_string_append_printf(text, "```sql c%d\n```\n", i);
    g_string_append(text, "```lua mine\n");
    for (int i = 0; i < N; i++)
        g_string_append_printf(text, i % 2 ? "print(c%d)\n" : "print(t.c%d)\n", i);
    g_autoptr(RouxNotebook) notebook = roux_notebook_parse("n.md", text->str, NULL);
    g_autoptr(GPtrArray) inputs = roux_lua_cell_inputs(notebook, notebook->cells->pdata[N], NULL);
    g_assert_cmpuint(inputs->len, ==, N / 2);
    for (size_t i = 0; i < inputs->len; i++)
        g_assert_true(inputs->pdata[i] == notebook->cells->pdata[2 * i + 1]);
}

static void assert_refused(const char *options, const char *code, RouxErrorCode error_code,
                           const char *fragment)
{
    g_autoptr(RouxNotebook) notebook = notebook_with(options, code);
    RouxError *error = NULL;
    g_assert_null(
        roux_lua_cell_inputs(notebook, roux_notebook_cell(notebook, "mine", NULL), &error));
    assert_error(&error, error_code, fragment);
}

static void test_refused_before_running(void)
{
    assert_refused("", "local a = 1\nreturn a +* 2", ROUX_ERROR_SCRIPT, "near '*'\n  at n.md:13");
    assert_refused("", "end, error(sales), function()", ROUX_ERROR_SCRIPT, "<eof> expected");
    assert_refused("", "\033Lua", ROUX_ERROR_SCRIPT, "n.md:12");
    assert_refused("timeout=soon", "", ROUX_ERROR_USAGE, "not a length of time\n  at n.md:11");
    const char *const sizes[] = {"memory=0", "memory=lots", "memory=2TB", "memory=17GB"};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        assert_refused(sizes[i], "", ROUX_ERROR_USAGE, "from 1 MB to 16 GB\n  at n.md:11");
}

typedef struct {
    const char *options;
    const char *sales_name; /* by default "sales" */
    RouxMonitor *monitor;
    json_t *variables_read;
} Trial;

static RouxResult *run(Trial trial, const char *code, RouxError **err)
{
    g_autoptr(RouxNotebook) notebook = notebook_with(trial.options ? trial.options : "", code);
    g_autoptr(RouxBuilder) rows = roux_reader_head_take(rows_from_text(sales), SIZE_MAX, NULL);
    g_autoptr(json_t) total = json_pack("{s[if]}", "parts", 1, 2.0);
    g_autoptr(json_t) variables = json_pack("{si ss}", "top_n", 3, "key", "{{unset API_KEY}}");
    const RouxCellInput inputs[] = {
        {trial.sales_name ? trial.sales_name : "sales", &(RouxResult){.rows = rows}},
        {"total", &(RouxResult){.value = total}},
        {"nothing", &(RouxResult){.value = json_null()}},
    };
    RouxLuaCall call = {
        .cell = roux_notebook_cell(notebook, "mine", NULL),
        .n_inputs = G_N_ELEMENTS(inputs),
        .inputs = inputs,
        .variables = variables,
        .variables_read = trial.variables_read,
        .monitor = trial.monitor,
        .notebook = notebook,
    };
    return roux_lua_cell_run(&call, err);
}

static RouxResult *succeed(Trial trial, const char *code)
{
    g_autoptr(RouxError) error = NULL;
    RouxResult *result = run(trial, code, &error);
    assert_no_error(error);
    return result;
}

static void assert_json(const json_t *json, const char *expected)
{
    g_autofree char *text = json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY);
    g_assert_cmpstr(text, ==, expected);
}

static void assert_gives(Trial trial, const char *code, const char *expected)
{
    g_autoptr(RouxResult) result = succeed(trial, code);
    g_assert_null(result->rows);
    assert_json(result->value, expected);
}

static void assert_rows(const RouxResult *result, const char *expected)
{
    g_autofree char *text = rows_to_text_take(roux_reader_of_batch(&result->rows->batch), NULL);
    g_assert_cmpstr(text, ==, expected);
}

static void assert_fails(Trial trial, const char *code, RouxErrorCode error_code,
                         const char *fragment)
{
    RouxError *error = NULL;
    g_assert_null(run(trial, code, &error));
    assert_error(&error, error_code, fragment);
}

static const Trial plain = {0};

static void test_frames(void)
{
    g_autoptr(RouxResult) same = succeed(plain, "return sales");
    assert_rows(same, sales);
    g_autoptr(RouxResult) none = succeed(plain, "return sales:select('day', 'price'):head(0)");
    assert_rows(none, "day:date|price:decimal(9,2)\n");
    /* Hashing, sorting and printing all work behind the filter on system calls. */
    g_autoptr(RouxResult) counts = succeed(
        plain,
        "local t = {}; for i = 1, 5000 do t[i] = { id = i % 2 + 1 } end\n"
        "for _ in pairs(t) do end; print(sales)\n"
        "return roux.frame(t):join(sales, 'id'):group_by('shop', { n = 'count' }):sort('shop')");
    assert_rows(counts, "shop:text|n:integer\nÅre|2500\nNULL|2500\n");
}

static void test_values(void)
{
    assert_gives(plain, "", "null");
    assert_gives(plain, "return ('a\\0b'):gsub('b', 'é')", "\"a\\u0000é\"");
    assert_gives(plain, "return false", "false");
    assert_gives(plain, "return { math.mininteger, 1 / 3, roux.null, { b = 1, a = total } }",
                 "[-9223372036854775808,0.33333333333333331,null,"
                 "{\"a\":{\"parts\":[1,2.0]},\"b\":1}]");
    assert_gives(plain, "return nothing == nil and require 'roux' == roux", "true");

    assert_fails(plain, "return 0 / 0", ROUX_ERROR_SCRIPT, "infinite or NaN\n  at n.md:11");
    assert_fails(plain, "return { '\\xff' }", ROUX_ERROR_SCRIPT, "not UTF-8");
    assert_fails(plain, "return print", ROUX_ERROR_SCRIPT, "a function cannot be used as data");
    assert_fails(plain, "return { sales }", ROUX_ERROR_SCRIPT, "a table holds a frame");
    assert_fails(plain, "return roux.frame { { ['\\xff'] = 1 } }", ROUX_ERROR_SCRIPT,
                 "a column's name is not UTF-8");
}

static void test_results_past_limits(void)
{
    assert_fails(plain, "local t = {}; t[1] = t; return t", ROUX_ERROR_LIMIT, "holds itself");
    assert_fails(plain, "local t = {}; for _ = 1, 60 do t = { t, t } end; return t",
                 ROUX_ERROR_LIMIT, "limit of 1,000,000 items");
    assert_fails(plain, "local s = ('x'):rep(9 << 20); return { s, s }", ROUX_ERROR_LIMIT,
                 "limit of 16 MB");
    assert_fails(plain, "return ('\\1'):rep(3 << 20)", ROUX_ERROR_LIMIT, "limit of 16 MB");
    Trial patient = {.options = "timeout=10m"};
    assert_fails(patient,
                 "local t = {}; for i = 1, 1001 do t[i] = { k = 1 } end\n"
                 "return roux.frame(t):join(roux.frame(t), 'k')",
                 ROUX_ERROR_LIMIT, "limit of 1,000,000 rows");
    assert_fails(patient,
                 "local t = {}; for i = 1, 257 do t[i] = { k = 1 } end\n"
                 "return roux.frame(t):join(roux.frame { { k = 1, s = ('x'):rep(1 << 20) } }, 'k')",
                 ROUX_ERROR_LIMIT, "limit of 256 MB");
}

static void test_charts(void)
{
    const char *const calls[] = {
        "roux.chart(data, spec)", "roux.chart(spec, data)",
        "roux.chart { data = data, mark = 'bar', encoding = spec.encoding }"};
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_autofree char *code =
            g_strconcat("local spec = { mark = 'bar', encoding = { x = { field = 'id' } } }\n"
                        "local data = sales:select('id'); return ",
                        calls[i], NULL);
        g_autoptr(RouxResult) result = succeed(plain, code);
        assert_rows(result, "id:integer\n1\n2\n");
        g_assert_nonnull(json_object_get(result->chart, "encoding"));
    }
    assert_fails(plain, "return roux.chart(sales)", ROUX_ERROR_SCRIPT, "a frame and a Vega-Lite");
    assert_fails(plain, "return roux.chart({ { a = 1 } }, { mark = 'bar' })", ROUX_ERROR_SCRIPT,
                 "a frame and a Vega-Lite");
    assert_fails(plain, "return roux.chart(sales, { data = sales })", ROUX_ERROR_SCRIPT, "not two");
    assert_fails(plain, "\nreturn roux.chart(sales, { mark = print })", ROUX_ERROR_SCRIPT,
                 "as data\n  at n.md:13");
}

static void test_globals(void)
{
    assert_fails(plain, "\nreturn revnue", ROUX_ERROR_SCRIPT,
                 "at n.md:13\n  hint: Did you mean \"revenue\"?");
    assert_fails(plain, "return _G['rev' .. 'enue']", ROUX_ERROR_SCRIPT, "is not an input");
    assert_gives(plain, "mine = (mine or 0) + (count or 1); return mine", "1");
    const char *const taken[] = {"table", "type", "string", "pairs", "tostring", "require"};
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++) {
        g_autofree char *code =
            g_strdup_printf("print(('a'):upper(), 1)\nreturn %s:sort('-id')[1].id", taken[i]);
        assert_gives((Trial){.sales_name = taken[i]}, code, "2");
    }
    assert_gives((Trial){.sales_name = "roux"}, "return #roux + require('roux').vars.top_n", "5");
}

static void test_variables(void)
{
    g_autoptr(json_t) read = json_array();
    Trial trial = {.variables_read = read};
    assert_gives(trial, "return roux.vars.top_n + roux.vars.top_n", "6");
    assert_fails(trial, "return roux.vars.topn", ROUX_ERROR_USAGE, "Did you mean \"top_n\"?");
    assert_fails(trial, "return roux.vars.key", ROUX_ERROR_USAGE, "API_KEY is not set");
    assert_fails(trial, "pairs(roux.vars)", ROUX_ERROR_USAGE, "API_KEY is not set");
    assert_fails(trial, "roux.vars.top_n = 1", ROUX_ERROR_SCRIPT, "read-only");
    assert_json(read, "[\"top_n\",\"topn\",\"key\",null]");

    json_array_clear(read);
    assert_gives(trial, "for i = 1, 5000 do pcall(function() return roux.vars['v' .. i] end) end",
                 "null");
    g_assert_cmpuint(json_array_size(read), ==, 1001);
    g_assert_true(json_is_null(json_array_get(read, 1000)));
}

static void hear(void *heard, RouxSay kind, const char *text)
{
    if (kind == ROUX_SAY_PRINT)
        g_string_append_printf(heard, "%s;", text);
}

static void test_printing(void)
{
    g_autoptr(GString) heard = g_string_new(NULL);
    Trial trial = {.monitor = &(RouxMonitor){.say = hear, .data = heard}};
    g_autoptr(RouxResult) two = succeed(trial, "print(1, 'a'); print(); print('\\xff')");
    g_assert_cmpstr(two->printed, ==, "1\ta\n\n\uFFFD\n");
    g_autoptr(RouxResult) many = succeed(trial, "for i = 1, 1e5 do print(i) end");
    g_assert_nonnull(strstr(many->printed, "\n1000\n(the rest is left out"));
    g_autoptr(RouxResult) wide = succeed(trial, "for _ = 1, 9 do print(('x'):rep(1e6)) end");
    g_assert_cmpuint(strlen(wide->printed), <, 66000);
    g_assert_cmpstr(heard->str, ==, "");

    assert_fails(trial, "print('a'); print('b')\nerror('\\xff' .. ('x'):rep(1e6))",
                 ROUX_ERROR_SCRIPT, "xx...\n  at n.md:13");
    g_assert_cmpstr(heard->str, ==, "a;b;");
}

static void test_nothing_outside(void)
{
    assert_gives(plain,
                 "local names = {}; for name in pairs(_G) do names[#names + 1] = name end\n"
                 "for name in pairs(roux) do names[#names + 1] = 'roux.' .. name end\n"
                 "return table.concat(names, ' ')",
                 "\"_G _VERSION assert error getmetatable ipairs math next pairs pcall print "
                 "rawequal rawget rawlen rawset require roux sales select setmetatable string "
                 "table tonumber tostring total type utf8 xpcall "
                 "roux.chart roux.frame roux.null roux.vars\"");
    assert_fails(plain, "os.getenv('HOME')", ROUX_ERROR_SCRIPT, "Scripts have no \"os\"");
    assert_fails(plain, "roux.executor()", ROUX_ERROR_SCRIPT, "no function \"executor\"");
    assert_gives(plain,
                 "return pcall(require, 'io') or pcall(require, '_G') or pcall(require, 'flow')",
                 "false");
    assert_gives(plain,
                 "return ('').dump or getmetatable('') or getmetatable(sales) or\n"
                 "getmetatable(roux.vars) or getmetatable(roux.null) or\n"
                 "getmetatable(roux.chart { mark = 'bar' })",
                 "false");
}

static void test_runs_repeat(void)
{
    static const char code[] = "local seen = { string.mark or 0, math.random(1e9) }\n"
                               "for key in pairs { c = 1, a = 1, b = 1, e = 1, d = 1 } do\n"
                               "seen[#seen + 1] = key end; string.mark = 1; return seen";
    g_autoptr(RouxResult) first = succeed(plain, code);
    g_autoptr(RouxResult) second = succeed(plain, code);
    g_assert_true(json_equal(first->value, second->value));
}

static void test_memory(void)
{
    Trial small = {.options = "memory=8"};
    assert_fails(small, "local t = {}\nfor i = 1, 1e9 do t[i] = i end", ROUX_ERROR_LIMIT,
                 "its 8 MB of memory\n  at n.md:13\n  hint: Raise the limit on the cell's fence, "
                 "as in memory=16");
    assert_fails(plain, "return ('x'):rep(1 << 30)", ROUX_ERROR_LIMIT, "its 512 MB");
    assert_fails((Trial){.options = "memory=1.5GB"}, "return ('x'):rep((1 << 31) - 2)",
                 ROUX_ERROR_LIMIT, "its 1536 MB");
    assert_fails(small,
                 "local t, s = {}, ('x'):rep(1e6); for i = 1, 1e4 do t[i] = { s = s } end\n"
                 "return roux.frame(t)",
                 ROUX_ERROR_LIMIT, "its 8 MB");
    assert_gives(small, "return pcall(string.rep, 'x', 1 << 24) or #('x'):rep(1 << 20)", "1048576");
    assert_fails(plain, "local function f() return 1 + f() end f()", ROUX_ERROR_SCRIPT,
                 "stack overflow");
}

static void test_endless_work(void)
{
    static const char *const endless[] = {
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "return pcall(function() while true do end end)",
        "xpcall(function() while true do end end, function() while true do end end)",
        ("local t <close> = setmetatable({}, { __close = function() while true do end end })\n"
         "while true do end"),
        "error(setmetatable({}, { __tostring = function() while true do end end }))",
        "return ('a'):rep(3000):find('.-.-.-.-.-b')",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(endless); i++)
        assert_fails((Trial){.options = "timeout=50ms"}, endless[i], ROUX_ERROR_TIMEOUT,
                     "stopped at its time limit of 0.05 s\n  at n.md:1");
    assert_fails(plain, "setmetatable({}, { __gc = function() while true do end end })",
                 ROUX_ERROR_SCRIPT, "cannot have __gc");
    assert_gives(plain, "return (''):rep(1 << 50)", "\"\"");
    assert_fails(plain, "table.move({}, 1, 1 << 50, 2)", ROUX_ERROR_SCRIPT, "takes at most");
}

static void test_the_monitor_stops_it(void)
{
    RouxMonitor monitor = {0};
    roux_monitor_start_timeout(&monitor, 0.05);
    assert_fails((Trial){.options = "timeout=1h", .monitor = &monitor},
                 "return ('a'):rep(3000):find('.-.-.-.-.-b')", ROUX_ERROR_TIMEOUT,
                 "Raise the recipe's \"timeout\"");
}

static void *run_several(void *unused)
{
    for (int i = 0; i < 3; i++)
        assert_gives(plain, "return #sales", "2");
    return unused;
}

static void test_threads(void)
{
    pthread_t threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_assert_cmpint(pthread_create(&threads[i], NULL, run_several, NULL), ==, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    roux_lua_cell_serve_if_asked(argc, argv);
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lua_cell/inputs", test_inputs);
    g_test_add_func("/lua_cell/many_inputs", test_many_inputs);
    g_test_add_func("/lua_cell/refused_before_running", test_refused_before_running);
    g_test_add_func("/lua_cell/frames", test_frames);
    g_test_add_func("/lua_cell/values", test_values);
    g_test_add_func("/lua_cell/results_past_limits", test_results_past_limits);
    g_test_add_func("/lua_cell/charts", test_charts);
    g_test_add_func("/lua_cell/globals", test_globals);
    g_test_add_func("/lua_cell/variables", test_variables);
    g_test_add_func("/lua_cell/printing", test_printing);
    g_test_add_func("/lua_cell/nothing_outside", test_nothing_outside);
    g_test_add_func("/lua_cell/runs_repeat", test_runs_repeat);
    g_test_add_func("/lua_cell/memory", test_memory);
    g_test_add_func("/lua_cell/endless_work", test_endless_work);
    g_test_add_func("/lua_cell/the_monitor_stops_it", test_the_monitor_stops_it);
    g_test_add_func("/lua_cell/threads", test_threads);
    return g_test_run();
}
