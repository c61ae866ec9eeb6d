/* `pairs` in key order. Lua's own order changes from run to run, and would carry over into the SQL
 * and the columns that a script makes. */
#include "script/state.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    enum { KEY_NUMBER, KEY_STRING, KEY_BOOLEAN, KEY_OTHER } rank;
    lua_Number number;
    lua_Integer integer; /* tells apart the integers that share a float */
    const char *bytes;
    size_t length;
    lua_Integer found_at;
} Key;

static Key read_key(lua_State *L, int index)
{
    Key key = {.rank = KEY_OTHER, .bytes = ""};
    if (lua_type(L, index) == LUA_TNUMBER) {
        key.rank = KEY_NUMBER;
        key.integer = lua_tointeger(L, index);
        key.number = lua_tonumber(L, index);
    } else if (lua_type(L, index) == LUA_TSTRING) {
        key.rank = KEY_STRING;
        key.bytes = lua_tolstring(L, index, &key.length);
    } else if (lua_isboolean(L, index)) {
        key.rank = KEY_BOOLEAN;
        key.integer = lua_toboolean(L, index);
    }
    return key;
}

static int compare_keys(const void *first, const void *second)
{
    const Key *a = first;
    const Key *b = second;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    if (a->integer != b->integer)
        return a->integer < b->integer ? -1 : 1;
    int order = memcmp(a->bytes, b->bytes, MIN(a->length, b->length));
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

void roux_lua_push_keys(lua_State *L, int index)
{
    index = lua_absindex(L, index);
    lua_newtable(L);
    int found = lua_gettop(L);
    lua_Integer n_keys = 0;
    for (lua_pushnil(L); lua_next(L, index);) {
        lua_copy(L, -2, -1);
        lua_rawseti(L, found, ++n_keys);
    }

    Key *keys = lua_newuserdatauv(L, (size_t)n_keys * sizeof *keys, 0);
    for (lua_Integer i = 0; i < n_keys; i++) {
        lua_rawgeti(L, found, i + 1);
        keys[i] = read_key(L, -1);
        keys[i].found_at = i + 1;
        lua_pop(L, 1);
    }
    qsort(keys, (size_t)n_keys, sizeof *keys, compare_keys);

    lua_createtable(L, (int)n_keys, 0);
    for (lua_Integer i = 0; i < n_keys; i++) {
        lua_rawgeti(L, found, keys[i].found_at);
        lua_rawseti(L, -2, i + 1);
    }
    lua_replace(L, found);
    lua_pop(L, 1);
}

static int next_in_order(lua_State *L)
{
    enum { TABLE = 1, KEYS, POSITION };
    lua_Integer position = lua_tointeger(L, lua_upvalueindex(POSITION));
    while (lua_rawgeti(L, lua_upvalueindex(KEYS), ++position) != LUA_TNIL) {
        lua_pushvalue(L, -1);
        if (lua_rawget(L, lua_upvalueindex(TABLE)) != LUA_TNIL) { /* the loop may remove keys */
            lua_pushinteger(L, position);
            lua_replace(L, lua_upvalueindex(POSITION));
            return 2;
        }
        lua_pop(L, 2);
    }
    return 1;
}

int roux_sandbox_pairs(lua_State *L)
{
    luaL_checkany(L, 1);
    lua_settop(L, 1);
    if (luaL_getmetafield(L, 1, "__pairs") != LUA_TNIL) {
        lua_insert(L, 1);
        lua_call(L, 1, 3);
        return 3;
    }
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_pushvalue(L, 1);
    roux_lua_push_keys(L, 1);
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, next_in_order, 3);
    lua_insert(L, 1);
    lua_pushnil(L);
    return 3;
}
