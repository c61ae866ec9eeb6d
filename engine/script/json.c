/* Lua values as JSON documents, and back. */
#include "script/sandbox.h"

#include <math.h>
#include <string.h>

static json_t *convert(lua_State *L, int index, int depth, RouxError **err);

static json_t *convert_list(lua_State *L, int table, lua_Integer n_items, int depth,
                            RouxError **err)
{
    g_autoptr(json_t) list = json_array();
    for (lua_Integer i = 1; i <= n_items; i++) {
        bool is_gap = lua_rawgeti(L, table, i) == LUA_TNIL;
        json_t *item = is_gap ? NULL : convert(L, lua_gettop(L), depth, err);
        lua_pop(L, 1);
        if (is_gap)
            roux_error_set(err, ROUX_ERROR_SCRIPT, "item %lld of a list is nil", i);
        if (!item)
            return NULL;
        json_array_append_new(list, item);
    }
    return g_steal_pointer(&list);
}

/* Lua's order of keys changes from run to run. */
static json_t *sort_keys(json_t *object)
{
    GList *names = NULL;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        names = g_list_prepend(names, (void *)json_object_iter_key(at));
    names = g_list_sort(names, (GCompareFunc)strcmp);
    json_t *sorted = json_object();
    for (const GList *name = names; name; name = name->next)
        json_object_set(sorted, name->data, json_object_get(object, name->data));
    g_list_free(names);
    return sorted;
}

static json_t *convert_object(lua_State *L, int table, int depth, RouxError **err)
{
    g_autoptr(json_t) object = json_object();
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        size_t length = 0;
        const char *name = lua_tolstring(L, -2, &length);
        bool is_text = g_utf8_validate_len(name, length, NULL) ||
                       roux_error_set(err, ROUX_ERROR_SCRIPT, "a table's key is not UTF-8 text");
        json_t *member = is_text ? convert(L, lua_gettop(L), depth, err) : NULL;
        if (!member) {
            lua_pop(L, 2);
            return NULL;
        }
        json_object_set_new(object, name, member);
    }
    return sort_keys(object);
}

static json_t *convert_table(lua_State *L, int table, int depth, RouxError **err)
{
    if (depth > ROUX_JSON_MAX_DEPTH || !lua_checkstack(L, 3)) {
        roux_error_set(err, ROUX_ERROR_LIMIT, "tables are nested more than %d deep",
                       ROUX_JSON_MAX_DEPTH);
        roux_error_hint(err, "Look for a table that holds itself.");
        return NULL;
    }
    lua_Integer n_keys = 0;
    lua_Integer n_names = 0;
    lua_Integer n_positions = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        n_keys++;
        n_names += lua_type(L, -2) == LUA_TSTRING;
        n_positions += lua_isinteger(L, -2) && lua_tointeger(L, -2) > 0;
    }
    if (n_positions == n_keys)
        return convert_list(L, table, n_keys, depth, err);
    if (n_names == n_keys)
        return convert_object(L, table, depth, err);
    roux_error_set(err, ROUX_ERROR_SCRIPT, "a table mixes names with other keys");
    roux_error_hint(err, "Write a list, { \"a\", \"b\" }, or give every value a name.");
    return NULL;
}

static json_t *convert(lua_State *L, int index, int depth, RouxError **err)
{
    if (roux_lua_is_null(L, index))
        return json_null();
    switch (lua_type(L, index)) {
    case LUA_TBOOLEAN:
        return json_boolean(lua_toboolean(L, index));
    case LUA_TNUMBER:
        if (lua_isinteger(L, index))
            return json_integer(lua_tointeger(L, index));
        if (isfinite(lua_tonumber(L, index)))
            return json_real(lua_tonumber(L, index));
        roux_error_set(err, ROUX_ERROR_SCRIPT, "a number is infinite or NaN");
        return NULL;
    case LUA_TSTRING: {
        json_t *text = json_stringn(lua_tostring(L, index), lua_rawlen(L, index));
        if (!text)
            roux_error_set(err, ROUX_ERROR_SCRIPT, "a string is not UTF-8 text");
        return text;
    }
    case LUA_TTABLE:
        return convert_table(L, index, depth + 1, err);
    default:
        roux_error_set(err, ROUX_ERROR_SCRIPT, "a %s cannot be used as data",
                       luaL_typename(L, index));
        if (lua_isfunction(L, index))
            roux_error_hint(err, "To call it, follow it with its arguments, or with ().");
        return NULL;
    }
}

json_t *roux_lua_to_json(lua_State *L, int index, RouxError **err)
{
    return convert(L, lua_absindex(L, index), 0, err);
}

static void push_list(lua_State *L, const json_t *list)
{
    lua_createtable(L, (int)json_array_size(list), 0);
    for (size_t i = 0; i < json_array_size(list); i++) {
        roux_lua_push_json(L, json_array_get(list, i));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static void push_object(lua_State *L, const json_t *object)
{
    const char *name = NULL;
    json_t *member = NULL;
    lua_createtable(L, 0, (int)json_object_size(object));
    json_object_foreach ((json_t *)object, name, member) {
        roux_lua_push_json(L, member);
        lua_setfield(L, -2, name);
    }
}

void roux_lua_push_json(lua_State *L, const json_t *json)
{
    luaL_checkstack(L, 3, "JSON is nested too deeply");
    if (json_is_object(json))
        push_object(L, json);
    else if (json_is_array(json))
        push_list(L, json);
    else if (json_is_string(json))
        lua_pushlstring(L, json_string_value(json), json_string_length(json));
    else if (json_is_integer(json))
        lua_pushinteger(L, json_integer_value(json));
    else if (json_is_real(json))
        lua_pushnumber(L, json_real_value(json));
    else if (json_is_boolean(json))
        lua_pushboolean(L, json_is_true(json));
    else
        roux_lua_push_null(L);
}
