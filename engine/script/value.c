#include "script/value.h"

#include "base/number.h"
#include "base/text.h"
#include "base/type.h"
#include "base/value.h"
#include "script/binding.h"

/* A computed decimal with this many places comes from a division, so its last digits were rounded
 * already. A computed one with fewer is a sum or a product, and exact. */
enum { QUOTIENT_SCALE = 8 };

static void push_decimal(lua_State *L, const RouxValue *value, bool inferred)
{
    const char *digits = value->text.bytes;
    size_t length = value->text.length;
    int64_t integer = 0;
    if (value->type.scale == 0 && roux_integer_parse(digits, length, &integer)) {
        lua_pushinteger(L, integer);
        return;
    }
    bool suits_a_float = (inferred && value->type.scale >= QUOTIENT_SCALE) ||
                         roux_decimal_significant_digits(digits, length) <= ROUX_DOUBLE_DIGITS;
    double number = 0;
    if (suits_a_float && roux_double_parse(digits, length, &number))
        lua_pushnumber(L, number);
    else
        lua_pushlstring(L, digits, length);
}

static void push_printed(lua_State *L, const RouxValue *value)
{
    GString *text = roux_lua_scratch(L);
    roux_value_print(text, value);
    lua_pushlstring(L, text->str, text->len);
}

void roux_lua_push_value(lua_State *L, const RouxValue *value, bool inferred)
{
    if (value->is_null) {
        lua_pushnil(L);
        return;
    }
    switch (value->type.kind) {
    case ROUX_BOOLEAN:
        lua_pushboolean(L, value->i64 != 0);
        break;
    case ROUX_INTEGER:
        lua_pushinteger(L, value->i64);
        break;
    case ROUX_DOUBLE:
        lua_pushnumber(L, value->f64);
        break;
    case ROUX_DECIMAL:
        push_decimal(L, value, inferred);
        break;
    case ROUX_TEXT:
    case ROUX_BLOB:
        lua_pushlstring(L, value->text.bytes, value->text.length);
        break;
    case ROUX_DATE:
    case ROUX_TIMESTAMP:
    case ROUX_TIMESTAMPTZ:
        push_printed(L, value);
        break;
    }
}

bool roux_lua_to_value(lua_State *L, int index, RouxValue *value, RouxError **err)
{
    *value = roux_value_null(roux_type(ROUX_TEXT));
    switch (lua_type(L, index)) {
    case LUA_TBOOLEAN:
        *value = roux_value_i64(ROUX_BOOLEAN, lua_toboolean(L, index));
        return true;
    case LUA_TNUMBER:
        *value = lua_isinteger(L, index) ? roux_value_i64(ROUX_INTEGER, lua_tointeger(L, index))
                                         : roux_value_double(lua_tonumber(L, index));
        return true;
    case LUA_TSTRING:
        value->is_null = false;
        value->text.bytes = lua_tolstring(L, index, &value->text.length);
        if (!roux_is_utf8(value->text.bytes, value->text.length))
            value->type.kind = ROUX_BLOB;
        return true;
    default:
        return roux_lua_is_null(L, index) ||
               roux_error_set(err, ROUX_ERROR_SCRIPT, "a %s is not a value that SQL has",
                              luaL_typename(L, index));
    }
}

bool roux_lua_to_typed_value(lua_State *L, int index, RouxType type, RouxValue *value,
                             RouxError **err)
{
    RouxValue found;
    if (!roux_lua_to_value(L, index, &found, err))
        return false;
    bool is_bytes = type.kind == ROUX_BLOB && found.type.kind == ROUX_TEXT;
    if (found.is_null || found.type.kind == type.kind || is_bytes) {
        *value = found;
        value->type = type;
        return true;
    }
    if (found.type.kind == ROUX_BLOB) {
        roux_error_set(err, ROUX_ERROR_DATA, "a string is not UTF-8 text");
        return roux_error_hint(err, "string.sub can cut a character in two; see utf8.offset. "
                                    "For bytes, declare the type \"blob\".");
    }
    return roux_value_cast(&found, type, roux_lua_scratch(L), value, err);
}

const char *roux_lua_check_column_name(lua_State *L, int index)
{
    const char *name = lua_tostring(L, index);
    if (!g_utf8_validate_len(name, lua_rawlen(L, index), NULL))
        roux_lua_fail(L, "string.sub can cut a character in two; see utf8.offset.",
                      "a column's name is not UTF-8 text");
    return name;
}

RouxType roux_lua_check_type(lua_State *L, int index)
{
    RouxType type;
    if (lua_type(L, index) != LUA_TSTRING)
        roux_lua_fail(L, NULL, "a type is a name such as \"integer\", not a %s",
                      luaL_typename(L, index));
    if (!roux_type_parse(lua_tostring(L, index), &type, roux_lua_error(L)))
        roux_lua_raise(L);
    return type;
}

void roux_lua_push_schema(lua_State *L, const RouxSchema *schema)
{
    lua_createtable(L, (int)schema->n_fields, 0);
    for (size_t i = 0; i < schema->n_fields; i++) {
        lua_createtable(L, 0, 2);
        lua_pushstring(L, schema->fields[i].name);
        lua_setfield(L, -2, "name");
        lua_pushstring(L, roux_type_name(schema->fields[i].type).text);
        lua_setfield(L, -2, "type");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static const char schema_hint[] = "Write { { name = \"id\", type = \"integer\" }, … }.";

/* Pushes the name and the type of the entry of a schema that is at `entry`, under `key`. */
static void push_name_and_type(lua_State *L, int key, int entry)
{
    if (lua_type(L, key) == LUA_TSTRING) {
        lua_pushvalue(L, key);
        lua_pushvalue(L, entry);
    } else if (!lua_istable(L, entry)) {
        lua_pushvalue(L, entry);
        lua_pushnil(L);
    } else if (lua_rawlen(L, entry) > 0) {
        lua_rawgeti(L, entry, 1);
        if (lua_rawgeti(L, entry, 2) == LUA_TNIL) {
            lua_pop(L, 1);
            lua_getfield(L, entry, "type");
        }
    } else {
        roux_lua_check_options(L, entry, (const char *const[]){"name", "type", NULL});
        lua_getfield(L, entry, "name");
        lua_getfield(L, entry, "type");
    }
}

RouxSchema *roux_lua_push_checked_schema(lua_State *L, int index)
{
    index = lua_absindex(L, index);
    if (!lua_istable(L, index))
        roux_lua_fail(L, schema_hint, "expected a list of columns, not %s",
                      luaL_typename(L, index));
    RouxBox *schema = roux_lua_push_box(L, (GDestroyNotify)roux_schema_free);
    schema->object = roux_schema_new();
    roux_lua_push_keys(L, index);
    int keys = lua_gettop(L);
    for (lua_Integer i = 1; lua_rawgeti(L, keys, i) != LUA_TNIL; i++) {
        lua_pushvalue(L, -1);
        lua_rawget(L, index);
        push_name_and_type(L, keys + 1, keys + 2);
        if (lua_type(L, -2) != LUA_TSTRING)
            roux_lua_fail(L, schema_hint, "column %lld has no name", i);
        bool inferred = lua_isnil(L, -1);
        RouxType type = inferred ? roux_type(ROUX_TEXT) : roux_lua_check_type(L, -1);
        roux_schema_add(schema->object, roux_lua_check_column_name(L, -2), type)->inferred =
            inferred;
        lua_settop(L, keys);
    }
    lua_settop(L, keys - 1);
    return schema->object;
}
