#include "flow/udf_function.h"

#include <lualib.h>

#include "script/digest.h"

/* Keys of the registry. */
#define FUNCTIONS "roux.udfs"
#define VARS "roux.vars"
#define REQUIRE "roux.require"

void roux_udfs_note_globals(lua_State *L)
{
    lua_getglobal(L, "vars");
    lua_setfield(L, LUA_REGISTRYINDEX, VARS);
    lua_getglobal(L, "require");
    lua_setfield(L, LUA_REGISTRYINDEX, REQUIRE);
}

static void push_copy(lua_State *L, int table)
{
    table = lua_absindex(L, table);
    lua_newtable(L);
    for (lua_pushnil(L); lua_next(L, table); lua_rawset(L, -4)) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
    }
}

static void refuse(lua_State *L, const RouxDeclaration *declaration, const char *message)
{
    RouxError **err = roux_lua_error(L);
    roux_error_set(err, ROUX_ERROR_USAGE, "%s", message);
    roux_error_hint(err, "Write lua = function(x) return x + 1 end.");
    roux_declaration_blame(declaration, "lua", err);
    roux_error_wrap(err, "udf \"%s\"", declaration->name);
    roux_lua_raise(L);
}

void roux_udf_take_function(lua_State *L, const RouxDeclaration *declaration)
{
    enum { OPTIONS = 1, ITEM, NAMED };
    push_copy(L, OPTIONS);
    lua_replace(L, OPTIONS);
    lua_settop(L, OPTIONS);
    bool is_item = lua_rawgeti(L, OPTIONS, 1) == LUA_TFUNCTION;
    bool is_named = lua_getfield(L, OPTIONS, "lua") != LUA_TNIL;
    if (is_named && !lua_isfunction(L, NAMED))
        refuse(L, declaration, "option \"lua\" must be a function");
    if (is_item && (is_named || lua_rawlen(L, OPTIONS) > 1))
        refuse(L, declaration, "it takes one function, and otherwise only named options");
    if (!is_item && !is_named)
        return;
    luaL_getsubtable(L, LUA_REGISTRYINDEX, FUNCTIONS);
    lua_pushvalue(L, is_item ? ITEM : NAMED);
    lua_setfield(L, -2, declaration->name);
    if (is_item) {
        lua_pushnil(L);
        lua_rawseti(L, OPTIONS, 1);
    }
    lua_pushliteral(L, "");
    lua_setfield(L, OPTIONS, "lua");
}

/* A function that can reach `vars` may read any variable, and one that can reach `require` any
 * module that is loaded. */
static void push_stand_ins(lua_State *L, const RouxFlow *flow)
{
    lua_newtable(L);
    lua_getfield(L, LUA_REGISTRYINDEX, VARS);
    roux_lua_push_json(L, flow->variables);
    lua_rawset(L, -3);

    lua_getfield(L, LUA_REGISTRYINDEX, REQUIRE);
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    push_copy(L, -1);
    lua_remove(L, -2);
    lua_pushnil(L);
    lua_setfield(L, -2, LUA_GNAME);
    lua_rawset(L, -3);
}

void roux_udf_push_function(lua_State *L, const RouxFlow *flow, const char *name)
{
    luaL_getsubtable(L, LUA_REGISTRYINDEX, FUNCTIONS);
    lua_getfield(L, -1, name);
    lua_remove(L, -2);
    push_stand_ins(L, flow);
    roux_lua_push_digest_with(L, -2, -1);
    lua_remove(L, -2);
}

void roux_udfs_add_digests(lua_State *L, const RouxFlow *flow)
{
    for (size_t i = 0; i < flow->declarations->len; i++) {
        const RouxDeclaration *declaration = flow->declarations->pdata[i];
        if (!g_str_equal(declaration->kind, "udf") || !json_object_get(declaration->options, "lua"))
            continue;
        roux_udf_push_function(L, flow, declaration->name);
        json_object_set_new(declaration->options, "lua", json_string(lua_tostring(L, -1)));
        lua_pop(L, 2);
    }
}
