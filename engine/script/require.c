/* `require`, for the modules that the host provides and those in the flow's folder. */
#include "script/state.h"

#include <string.h>

#include "base/script_file.h"

static const char module_hint[] =
    "require \"lib.util\" reads lib/util.lua in the flow's folder, and nothing outside it.";

/* Pushes the path of a module. With dots turned to slashes, only an empty part can lead out. */
static const char *push_path(lua_State *L, const char *name)
{
    const char *stem = luaL_gsub(L, name, ".", "/");
    if (!*stem || *stem == '/' || strstr(stem, "//") || g_str_has_suffix(stem, "/"))
        roux_lua_fail(L, module_hint, "\"%s\" is not the name of a module", name);
    lua_pushliteral(L, ".lua");
    lua_concat(L, 2);
    return lua_tostring(L, -1);
}

static void push_module_function(lua_State *L, const char *name, const char *path)
{
    const RouxSandboxSettings *settings = &roux_sandbox_of(L)->settings;
    if (roux_sandbox_of(L)->modules_are_fixed)
        roux_lua_fail(L, "Require it above the function.", "it is too late to load module \"%s\"",
                      name);
    if (!settings->module_dir)
        roux_lua_fail(L, NULL, "there is no module \"%s\"", name);
    RouxError **err = roux_lua_error(L);
    RouxBox *text = roux_lua_push_box(L, g_free);
    text->object = roux_read_script(settings->module_dir, path, err);
    if (settings->on_module) /* even of a missing one, as a script may do without it */
        settings->on_module(settings->data, path, text->object);
    if (!text->object) {
        if ((*err)->code == ROUX_ERROR_NOT_FOUND)
            roux_error_hint(err, "%s", module_hint);
        roux_error_wrap(err, "cannot load module \"%s\"", name);
        roux_lua_raise(L);
    }
    roux_sandbox_load(L, (RouxSource){.text = text->object, .file = path});
    roux_box_empty(text);
}

/* Whether the file's top level is running, somewhere down the stack. */
static bool is_loading(lua_State *L, const char *path)
{
    lua_Debug frame;
    for (int level = 0; lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "S", &frame);
        if (g_str_equal(frame.what, "main") && g_str_equal(frame.source + 1, path))
            return true;
    }
    return false;
}

int roux_sandbox_require(lua_State *L)
{
    enum { NAME = 1, LOADED };
    const char *name = roux_lua_check_text(L, NAME);
    lua_settop(L, NAME);
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (lua_getfield(L, LOADED, name) != LUA_TNIL)
        return 1;

    const char *path = push_path(L, name);
    if (is_loading(L, path))
        return roux_lua_fail(L, "Move what the modules share into one of its own.",
                             "module \"%s\" is required while it is still loading", name);
    push_module_function(L, name, path);
    lua_pushvalue(L, NAME);
    lua_call(L, 1, 1);
    if (lua_isnil(L, -1))
        lua_pushboolean(L, true);
    lua_pushvalue(L, -1);
    lua_setfield(L, LOADED, name);
    return 1;
}

void roux_lua_fix_modules(lua_State *L)
{
    roux_sandbox_of(L)->modules_are_fixed = true;
}
