#include "script/row.h"

#include "script/value.h"

typedef struct {
    RouxSchema schema;
    RouxValue *converted; /* room for the row that is being appended */
    RouxField fields[];
} Shape;

/* A shape's user values. The rows' metatable also lists the names. */
enum { ROW_METATABLE = 1, POSITIONS, CONVERTED };

/* The column, from 1, that the key stands for: a name or a position. 0 for any other number. */
static lua_Integer find_position(lua_State *L, int shape, int key)
{
    const RouxSchema *schema = &((Shape *)lua_touserdata(L, shape))->schema;
    if (lua_type(L, key) != LUA_TSTRING) {
        lua_Integer position = lua_tointeger(L, key);
        return position >= 1 && position <= (lua_Integer)schema->n_fields ? position : 0;
    }
    lua_getiuservalue(L, shape, POSITIONS);
    lua_pushvalue(L, key);
    lua_rawget(L, -2);
    lua_Integer position = lua_tointeger(L, -1);
    if (!position) {
        position = 1 + roux_schema_require(schema, lua_tostring(L, key), roux_lua_error(L));
        if (!position)
            roux_lua_raise(L);
        lua_pushvalue(L, key); /* a name in another case; remember it */
        lua_pushinteger(L, position);
        lua_rawset(L, -4);
    }
    lua_pop(L, 2);
    return position;
}

static int index_row(lua_State *L)
{
    lua_Integer position = find_position(L, lua_upvalueindex(1), 2);
    if (!position)
        return 0;
    lua_getiuservalue(L, lua_upvalueindex(1), ROW_METATABLE);
    lua_rawgeti(L, -1, position);
    lua_rawget(L, 1);
    return 1;
}

const RouxSchema *roux_lua_push_shape(lua_State *L, const RouxSchema *schema)
{
    size_t n = schema->n_fields;
    Shape *shape = lua_newuserdatauv(L, sizeof *shape + n * sizeof *shape->fields, CONVERTED);
    int at = lua_gettop(L);
    shape->schema = (RouxSchema){.n_fields = n, .fields = shape->fields};
    shape->converted = lua_newuserdatauv(L, n * sizeof *shape->converted, 0);
    lua_setiuservalue(L, at, CONVERTED);

    lua_createtable(L, (int)n, 2);
    lua_createtable(L, 0, (int)n);
    for (size_t i = 0; i < n; i++) {
        const char *name = schema->fields[i].name;
        if (lua_getfield(L, -1, name) != LUA_TNIL)
            roux_lua_fail(L, "Give each column a name of its own; in SQL, with AS.",
                          "two columns are named \"%s\"", name);
        lua_pop(L, 1);
        shape->fields[i] = schema->fields[i];
        shape->fields[i].name = (char *)lua_pushstring(L, name);
        lua_rawseti(L, -3, (lua_Integer)i + 1);
        lua_pushinteger(L, (lua_Integer)i + 1);
        lua_setfield(L, -2, name);
    }
    lua_setiuservalue(L, at, POSITIONS);

    lua_pushvalue(L, at);
    lua_pushcclosure(L, index_row, 1);
    lua_setfield(L, -2, "__index");
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_setiuservalue(L, at, ROW_METATABLE);
    return &shape->schema;
}

const RouxSchema *roux_lua_push_shape_of(lua_State *L, int index)
{
    int top = lua_gettop(L);
    bool is_row = luaL_getmetafield(L, index, "__index") && lua_tocfunction(L, -1) == index_row;
    if (!is_row) {
        lua_settop(L, top);
        return NULL;
    }
    lua_getupvalue(L, -1, 1);
    lua_remove(L, -2);
    return &((Shape *)lua_touserdata(L, -1))->schema;
}

void roux_lua_push_row(lua_State *L, int shape, const RouxBatch *batch, size_t row)
{
    const RouxSchema *schema = &((Shape *)lua_touserdata(L, shape))->schema;
    shape = lua_absindex(L, shape);
    lua_createtable(L, 0, (int)schema->n_fields);
    lua_getiuservalue(L, shape, ROW_METATABLE);
    for (size_t i = 0; i < schema->n_fields; i++) {
        RouxValue value = roux_column_value(&batch->columns[i], row);
        if (value.is_null)
            continue;
        lua_rawgeti(L, -1, (lua_Integer)i + 1);
        roux_lua_push_value(L, &value, schema->fields[i].inferred);
        lua_rawset(L, -4);
    }
    lua_setmetatable(L, -2);
}

void roux_lua_unpack_row(lua_State *L, int shape, int index)
{
    const RouxSchema *schema = &((Shape *)lua_touserdata(L, shape))->schema;
    shape = lua_absindex(L, shape);
    index = lua_absindex(L, index);
    if (!lua_istable(L, index))
        roux_lua_fail(L, "Write { 1, \"x\" } or { a = 1, b = \"x\" }.", "a row is a table, not %s",
                      luaL_typename(L, index));
    int base = lua_gettop(L);
    luaL_checkstack(L, (int)schema->n_fields + LUA_MINSTACK, "too many columns");
    lua_settop(L, base + (int)schema->n_fields);

    for (lua_pushnil(L); lua_next(L, index);) {
        int position = (int)find_position(L, shape, lua_gettop(L) - 1);
        if (!position)
            roux_lua_fail(L, NULL, "a row has a value at position %s, but there are %zu columns",
                          luaL_tolstring(L, -2, NULL), schema->n_fields);
        if (!lua_isnil(L, base + position))
            roux_lua_fail(L, NULL, "a row has two values for column \"%s\"",
                          schema->fields[position - 1].name);
        lua_replace(L, base + position);
    }
}

void roux_lua_append_row(lua_State *L, int shape, int index, RouxBuilder *builder)
{
    Shape *layout = lua_touserdata(L, shape);
    RouxError **err = roux_lua_error(L);
    int base = lua_gettop(L);
    roux_lua_unpack_row(L, shape, index);
    for (size_t i = 0; i < layout->schema.n_fields; i++) {
        const RouxField *field = &layout->fields[i];
        RouxValue *value = &layout->converted[i];
        int slot = base + 1 + (int)i;
        if (!roux_lua_to_typed_value(L, slot, field->type, value, err)) {
            roux_error_wrap(err, "cannot fill column \"%s\"", field->name);
            roux_lua_raise(L);
        }
        bool is_in_scratch = !value->is_null && roux_kind_has_bytes(field->type.kind) &&
                             (field->type.kind == ROUX_DECIMAL || lua_type(L, slot) != LUA_TSTRING);
        if (is_in_scratch) {
            value->text.bytes = lua_pushlstring(L, value->text.bytes, value->text.length);
            lua_replace(L, slot);
        }
    }
    for (size_t i = 0; i < layout->schema.n_fields; i++)
        roux_append_value(&builder->columns[i], &layout->converted[i]);
    lua_settop(L, base);
}

typedef struct {
    RouxBox *reader;
    const RouxBatch *batch;
    size_t row;
    bool ended;
} Cursor;

enum { READER_BOX = 1, SHAPE, CURSOR };

static int next_row(lua_State *L)
{
    Cursor *cursor = lua_touserdata(L, lua_upvalueindex(CURSOR));
    if (cursor->ended)
        return 0;
    if (!cursor->reader->object)
        return roux_lua_fail(L, "Run the query again.", "these rows are no longer open");
    if (!cursor->batch || cursor->row == cursor->batch->n_rows) {
        RouxRead read = roux_reader_next(cursor->reader->object, &cursor->batch, roux_lua_error(L));
        cursor->row = 0;
        cursor->ended = read == ROUX_READ_END;
        if (read != ROUX_READ_BATCH) {
            roux_box_empty(cursor->reader);
            return cursor->ended ? 0 : roux_lua_raise(L);
        }
    }
    roux_lua_push_row(L, lua_upvalueindex(SHAPE), cursor->batch, cursor->row++);
    return 1;
}

int roux_lua_iterate_rows(lua_State *L)
{
    int box = lua_gettop(L);
    RouxBox *reader = lua_touserdata(L, box);
    lua_pushvalue(L, box);
    roux_lua_push_shape(L, ((RouxReader *)reader->object)->schema);
    Cursor *cursor = lua_newuserdatauv(L, sizeof *cursor, 0);
    *cursor = (Cursor){.reader = reader};
    lua_pushcclosure(L, next_row, CURSOR);
    lua_pushnil(L);
    lua_pushnil(L);
    lua_pushvalue(L, box);
    return 4;
}
