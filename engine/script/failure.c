/* How a script fails: a RouxError on its way into Lua, and a Lua error on its way out. */
#include "script/state.h"

#include <stdlib.h>
#include <string.h>

RouxError **roux_lua_error(lua_State *L)
{
    return &roux_sandbox_of(L)->slot;
}

static bool place_at_caller(lua_State *L, RouxError **err)
{
    RouxSource caller = roux_lua_caller(L);
    return roux_error_at(err, caller.file, caller.line);
}

/* What a script that catches the error sees: "file:line: message: cause". */
static void describe(GString *out, RouxError *error)
{
    const RouxError *root = roux_error_root(error);
    g_string_truncate(out, 0);
    if (root->file && root->line)
        g_string_printf(out, "%s:%ld: ", root->file, root->line);
    roux_error_print_message(out, error);
}

int roux_lua_raise(lua_State *L)
{
    RouxSandbox *sandbox = roux_sandbox_of(L);
    place_at_caller(L, &sandbox->slot);
    RouxError *error = g_steal_pointer(&sandbox->slot);
    describe(sandbox->raised_text, error);

    bool stops = !sandbox->stop && !roux_monitor_check(sandbox->settings.monitor, NULL) &&
                 (error->code == ROUX_ERROR_TIMEOUT || error->code == ROUX_ERROR_CANCELLED);
    if (stops) {
        /* From here on every instruction raises, so a loop around pcall ends too. */
        lua_sethook(L, roux_sandbox_watch, LUA_MASKCOUNT, 1);
        sandbox->stop = error;
    } else {
        roux_error_free(sandbox->raised);
        sandbox->raised = error;
    }
    lua_pushstring(L, sandbox->raised_text->str);
    lua_error(L);
    abort(); /* lua_error does not return */
}

int roux_lua_fail(lua_State *L, const char *hint, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *message = g_strdup_vprintf(format, args);
    va_end(args);
    roux_error_set(roux_lua_error(L), ROUX_ERROR_SCRIPT, "%s", message);
    g_free(message);
    if (hint)
        roux_error_hint(roux_lua_error(L), "%s", hint);
    roux_lua_raise(L);
}

void roux_lua_check_monitor(lua_State *L)
{
    if (!roux_monitor_check(roux_sandbox_of(L)->settings.monitor, roux_lua_error(L)))
        roux_lua_raise(L);
}

void roux_sandbox_watch(lua_State *L, G_GNUC_UNUSED lua_Debug *where)
{
    roux_lua_check_monitor(L);
}

static bool fail_on_memory(const RouxSandbox *sandbox, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_LIMIT, "the script needs more than its %zu MB of memory",
                   sandbox->max_bytes >> 20);
    if (sandbox->settings.memory_hint)
        return roux_error_hint(err, "%s", sandbox->settings.memory_hint);
    return roux_error_hint(err, "Leave large work to SQL, or stream rows with query_to_iter.");
}

bool roux_lua_check_room(lua_State *L, size_t n_bytes, RouxError **err)
{
    const RouxSandbox *sandbox = roux_sandbox_of(L);
    if (n_bytes > sandbox->max_bytes - sandbox->used_bytes)
        lua_gc(L, LUA_GCCOLLECT);
    return n_bytes <= sandbox->max_bytes - sandbox->used_bytes || fail_on_memory(sandbox, err);
}

/* The loaded file that Lua calls `shown`, which for a long name is "..." and its end. */
static const char *find_file(const RouxSandbox *sandbox, const char *shown)
{
    GHashTableIter files;
    void *file = NULL;
    g_hash_table_iter_init(&files, sandbox->sources);
    while (g_hash_table_iter_next(&files, &file, NULL)) {
        bool cut = g_str_has_prefix(shown, "...");
        if (cut ? g_str_has_suffix(file, shown + 3) : g_str_equal(file, shown))
            return file;
    }
    return NULL;
}

/* Splits "file:line: text". The file is NULL if the message starts with no script's name. */
static RouxSource split_place(const RouxSandbox *sandbox, const char *message)
{
    for (const char *colon = strchr(message, ':'); colon && colon - message < LUA_IDSIZE;
         colon = strchr(colon + 1, ':')) {
        char *end = NULL;
        long line = strtol(colon + 1, &end, 10);
        g_autofree char *shown = g_strndup(message, (size_t)(colon - message));
        const char *file = find_file(sandbox, shown);
        if (file && line > 0 && g_str_has_prefix(end, ": "))
            return (RouxSource){.text = end + 2, .file = file, .line = line};
    }
    return (RouxSource){.text = message};
}

static int push_message(lua_State *L)
{
    if (lua_isstring(L, 1) || luaL_getmetafield(L, 1, "__tostring") != LUA_TNIL)
        luaL_tolstring(L, 1, NULL);
    else
        lua_pushfstring(L, "the script raised a %s value as an error", luaL_typename(L, 1));
    return 1;
}

bool roux_sandbox_report(lua_State *L, lua_State *thread, int status, RouxError **err)
{
    RouxSandbox *sandbox = roux_sandbox_of(L);
    if (status == LUA_ERRMEM) {
        fail_on_memory(sandbox, err);
        return place_at_caller(thread, err);
    }
    lua_pushcfunction(L, push_message);
    lua_xmove(thread, L, 1);
    bool described = lua_pcall(L, 1, 1, 0) == LUA_OK;
    if (sandbox->stop) /* in the error's own __tostring */
        return roux_error_take(err, g_steal_pointer(&sandbox->stop));
    const char *message = described ? lua_tostring(L, -1) : "the script failed";

    /* error(caught) puts a second place before the text. */
    RouxSource place = split_place(sandbox, message);
    const char *raised = sandbox->raised_text->str;
    if (sandbox->raised && (g_str_equal(message, raised) || g_str_equal(place.text, raised)))
        return roux_error_take(err, g_steal_pointer(&sandbox->raised));

    roux_error_set(err, ROUX_ERROR_SCRIPT, "%s", place.text);
    roux_sandbox_hint(L, place.text, roux_lua_caller(thread).text, err);
    return place.file ? roux_error_at(err, place.file, place.line) : place_at_caller(thread, err);
}
