#include "script/binding.h"

#include "base/suggest.h"

enum { MAX_MEMBERS = 16 };

void roux_lua_set_type(lua_State *L, const char *type, const luaL_Reg *metamethods)
{
    if (luaL_newmetatable(L, type)) {
        luaL_setfuncs(L, metamethods, 0);
        lua_pushboolean(L, false);
        lua_setfield(L, -2, "__metatable");
    }
    lua_setmetatable(L, -2);
}

void *roux_lua_check_object(lua_State *L, int index, const char *type)
{
    void *object = luaL_testudata(L, index, type);
    if (object)
        return object;
    lua_Debug call;
    if (index == 1 && lua_getstack(L, 0, &call) && lua_getinfo(L, "n", &call) &&
        g_str_equal(call.namewhat, "field"))
        roux_lua_fail(L, "Call it with a colon, not a dot.", "%s is a method of a %s", call.name,
                      type);
    return luaL_checkudata(L, index, type);
}

int roux_lua_push_method(lua_State *L, const luaL_Reg *methods, const char *field)
{
    const char *names[MAX_MEMBERS + 2] = {NULL};
    size_t n = 0;
    for (; methods[n].name; n++) {
        g_assert(n < MAX_MEMBERS);
        names[n] = methods[n].name;
    }
    names[n] = field;
    lua_pushcfunction(L, methods[roux_lua_choose(L, "method", luaL_checkstring(L, 2), names)].func);
    return 1;
}

static int refuse_member(lua_State *L)
{
    const char *name = luaL_checkstring(L, 2);
    const char *names[MAX_MEMBERS + 1] = {NULL};
    size_t n = 0;
    roux_lua_push_keys(L, 1);
    for (lua_Integer i = 1; n < MAX_MEMBERS && lua_rawgeti(L, -1, i) != LUA_TNIL; i++) {
        if (lua_type(L, -1) == LUA_TSTRING)
            names[n++] = lua_tostring(L, -1);
        lua_pop(L, 1);
    }
    roux_lua_choose(L, "function", name, names);
    return 0;
}

void roux_lua_guard_module(lua_State *L)
{
    roux_lua_set_type(L, "roux.module",
                      (const luaL_Reg[]){{"__index", refuse_member}, {NULL, NULL}});
}

size_t roux_lua_choose(lua_State *L, const char *what, const char *name, const char *const *names)
{
    size_t n = 0;
    for (; names[n]; n++) {
        if (g_str_equal(names[n], name))
            return n;
    }
    roux_error_set(roux_lua_error(L), ROUX_ERROR_SCRIPT, "there is no %s \"%s\"", what, name);
    roux_error_suggest(roux_lua_error(L), name, names, n);
    roux_lua_raise(L);
}

void roux_lua_check_options(lua_State *L, int index, const char *const *names)
{
    index = lua_absindex(L, index);
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 2))
        roux_lua_choose(L, "option", luaL_tolstring(L, -2, NULL), names);
}

bool roux_lua_has_names(lua_State *L, int index)
{
    if (!lua_istable(L, index))
        return false;
    index = lua_absindex(L, index);
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TNUMBER) {
            lua_pop(L, 2);
            return true;
        }
    }
    return false;
}
