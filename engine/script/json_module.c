/* roux.json. */
#include "script/modules.h"

#include "base/number.h"
#include "script/binding.h"

static int append_chunk(const char *bytes, size_t length, void *out)
{
    g_string_append_len(out, bytes, (gssize)length);
    return 0;
}

static void append_json(GString *out, json_t *json);

static void append_object(GString *out, json_t *object)
{
    const char *separator = "";
    const char *name = NULL;
    json_t *member = NULL;
    g_string_append_c(out, '{');
    json_object_foreach (object, name, member) {
        g_autoptr(json_t) key = json_string(name);
        g_string_append(out, separator);
        append_json(out, key);
        g_string_append_c(out, ':');
        append_json(out, member);
        separator = ",";
    }
    g_string_append_c(out, '}');
}

/* Jansson alone would print 0.1 as 0.10000000000000001. */
static void append_json(GString *out, json_t *json)
{
    if (json_is_real(json)) {
        roux_double_print(out, json_real_value(json));
    } else if (json_is_object(json)) {
        append_object(out, json);
    } else if (json_is_array(json)) {
        g_string_append_c(out, '[');
        for (size_t i = 0; i < json_array_size(json); i++) {
            g_string_append(out, i ? "," : "");
            append_json(out, json_array_get(json, i));
        }
        g_string_append_c(out, ']');
    } else {
        json_dump_callback(json, append_chunk, out, JSON_ENCODE_ANY);
    }
}

static int encode(lua_State *L)
{
    luaL_checkany(L, 1);
    json_t *json = roux_lua_to_json(L, 1, roux_lua_error(L));
    if (!json)
        return roux_lua_raise(L);
    GString *text = roux_lua_scratch(L);
    append_json(text, json);
    json_decref(json);
    lua_pushlstring(L, text->str, text->len);
    return 1;
}

static void release_json(void *json)
{
    json_decref(json);
}

static int decode(lua_State *L)
{
    size_t length = 0;
    const char *text = luaL_checklstring(L, 1, &length);
    RouxBox *json = roux_lua_push_box(L, release_json);
    json_error_t problem;
    json->object = json_loadb(text, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &problem);
    if (!json->object) {
        roux_error_set(roux_lua_error(L), ROUX_ERROR_DATA, "bad JSON at byte %d: %s",
                       problem.position, problem.text);
        return roux_lua_raise(L);
    }
    roux_lua_push_json(L, json->object);
    roux_box_empty(json);
    return 1;
}

void roux_lua_push_json_module(lua_State *L)
{
    static const luaL_Reg functions[] = {{"encode", encode}, {"decode", decode}, {NULL, NULL}};
    luaL_newlib(L, functions);
    roux_lua_guard_module(L);
}
