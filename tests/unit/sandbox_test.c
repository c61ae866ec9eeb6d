#include <stdlib.h>

#include "base/monitor.h"
#include "tests/support/rows.h"
#include "tests/support/script.h"

static int fail_in_c(lua_State *L)
{
    RouxError **err = roux_lua_error(L);
    roux_error_set(err, ROUX_ERROR_SQL, "no such thing");
    roux_error_hint(err, "Try another.");
    return roux_lua_raise(L);
}

static int through_json(lua_State *L)
{
    RouxBox *json = roux_lua_push_box(L, (GDestroyNotify)json_decref);
    json->object = roux_lua_to_json(L, 1, roux_lua_error(L));
    if (!json->object)
        return roux_lua_raise(L);
    RouxBox *text = roux_lua_push_box(L, free);
    text->object = json_dumps(json->object, JSON_COMPACT | JSON_ENCODE_ANY);
    lua_pushstring(L, text->object);
    roux_lua_push_json(L, json->object);
    return 2;
}

static int set_up(lua_State *L)
{
    lua_register(L, "fail_in_c", fail_in_c);
    lua_register(L, "through_json", through_json);
    roux_lua_push_null(L);
    lua_setglobal(L, "null");
    return 0;
}

static const RouxSandboxSettings plain = {.set_up = set_up, .max_mb = 16};

static void assert_fails_at(RouxSandboxSettings settings, const char *text, const char *expected)
{
    g_autoptr(RouxError) error = NULL;
    g_assert_null(script_run(settings, 0, text, &error));
    const RouxError *root = roux_error_root(error);
    g_autofree char *actual = g_strdup_printf("%s|%ld|%s", root->file, root->line, root->message);
    g_assert_cmpstr(actual, ==, expected);
}

static void test_allow_list(void)
{
    assert_script_prints((RouxSandboxSettings){0},
                         "local names = {} for name in pairs(_G) do names[#names + 1] = name end "
                         "print(table.concat(names, ' '))",
                         "_G _VERSION assert error getmetatable ipairs math next pairs pcall print "
                         "rawequal rawget rawlen rawset require select setmetatable string table "
                         "tonumber tostring type utf8 xpcall");
    assert_script_prints(plain, "print(string.dump, ('').dump, getmetatable(''))",
                         "nil\tnil\tfalse");
    assert_script_fails(plain, "\x1bLua", ROUX_ERROR_SCRIPT, "attempt to load a binary chunk");
    assert_script_fails(plain, "os.time()", ROUX_ERROR_SCRIPT, "Scripts have no \"os\"");
    assert_script_fails(plain, "roux.frame{}", ROUX_ERROR_SCRIPT, "require \"roux\"");
    assert_script_fails(plain, "tostrng(1)", ROUX_ERROR_SCRIPT, "Did you mean \"tostring\"?");
}

static void test_runs_share_nothing(void)
{
    assert_script_prints(plain, "string.left, left = 1, 1", "");
    assert_script_prints(plain, "print(string.left, left)", "nil\tnil");
}

static void test_runs_repeat(void)
{
    assert_script_prints(plain,
                         "local first = math.random(1 << 40) "
                         "math.randomseed(0) print(first == math.random(1 << 40))",
                         "true");
}

static void test_pairs(void)
{
    assert_script_prints(plain,
                         "local t = { 'x', b = 1, ab = 1, a = 1, gone = 1, [1.5] = 1, [true] = 1,"
                         "            [math.maxinteger] = 1, [math.maxinteger - 1] = 1 } "
                         "for key in pairs(t) do print(key) t.gone = nil end",
                         "1\n1.5\n9223372036854775806\n9223372036854775807\na\nab\nb\ntrue");
    assert_script_prints(plain,
                         "local t = setmetatable({}, { __pairs = function() return ipairs{7} end })"
                         "for key, value in pairs(t) do print(key, value) end",
                         "1\t7");
}

static void test_memory_limit(void)
{
    assert_fails_at(plain, "local t = {}\nfor i = 1, 1e9 do t[i] = i end",
                    "test.lua|2|the script needs more than its 16 MB of memory");
    assert_script_fails((RouxSandboxSettings){0}, "string.rep('x', (1 << 31) - 1)",
                        ROUX_ERROR_LIMIT, "2048 MB");
    assert_script_prints(plain,
                         "print(pcall(string.rep, 'x', 1 << 25)) "
                         "for i = 1, 100 do local garbage = ('x'):rep(1 << 20) end print 'on'",
                         "false\tnot enough memory\non");
}

static void test_timeout(void)
{
    static const char *const endless[] = {
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "return pcall(function() while true do end end)",
        "local function spin() while true do end end xpcall(spin, spin)",
        "local function spin() while true do end end xpcall(error, spin)",
        ("local function f() repeat until nil end local _ <close> = setmetatable({}, {__close = "
         "f}) "
         "f()"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(endless); i++) {
        RouxError *error = NULL;
        g_assert_null(script_run(plain, 0.02, endless[i], &error));
        assert_error(&error, ROUX_ERROR_TIMEOUT, "test.lua:1");
    }
}

static void test_interrupt(void)
{
    atomic_bool interrupted = true;
    RouxMonitor monitor = {.interrupted = &interrupted};
    RouxError *error = NULL;
    RouxSource script = {.text = "\nwhile true do end", .file = "spin.lua"};
    g_assert_false(roux_sandbox_run(&(RouxSandboxSettings){.monitor = &monitor}, script, &error));
    assert_error(&error, ROUX_ERROR_CANCELLED, "spin.lua:2");
}

static void test_guards(void)
{
    assert_script_fails(plain, "setmetatable({}, { __gc = print })", ROUX_ERROR_SCRIPT,
                        "cannot have __gc");
    assert_script_fails(plain, "table.move({}, 1, 1 << 50, 2)", ROUX_ERROR_SCRIPT,
                        "table.move takes at most");
    assert_script_fails(plain, "setmetatable(1, {})", ROUX_ERROR_SCRIPT, "#1 to 'setmetatable'");
    assert_script_prints(plain,
                         "print(#(''):rep(1 << 50), ('a'):rep(2, '-'), table.move({7}, 1, 1, 2)[2])"
                         "print(xpcall(error, string.upper, 'no')) print(xpcall(type, error, 1))",
                         "0\ta-a\t7\nfalse\tNO\ntrue\tnumber");
}

static void test_error_places(void)
{
    assert_fails_at(plain, "\n\nx = = 1", "test.lua|3|unexpected symbol near '='");
    assert_fails_at(plain, "\xEF\xBB\xBF-- saved on Windows\r\n\r\nerror 'a:1: b'",
                    "test.lua|3|a:1: b");
    assert_fails_at(plain, "#!/usr/bin/env lua\rerror('bare', 0)", "test.lua|2|bare");
    assert_fails_at(plain, "local function f() error('yours', 2) end\nf()", "test.lua|2|yours");
    assert_fails_at(plain, "\nerror {}", "test.lua|2|the script raised a table value as an error");
    assert_fails_at(plain, "error(setmetatable({}, { __tostring = function() return 'me' end }))",
                    "test.lua|1|me");
    assert_script_fails((RouxSandboxSettings){0}, "local function f() return 1 + f() end f()",
                        ROUX_ERROR_SCRIPT, "stack overflow");
}

static void test_long_name_and_first_line(void)
{
    g_autofree char *file = g_strnfill(200, 'n');
    g_autoptr(RouxError) error = NULL;
    RouxSource script = {.text = "\nx = = 1", .file = file, .line = 10};
    g_assert_false(roux_sandbox_run(&plain, script, &error));
    g_assert_cmpstr(error->file, ==, file);
    g_assert_cmpint(error->line, ==, 11);
}

static void test_errors_from_c(void)
{
    assert_script_prints(plain, "print(pcall(fail_in_c))", "false\ttest.lua:1: no such thing");
    assert_script_fails(plain, "fail_in_c()", ROUX_ERROR_SQL, "Try another.");
    assert_script_fails(plain, "local _, e = pcall(fail_in_c) error(e)", ROUX_ERROR_SQL,
                        "Try another.");
    assert_fails_at(plain, "pcall(fail_in_c)\nerror 'later'", "test.lua|2|later");
    assert_fails_at(plain, "local _ <close> = setmetatable({}, { __close = error })\nfail_in_c()",
                    "test.lua|2|no such thing");
}

static void note_module(void *paths, const char *path, const char *text)
{
    g_string_append_printf(paths, "%s=%s;", path, text);
}

static void test_require(void)
{
    static const char *const files[][2] = {{"lib/util.lua", "return { n = 1 }"},
                                           {"broken.lua", "\nerror 'no'"},
                                           {"ring.lua", "require 'ring'"}};
    const char *dir = scratch_dir();
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(dir, files[i][0], NULL);
        g_autofree char *parent = g_path_get_dirname(path);
        g_assert_cmpint(g_mkdir_with_parents(parent, 0700), ==, 0);
        g_assert_true(g_file_set_contents(path, files[i][1], -1, NULL));
    }
    g_autoptr(GString) paths = g_string_new(NULL);
    RouxSandboxSettings flow = {.module_dir = dir, .on_module = note_module, .data = paths};

    assert_script_prints(
        flow, "print(require('lib.util').n, require 'lib.util' == require 'lib.util')", "1\ttrue");
    g_assert_cmpstr(paths->str, ==, "lib/util.lua=return { n = 1 };");
    assert_fails_at(flow, "require 'broken'", "broken.lua|2|no");
    assert_script_fails(flow, "require 'ring'", ROUX_ERROR_SCRIPT, "still loading");
    assert_script_fails(flow, "require 'io'", ROUX_ERROR_NOT_FOUND, "cannot load module \"io\"");
    assert_script_fails(flow, "require '../x'", ROUX_ERROR_SCRIPT, "not the name of a module");
    assert_script_fails(flow, "require '/x'", ROUX_ERROR_SCRIPT, "not the name of a module");
    assert_script_fails(plain, "require 'x'", ROUX_ERROR_SCRIPT, "there is no module \"x\"");
}

static void test_json(void)
{
    assert_script_prints(plain,
                         "local text, t = through_json { b = { 1, 2.5, null }, a = {}, c = true } "
                         "print(text, t.b[1], t.b[2], t.b[3], t.c)",
                         "{\"a\":[],\"b\":[1,2.5,null],\"c\":true}\t1\t2.5\tnull\ttrue");
    assert_script_fails(plain, "through_json { a = print }", ROUX_ERROR_SCRIPT, "a function");
    assert_script_fails(plain, "through_json { 1, a = 2 }", ROUX_ERROR_SCRIPT, "mixes names");
    assert_script_fails(plain, "through_json { 1, nil, 3 }", ROUX_ERROR_SCRIPT, "item 2");
    assert_script_fails(plain, "through_json { 0 / 0 }", ROUX_ERROR_SCRIPT, "NaN");
    assert_script_fails(plain, "through_json '\\xff'", ROUX_ERROR_SCRIPT, "not UTF-8");
    assert_script_fails(plain, "through_json { ['\\xff'] = 1 }", ROUX_ERROR_SCRIPT, "key is not");
    assert_script_fails(plain, "local t = {} t.t = t through_json(t)", ROUX_ERROR_LIMIT,
                        "100 deep");
}

static int call_global(lua_State *L)
{
    lua_getglobal(L, lua_touserdata(L, 1));
    lua_call(L, 0, 0);
    return 0;
}

static void assert_call_fails(RouxSandbox *sandbox, char *name, RouxErrorCode code, long line)
{
    g_autoptr(RouxError) error = NULL;
    g_assert_false(roux_sandbox_call(sandbox, call_global, name, &error));
    g_assert_cmpint(error->code, ==, code);
    g_assert_cmpint(error->line, ==, line);
}

static void test_calls_after_failures(void)
{
    RouxSource script = {"local n = 0\n"
                         "function count() n = n + 1 assert(n < 3) end\n"
                         "function spin() while true do pcall(spin) end end\n"
                         "function hog() return ('x'):rep(1 << 21) end",
                         "test.lua", 1};
    RouxMonitor monitor = {0};
    RouxSandbox *sandbox =
        roux_sandbox_open(&(RouxSandboxSettings){.monitor = &monitor, .max_mb = 1}, script, NULL);
    g_assert_true(roux_sandbox_call(sandbox, call_global, (char[]){"count"}, NULL));
    assert_call_fails(sandbox, (char[]){"hog"}, ROUX_ERROR_LIMIT, 4);
    roux_monitor_start_timeout(&monitor, 0.01);
    assert_call_fails(sandbox, (char[]){"spin"}, ROUX_ERROR_TIMEOUT, 3);
    monitor.deadline_us = 0;
    g_assert_true(roux_sandbox_call(sandbox, call_global, (char[]){"count"}, NULL));
    assert_call_fails(sandbox, (char[]){"count"}, ROUX_ERROR_SCRIPT, 2);
    roux_sandbox_close(sandbox);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sandbox/allow-list", test_allow_list);
    g_test_add_func("/sandbox/runs-share-nothing", test_runs_share_nothing);
    g_test_add_func("/sandbox/runs-repeat", test_runs_repeat);
    g_test_add_func("/sandbox/pairs", test_pairs);
    g_test_add_func("/sandbox/memory-limit", test_memory_limit);
    g_test_add_func("/sandbox/timeout", test_timeout);
    g_test_add_func("/sandbox/interrupt", test_interrupt);
    g_test_add_func("/sandbox/guards", test_guards);
    g_test_add_func("/sandbox/error-places", test_error_places);
    g_test_add_func("/sandbox/long-name-and-first-line", test_long_name_and_first_line);
    g_test_add_func("/sandbox/errors-from-c", test_errors_from_c);
    g_test_add_func("/sandbox/require", test_require);
    g_test_add_func("/sandbox/json", test_json);
    g_test_add_func("/sandbox/calls-after-failures", test_calls_after_failures);
    return g_test_run();
}
