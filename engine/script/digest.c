#include "script/digest.h"

#include <string.h>

/* Tables and functions are numbered as they are met and hashed in that order, so neither a cycle
 * nor a long chain makes the walk recurse. */
typedef struct {
    lua_State *L;
    GChecksum *sum;
    int stand_ins, labels, queue, globals; /* positions on the stack */
    lua_Integer n_queued;
    bool ignores_lines;
} Walk;

static void add_bytes(const Walk *walk, const void *bytes, size_t length)
{
    g_checksum_update(walk->sum, (const guchar *)&length, sizeof length);
    g_checksum_update(walk->sum, bytes, (gssize)length);
}

static void replace_with_label(Walk *walk)
{
    lua_State *L = walk->L;
    lua_pushvalue(L, -1);
    if (lua_rawget(L, walk->labels) == LUA_TNIL) {
        lua_pushvalue(L, -2);
        lua_rawseti(L, walk->queue, ++walk->n_queued);
        lua_pop(L, 1);
        lua_pushinteger(L, walk->n_queued);
        lua_pushvalue(L, -2);
        lua_pushvalue(L, -2);
        lua_rawset(L, walk->labels);
    }
    lua_remove(L, -2);
}

/* Pops the value. */
static void add_value(Walk *walk)
{
    lua_State *L = walk->L;
    lua_pushvalue(L, -1);
    lua_remove(L, lua_rawget(L, walk->stand_ins) == LUA_TNIL ? -1 : -2);
    int type = lua_type(L, -1);
    if (type == LUA_TTABLE || type == LUA_TFUNCTION)
        replace_with_label(walk);
    int64_t head[] = {type, lua_toboolean(L, -1), lua_isinteger(L, -1), lua_tointeger(L, -1)};
    lua_Number number = lua_tonumber(L, -1);
    add_bytes(walk, head, sizeof head);
    add_bytes(walk, &number, sizeof number);
    if (lua_type(L, -1) == LUA_TSTRING)
        add_bytes(walk, lua_tostring(L, -1), lua_rawlen(L, -1));
    lua_pop(L, 1);
}

/* With `code`, only the entries whose key is in it. */
static void add_entries(Walk *walk, int table, const GString *code)
{
    lua_State *L = walk->L;
    roux_lua_push_keys(L, table);
    for (lua_Integer i = 1; lua_rawgeti(L, -1, i) != LUA_TNIL; i++) {
        if (code && !(lua_type(L, -1) == LUA_TSTRING &&
                      memmem(code->str, code->len, lua_tostring(L, -1), lua_rawlen(L, -1)))) {
            lua_pop(L, 1);
            continue;
        }
        lua_pushvalue(L, -1);
        lua_rawget(L, table);
        add_value(walk);
        add_value(walk);
    }
    lua_pop(L, 2);
}

static int append_code(G_GNUC_UNUSED lua_State *L, const void *bytes, size_t length, void *code)
{
    g_string_append_len(code, bytes, (gssize)length);
    return 0;
}

/* Even a stripped dump has the function's first and last line, as two numbers that each end with a
 * byte whose top bit is set. Those of the functions inside it stay. */
static void erase_lines(GString *code)
{
    G_STATIC_ASSERT(LUA_VERSION_NUM == 504);
    enum { LINES_AT = 17 + sizeof(lua_Integer) + sizeof(lua_Number) };
    size_t end = LINES_AT;
    for (int n_ended = 0; n_ended < 2 && end < code->len; end++)
        n_ended += (unsigned char)code->str[end] >> 7;
    if (end > LINES_AT)
        g_string_erase(code, LINES_AT, (gssize)(end - LINES_AT));
}

static void add_function(Walk *walk, int function)
{
    lua_State *L = walk->L;
    GString *code = roux_lua_scratch(L);
    lua_dump(L, append_code, code, true);
    if (walk->ignores_lines)
        erase_lines(code);
    add_bytes(walk, code->str, code->len);
    for (int i = 1; !lua_iscfunction(L, function) && lua_getupvalue(L, function, i); i++) {
        if (!lua_rawequal(L, -1, walk->globals)) {
            add_value(walk);
            continue;
        }
        lua_pop(L, 1);
        add_entries(walk, walk->globals, code);
    }
}

/* Any string reaches `string` as its methods, without naming it. Lua's own add nothing to the hash.
 */
static void add_string_methods(Walk *walk)
{
    lua_State *L = walk->L;
    lua_pushliteral(L, "");
    luaL_getmetafield(L, -1, "__index");
    int methods = lua_gettop(L);
    roux_lua_push_keys(L, methods);
    for (lua_Integer i = 1; lua_rawgeti(L, methods + 1, i) != LUA_TNIL; i++) {
        lua_pushvalue(L, -1);
        lua_rawget(L, methods);
        if (!lua_iscfunction(L, -1)) {
            add_value(walk);
            add_value(walk);
        }
        lua_settop(L, methods + 1);
    }
    lua_settop(L, walk->globals);
}

/* A C function has no code to hash, so it goes by its name in a library. */
static void label_c_functions(const Walk *walk, const char *library)
{
    lua_State *L = walk->L;
    int top = lua_gettop(L);
    if (lua_getfield(L, walk->globals, library) == LUA_TTABLE) {
        roux_lua_push_keys(L, -1);
        for (lua_Integer i = 1; lua_rawgeti(L, top + 2, i) != LUA_TNIL; i++) {
            lua_pushvalue(L, -1);
            if (lua_rawget(L, top + 1) == LUA_TFUNCTION && lua_iscfunction(L, -1)) {
                lua_pushvalue(L, -2);
                lua_rawset(L, walk->labels);
            }
            lua_settop(L, top + 2);
        }
    }
    lua_settop(L, top);
}

static const char *push_digest(lua_State *L, int index, int stand_ins, bool ignores_lines)
{
    static const char *const libraries[] = {"_G", "math", "string", "table", "utf8"};
    index = lua_absindex(L, index);
    stand_ins = lua_absindex(L, stand_ins);
    RouxBox *sum = roux_lua_push_box(L, (GDestroyNotify)g_checksum_free);
    sum->object = g_checksum_new(G_CHECKSUM_SHA256);
    int box = lua_gettop(L);
    Walk walk = {L,
                 sum->object,
                 stand_ins,
                 .labels = box + 1,
                 .queue = box + 2,
                 .globals = box + 3,
                 .ignores_lines = ignores_lines};
    lua_newtable(L);
    lua_newtable(L);
    lua_pushglobaltable(L);
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        label_c_functions(&walk, libraries[i]);

    lua_pushvalue(L, index);
    add_value(&walk);
    add_string_methods(&walk);
    for (lua_Integer i = 1; i <= walk.n_queued; i++) {
        if (lua_rawgeti(L, walk.queue, i) == LUA_TFUNCTION) {
            add_function(&walk, lua_gettop(L));
        } else {
            add_entries(&walk, lua_gettop(L), NULL);
            if (!lua_getmetatable(L, -1))
                lua_pushnil(L);
            add_value(&walk);
        }
        lua_settop(L, walk.globals);
    }
    lua_pushstring(L, g_checksum_get_string(walk.sum));
    lua_replace(L, box);
    lua_settop(L, box);
    return lua_tostring(L, box);
}

const char *roux_lua_push_digest(lua_State *L, int index)
{
    index = lua_absindex(L, index);
    lua_newtable(L);
    const char *digest = push_digest(L, index, -1, false);
    lua_remove(L, -2);
    return digest;
}

const char *roux_lua_push_digest_with(lua_State *L, int index, int stand_ins)
{
    return push_digest(L, index, stand_ins, true);
}
