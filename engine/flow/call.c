#include "flow/call.h"

#include "roux/options.h"
#include "script/digest.h"

#define FUNCTIONS "roux.functions"

/* Positions on the stack, above a call's arguments. */
typedef struct {
    int call, items, options;
} Parts;

static void add_item(lua_State *L, Parts parts)
{
    if (!lua_isfunction(L, -1)) {
        lua_rawseti(L, parts.items, (lua_Integer)lua_rawlen(L, parts.items) + 1);
        return;
    }
    if (lua_getfield(L, parts.call, "function") != LUA_TNIL)
        roux_lua_fail(L, "Give each a step of its own.", "there is more than one function");
    luaL_getsubtable(L, LUA_REGISTRYINDEX, FUNCTIONS);
    lua_Integer number = (lua_Integer)lua_rawlen(L, -1) + 1;
    lua_pushvalue(L, -3);
    lua_rawseti(L, -2, number);
    lua_pushinteger(L, number);
    lua_setfield(L, parts.call, "function");
    lua_pop(L, 3);
}

/* JSON has no table such as { [10] = "a", [true] = "b" }, so that becomes a list of pairs. */
static void spell_as_pairs(lua_State *L)
{
    int table = lua_gettop(L);
    roux_lua_push_keys(L, table);
    lua_Integer n_keys = (lua_Integer)lua_rawlen(L, -1), n_names = 0, n_positions = 0;
    lua_newtable(L);
    for (lua_Integer i = 1; i <= n_keys; i++) {
        lua_createtable(L, 2, 0);
        n_names += lua_rawgeti(L, table + 1, i) == LUA_TSTRING;
        n_positions += lua_isinteger(L, -1) && lua_tointeger(L, -1) == i;
        lua_pushvalue(L, -1);
        lua_rawget(L, table);
        lua_rawseti(L, -3, 2);
        lua_rawseti(L, -2, 1);
        lua_rawseti(L, -2, i);
    }
    if (n_names < n_keys && n_positions < n_keys)
        lua_replace(L, table);
    lua_settop(L, table);
}

static void spread(lua_State *L, int table, Parts parts)
{
    roux_lua_push_keys(L, table);
    lua_Integer n_items = 0;
    for (lua_Integer i = 1; lua_rawgeti(L, -1, i) != LUA_TNIL; i++) {
        lua_pushvalue(L, -1);
        lua_rawget(L, table);
        if (lua_type(L, -2) == LUA_TSTRING) {
            if (lua_istable(L, -1))
                spell_as_pairs(L);
            lua_rawset(L, parts.options);
        } else if (lua_tointeger(L, -2) == ++n_items) {
            add_item(L, parts);
            lua_pop(L, 1);
        } else {
            roux_lua_fail(L, "Put a column's name in quotes.", "item %lld is nil", n_items);
        }
    }
    lua_pop(L, 2);
}

/* Its upvalues are the family and the name. */
static int make_call(lua_State *L)
{
    int n_arguments = lua_gettop(L);
    Parts parts = {n_arguments + 1, n_arguments + 2, n_arguments + 3};
    for (int i = parts.call; i <= parts.options; i++)
        lua_newtable(L);
    for (int i = 1; i <= n_arguments; i++) {
        if (lua_istable(L, i)) {
            spread(L, i, parts);
            continue;
        }
        luaL_argcheck(L, !lua_isnil(L, i), i, "it is nil");
        lua_pushvalue(L, i);
        add_item(L, parts);
    }
    lua_setfield(L, parts.call, "options");
    lua_setfield(L, parts.call, "items");
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_setfield(L, parts.call, "family");
    lua_pushvalue(L, lua_upvalueindex(2));
    lua_setfield(L, parts.call, "name");

    RouxSource caller = roux_lua_caller(L);
    lua_pushstring(L, caller.file);
    lua_setfield(L, parts.call, "file");
    lua_pushinteger(L, caller.line);
    lua_setfield(L, parts.call, "line");
    return 1;
}

int roux_call_index(lua_State *L)
{
    luaL_checkstring(L, 2);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, 2);
    lua_pushcclosure(L, make_call, 2);
    return 1;
}

static json_t *take_place(json_t *call)
{
    if (!json_object_get(call, "family"))
        return json_null();
    json_t *place = json_pack("{sO? sO?}", "file", json_object_get(call, "file"), "line",
                              json_object_get(call, "line"));
    json_object_del(call, "file");
    json_object_del(call, "line");
    if (!json_is_object(json_object_get(call, "options")))
        json_object_set_new(call, "options", json_object());
    return place;
}

void roux_calls_adopt(RouxDeclaration *declaration, json_t *with_functions)
{
    const char *option;
    json_t *list, *call;
    size_t i;
    declaration->places = json_object();
    json_object_foreach (declaration->options, option, list) {
        if (!json_is_array(list))
            continue;
        json_t *places = json_array();
        json_object_set_new(declaration->places, option, places);
        json_array_foreach (list, i, call) {
            json_array_append_new(places, take_place(call));
            if (json_object_get(call, "function"))
                json_array_append(with_functions, call);
        }
    }
}

void roux_calls_add_digests(lua_State *L, json_t *with_functions)
{
    for (size_t i = 0; i < json_array_size(with_functions); i++) {
        json_t *call = json_array_get(with_functions, i);
        roux_call_push_function(L, call);
        json_object_set_new(call, "digest", json_string(roux_lua_push_digest(L, -1)));
        lua_pop(L, 2);
    }
}

void roux_call_push_function(lua_State *L, const json_t *call)
{
    luaL_getsubtable(L, LUA_REGISTRYINDEX, FUNCTIONS);
    lua_rawgeti(L, -1, roux_options_integer(call, "function", 0));
    lua_remove(L, -2);
}
