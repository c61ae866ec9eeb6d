#include "script/modules.h"

#include "script/binding.h"
#include "script/state.h"

static const char variables_type[] = "roux.vars";

void roux_lua_add_helpers(lua_State *L)
{
    roux_lua_push_null(L);
    lua_setfield(L, -2, "null");
    roux_lua_push_json_module(L);
    lua_setfield(L, -2, "json");
    roux_lua_push_date_module(L);
    lua_setfield(L, -2, "date");
}

static void push_variable(lua_State *L, const char *name)
{
    const RouxVariableReader *read = luaL_checkudata(L, 1, variables_type);
    const json_t *value = (*read)(roux_lua_data(L), name, roux_lua_error(L));
    if (!value)
        roux_lua_raise(L);
    roux_lua_push_json(L, value);
}

static int index_variables(lua_State *L)
{
    push_variable(L, roux_lua_check_text(L, 2));
    return 1;
}

static int refuse_assignment(lua_State *L)
{
    return roux_lua_fail(L, "Set it in flow.lua, or with --var.", "roux.vars is read-only");
}

static int iterate_variables(lua_State *L)
{
    lua_pushcfunction(L, roux_sandbox_pairs);
    push_variable(L, NULL);
    lua_call(L, 1, 3);
    return 3;
}

void roux_lua_push_variables(lua_State *L, RouxVariableReader read)
{
    static const luaL_Reg metamethods[] = {{"__index", index_variables},
                                           {"__newindex", refuse_assignment},
                                           {"__pairs", iterate_variables},
                                           {NULL, NULL}};
    *(RouxVariableReader *)lua_newuserdatauv(L, sizeof read, 0) = read;
    roux_lua_set_type(L, variables_type, metamethods);
}
