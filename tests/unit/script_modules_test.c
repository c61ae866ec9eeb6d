#include "script/modules.h"
#include "tests/support/script.h"

static int set_up(lua_State *L)
{
    roux_lua_push_json_module(L);
    lua_setglobal(L, "json");
    roux_lua_push_date_module(L);
    lua_setglobal(L, "date");
    return 0;
}

static const RouxSandboxSettings settings = {.set_up = set_up};

static void gives(const char *expression, const char *expected)
{
    g_autofree char *script = g_strdup_printf("print(%s)", expression);
    assert_script_prints(settings, script, expected);
}

static void test_json(void)
{
    gives("json.encode { b = { 0.1, 2, 3.0 }, ['a\"'] = 'é\\n' }",
          "{\"a\\\"\":\"é\\n\",\"b\":[0.1,2,3.0]}");
    gives("json.encode(json.decode '[null, true, 9007199254740993, \"\\\\u0000\"]')",
          "[null,true,9007199254740993,\"\\u0000\"]");
    assert_script_fails(settings, "json.decode '{\"a\": }'", ROUX_ERROR_DATA, "bad JSON at byte 7");
    assert_script_fails(settings, "json.decode(('['):rep(1e6))", ROUX_ERROR_DATA, "depth");
}

static void test_add(void)
{
    gives("date.add('2026-01-01', -1)", "2025-12-31");
    gives("date.add('2024-01-31', 1, 'month')", "2024-02-29");
    gives("date.add('2024-02-29T08:00Z', 1, 'years')", "2025-02-28 08:00:00+00:00");
    gives("date.add('1969-12-31', 90, 'minutes')", "1969-12-31 01:30:00");
    static const char *const too_far[] = {"date.add('9999-12-31', 1)",
                                          "date.add('0001-01-01', -1, 'month')",
                                          "date.add('2026-01-01', -9000, 'year')",
                                          "date.add('2026-01-01', math.mininteger, 'second')"};
    for (size_t i = 0; i < G_N_ELEMENTS(too_far); i++)
        assert_script_fails(settings, too_far[i], ROUX_ERROR_SCRIPT, "years 1 to 9999");
    assert_script_fails(settings, "date.add('2026-02-30', 1)", ROUX_ERROR_SCRIPT, "is not a date");
    assert_script_fails(settings, "date.add('2026-01-01', 1, 'mnth')", ROUX_ERROR_SCRIPT,
                        "Did you mean \"month\"?");
}

static void test_diff(void)
{
    gives("date.diff('2026-01-01', '2026-03-01'), date.diff('2026-01-02', '2026-01-01', 'hour')",
          "59\t-24");
    gives("date.diff('2000-06-15', '2026-06-14', 'year'), date.diff('2000-06-15', '2026-06-15', "
          "'year')",
          "25\t26");
    gives("date.diff('2026-01-31', '2026-02-28', 'month'), date.diff('2026-03-10', '2026-01-11', "
          "'month')",
          "1\t-1");
}

static void test_parts_and_format(void)
{
    gives("date.start_of('2026-01-01', 'week'), date.start_of('2026-05-09 10:20:30', 'hour'),"
          "date.start_of('2026-05-09 10:20', 'month'), date.start_of('2026-05-09', 'year')",
          "2025-12-29\t2026-05-09 10:00:00\t2026-05-01 00:00:00\t2026-01-01");
    gives("json.encode(date.parts '2026-01-04 23:05:09')",
          "{\"day\":4,\"hour\":23,\"minute\":5,\"month\":1,\"second\":9,\"weekday\":7,\"year\":"
          "2026}");
    gives("date.format('2026-01-04 23:05', '%Y%m %d %b %H:%M')", "202601 04 Jan 23:05");
    assert_script_fails(settings, "date.format('2026-01-04', '%Q')", ROUX_ERROR_SCRIPT,
                        "not a date format");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/json/round-trip", test_json);
    g_test_add_func("/date/add", test_add);
    g_test_add_func("/date/diff", test_diff);
    g_test_add_func("/date/parts-and-format", test_parts_and_format);
    return g_test_run();
}
