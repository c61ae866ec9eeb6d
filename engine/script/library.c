/* The part of Lua's standard library that scripts get, with guards on what could outlast a
 * timeout. */
#include "script/state.h"

#include <lualib.h>

#include "base/monitor.h"
#include "script/binding.h"

/* No table within the memory limit is longer. */
enum { MAX_MOVED_ITEMS = 1 << 27 };

/* A guard ends with this. It runs Lua's own function in the guard's place, so that argument errors
 * name the function that the script called. */
static int run_original(lua_State *L)
{
    return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

static int print_to_monitor(lua_State *L)
{
    int n_arguments = lua_gettop(L);
    luaL_Buffer line;
    luaL_buffinit(L, &line);
    for (int i = 1; i <= n_arguments; i++) {
        if (i > 1)
            luaL_addchar(&line, '\t');
        luaL_tolstring(L, i, NULL);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    roux_monitor_print(roux_sandbox_of(L)->settings.monitor, lua_tostring(L, -1));
    return 0;
}

/* Finalizers run with the hook off. */
static int guard_setmetatable(lua_State *L)
{
    lua_pushliteral(L, "__gc");
    if (lua_istable(L, 2) && lua_rawget(L, 2) != LUA_TNIL)
        return roux_lua_fail(L, "Use __close.", "a script's metatable cannot have __gc");
    lua_pop(L, 1);
    return run_original(L);
}

/* So does the handler of an error that the hook raised. */
static int handle_unless_stopped(lua_State *L)
{
    if (!roux_sandbox_of(L)->stop) {
        lua_pushvalue(L, lua_upvalueindex(1));
        lua_insert(L, 1);
        lua_call(L, 1, 1);
    }
    return 1;
}

static int guard_xpcall(lua_State *L)
{
    luaL_checktype(L, 2, LUA_TFUNCTION);
    lua_pushvalue(L, 2);
    lua_pushcclosure(L, handle_unless_stopped, 1);
    lua_replace(L, 2);
    return run_original(L);
}

/* Repeating nothing allocates nothing, so the memory limit would not end it. */
static int guard_rep(lua_State *L)
{
    size_t length = 0;
    size_t separator_length = 0;
    luaL_checklstring(L, 1, &length);
    luaL_checkinteger(L, 2);
    luaL_optlstring(L, 3, "", &separator_length);
    if (length + separator_length > 0)
        return run_original(L);
    lua_pushliteral(L, "");
    return 1;
}

static int guard_move(lua_State *L)
{
    lua_Integer first = luaL_checkinteger(L, 2);
    lua_Integer last = luaL_checkinteger(L, 3);
    if (last > first && (lua_Unsigned)last - (lua_Unsigned)first >= MAX_MOVED_ITEMS)
        return roux_lua_fail(L, NULL, "table.move takes at most %d items", MAX_MOVED_ITEMS);
    return run_original(L);
}

static int print_null(lua_State *L)
{
    lua_pushliteral(L, "null");
    return 1;
}

/* Edits the real tables: every string reaches `string` through its metatable. */
static void replace_functions(lua_State *L)
{
    static const struct {
        const char *library, *name;
        lua_CFunction replacement; /* NULL: the function is removed */
    } changes[] = {
        {LUA_GNAME, "collectgarbage", NULL},
        {LUA_GNAME, "dofile", NULL},
        {LUA_GNAME, "load", NULL},
        {LUA_GNAME, "loadfile", NULL},
        {LUA_GNAME, "warn", NULL},
        {LUA_GNAME, "pairs", roux_sandbox_pairs},
        {LUA_GNAME, "print", print_to_monitor},
        {LUA_GNAME, "require", roux_sandbox_require},
        {LUA_GNAME, "setmetatable", guard_setmetatable},
        {LUA_GNAME, "xpcall", guard_xpcall},
        {LUA_STRLIBNAME, "dump", NULL},
        {LUA_STRLIBNAME, "rep", guard_rep},
        {LUA_TABLIBNAME, "move", guard_move},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        lua_getglobal(L, changes[i].library);
        if (changes[i].replacement) {
            lua_getfield(L, -1, changes[i].name);
            lua_pushcclosure(L, changes[i].replacement, 1);
        } else {
            lua_pushnil(L);
        }
        lua_setfield(L, -2, changes[i].name);
        lua_pop(L, 1);
    }
}

static void hide_string_metatable(lua_State *L)
{
    lua_pushliteral(L, "");
    lua_getmetatable(L, -1);
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_pop(L, 2);
}

static void name_null(lua_State *L)
{
    roux_lua_push_null(L);
    roux_lua_set_type(L, "roux.null", (const luaL_Reg[]){{"__tostring", print_null}, {NULL, NULL}});
    lua_pop(L, 1);
}

static void seed_random(lua_State *L)
{
    lua_getglobal(L, LUA_MATHLIBNAME);
    lua_getfield(L, -1, "randomseed");
    lua_pushinteger(L, 0);
    lua_call(L, 1, 0);
    lua_pop(L, 1);
}

void roux_sandbox_open_libraries(lua_State *L)
{
    static const luaL_Reg allowed[] = {
        {LUA_GNAME, luaopen_base},       {LUA_STRLIBNAME, luaopen_string},
        {LUA_TABLIBNAME, luaopen_table}, {LUA_MATHLIBNAME, luaopen_math},
        {LUA_UTF8LIBNAME, luaopen_utf8},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(allowed); i++) {
        luaL_requiref(L, allowed[i].name, allowed[i].func, true);
        lua_pop(L, 1);
    }
    replace_functions(L);
    hide_string_metatable(L);
    name_null(L);
    seed_random(L);
}
