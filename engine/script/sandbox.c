/* The life of a Lua state, and what it owns for its bindings. */
#include "script/state.h"

#include <stdlib.h>
#include <string.h>

#include "base/bom.h"
#include "script/binding.h"

enum { INSTRUCTIONS_PER_CHECK = 10000 };

static void *allocate(void *data, void *block, size_t old_size, size_t new_size)
{
    RouxSandbox *sandbox = data;
    size_t held = block ? old_size : 0; /* without a block, `old_size` is a type tag */
    if (new_size == 0) {
        free(block);
        sandbox->used_bytes -= held;
        return NULL;
    }
    if (new_size > held && new_size - held > sandbox->max_bytes - sandbox->used_bytes)
        return NULL;
    void *moved = realloc(block, new_size);
    if (moved)
        sandbox->used_bytes += new_size - held;
    return moved;
}

/* The text as Lua is to count its lines: LF ends each, and the first is line `source.line`. */
static char *normalize(RouxSource source)
{
    GString *text = g_string_new(NULL);
    for (long line = 1; line < source.line; line++)
        g_string_append_c(text, '\n');
    const char *c = source.text + roux_bom_length(source.text, strlen(source.text));
    if (g_str_has_prefix(c, "#!"))
        c += strcspn(c, "\r\n");
    for (; *c; c++) {
        if (*c != '\r')
            g_string_append_c(text, *c);
        else if (c[1] != '\n')
            g_string_append_c(text, '\n');
    }
    return g_string_free(text, false);
}

void roux_sandbox_load(lua_State *L, RouxSource source)
{
    GHashTable *sources = roux_sandbox_of(L)->sources;
    const char *file = source.file ? source.file : "script";
    if (!g_hash_table_contains(sources, file))
        g_hash_table_insert(sources, g_strdup(file), normalize(source));
    const char *text = g_hash_table_lookup(sources, file);
    const char *chunk_name = lua_pushfstring(L, "@%s", file);
    /* Lua does not verify binary chunks, and a bad one can crash the process. */
    if (luaL_loadbufferx(L, text, strlen(text), chunk_name, "t") != LUA_OK)
        lua_error(L);
    lua_remove(L, -2);
}

static int run_script(lua_State *L)
{
    const RouxSandbox *sandbox = roux_sandbox_of(L);
    lua_settop(L, 0);
    roux_sandbox_open_libraries(L);
    if (sandbox->settings.set_up) {
        lua_pushcfunction(L, sandbox->settings.set_up);
        lua_call(L, 0, 0);
    }
    roux_sandbox_load(L, sandbox->script);
    lua_call(L, 0, LUA_MULTRET);
    if (sandbox->settings.finish && !sandbox->stop) {
        luaL_checkstack(L, 1, NULL);
        lua_pushcfunction(L, sandbox->settings.finish);
        lua_insert(L, 1);
        lua_call(L, lua_gettop(L) - 1, 0);
    }
    return 0;
}

static int push_thread(lua_State *L)
{
    lua_newthread(L);
    return 1;
}

static bool fail_to_start(RouxError **err)
{
    return roux_error_set(err, ROUX_ERROR_LIMIT, "there is no memory to start a script");
}

static bool start_thread(RouxSandbox *sandbox, RouxError **err)
{
    lua_State *L = sandbox->main;
    lua_settop(L, 0);
    g_clear_pointer(&sandbox->stop, roux_error_free);
    lua_sethook(L, roux_sandbox_watch, LUA_MASKCOUNT, INSTRUCTIONS_PER_CHECK);
    lua_pushcfunction(L, push_thread);
    if (lua_pcall(L, 0, 1, 0) != LUA_OK)
        return fail_to_start(err);
    sandbox->thread = lua_tothread(L, -1);
    return true;
}

/* A failed coroutine keeps its stack, so even a memory error, which skips message handlers, can be
 * given its line. */
bool roux_sandbox_call(RouxSandbox *sandbox, lua_CFunction function, void *data, RouxError **err)
{
    if (!sandbox->thread && !start_thread(sandbox, err))
        return false;
    lua_State *thread = sandbox->thread;
    lua_pushcfunction(thread, function);
    lua_pushlightuserdata(thread, data);
    int n_results = 0;
    int status = lua_resume(thread, sandbox->main, 1, &n_results);
    if (status == LUA_OK && !sandbox->stop) {
        lua_settop(thread, 0);
        return true;
    }
    sandbox->thread = NULL;
    if (sandbox->stop)
        return roux_error_take(err, g_steal_pointer(&sandbox->stop));
    roux_sandbox_report(sandbox->main, thread, status, err);
    lua_resetthread(thread); /* runs the script's pending <close> handlers */
    return false;
}

RouxSandbox *roux_sandbox_open(const RouxSandboxSettings *settings, RouxSource script,
                               RouxError **err)
{
    RouxSandbox *sandbox = g_new(RouxSandbox, 1);
    *sandbox = (RouxSandbox){
        .settings = *settings,
        .script = script,
        .max_bytes = (settings->max_mb ? settings->max_mb : ROUX_SCRIPT_MAX_MB) << 20,
        .sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .scratch = g_string_new(NULL),
        .raised_text = g_string_new(NULL),
    };
    sandbox->main = lua_newstate(allocate, sandbox);
    if (sandbox->main)
        *(RouxSandbox **)lua_getextraspace(sandbox->main) = sandbox;
    if (sandbox->main ? roux_sandbox_call(sandbox, run_script, NULL, err) : fail_to_start(err))
        return sandbox;
    roux_sandbox_close(sandbox);
    return NULL;
}

void roux_sandbox_close(RouxSandbox *sandbox)
{
    if (!sandbox)
        return;
    if (sandbox->main)
        lua_close(sandbox->main);
    if (sandbox->settings.free_data)
        sandbox->settings.free_data(sandbox->settings.data);
    g_hash_table_unref(sandbox->sources);
    g_string_free(sandbox->scratch, true);
    g_string_free(sandbox->raised_text, true);
    roux_error_free(sandbox->slot);
    roux_error_free(sandbox->raised);
    roux_error_free(sandbox->stop);
    g_free(sandbox);
}

bool roux_sandbox_run(const RouxSandboxSettings *settings, RouxSource script, RouxError **err)
{
    RouxSandbox *sandbox = roux_sandbox_open(settings, script, err);
    bool ran = sandbox != NULL;
    roux_sandbox_close(sandbox);
    return ran;
}

void *roux_lua_data(lua_State *L)
{
    return roux_sandbox_of(L)->settings.data;
}

GString *roux_lua_scratch(lua_State *L)
{
    return g_string_truncate(roux_sandbox_of(L)->scratch, 0);
}

RouxSource roux_lua_caller(lua_State *L)
{
    GHashTable *sources = roux_sandbox_of(L)->sources;
    lua_Debug frame;
    for (int level = 0; lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "Sl", &frame);
        void *file = NULL;
        void *text = NULL;
        if (frame.currentline > 0 &&
            g_hash_table_lookup_extended(sources, frame.source + 1, &file, &text))
            return (RouxSource){.text = text, .file = file, .line = frame.currentline};
    }
    return (RouxSource){.text = "", .file = roux_sandbox_of(L)->script.file};
}

void roux_box_empty(RouxBox *box)
{
    if (box->object)
        box->release(g_steal_pointer(&box->object));
}

static int close_box(lua_State *L)
{
    roux_box_empty(lua_touserdata(L, 1));
    return 0;
}

RouxBox *roux_lua_push_box(lua_State *L, GDestroyNotify release)
{
    static const luaL_Reg methods[] = {{"__gc", close_box}, {"__close", close_box}, {NULL, NULL}};
    RouxBox *box = lua_newuserdatauv(L, sizeof *box, 0);
    *box = (RouxBox){.release = release};
    roux_lua_set_type(L, "roux.box", methods);
    return box;
}

const char *roux_lua_check_text(lua_State *L, int index)
{
    luaL_checktype(L, index, LUA_TSTRING);
    size_t length = 0;
    const char *text = lua_tolstring(L, index, &length);
    luaL_argcheck(L, strlen(text) == length, index, "it holds a NUL byte");
    return text;
}

void roux_lua_push_null(lua_State *L)
{
    lua_pushlightuserdata(L, NULL);
}

bool roux_lua_is_null(lua_State *L, int index)
{
    int type = lua_type(L, index);
    return type == LUA_TNIL || type == LUA_TNONE || type == LUA_TLIGHTUSERDATA;
}
