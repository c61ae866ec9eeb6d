/* roux.frame: a frame from Lua tables. */
#include "script/frame_ops.h"

#include "script/binding.h"
#include "script/row.h"
#include "script/value.h"

enum { SPEC = 1, ROWS, COLUMNS, TYPES };

static const char usage[] =
    "Write roux.frame { columns = { \"a\", \"b\" }, rows = { { 1, \"x\" } } }.";

/* Leaves the parts of the argument at ROWS, COLUMNS and TYPES. A bare list stands for the rows. */
static void spread_argument(lua_State *L)
{
    if (!lua_istable(L, SPEC))
        roux_lua_fail(L, usage, "roux.frame takes a table, not %s", luaL_typename(L, SPEC));
    lua_settop(L, SPEC);
    if (!roux_lua_has_names(L, SPEC)) {
        lua_pushvalue(L, SPEC);
        lua_settop(L, TYPES);
        return;
    }
    roux_lua_check_options(L, SPEC, (const char *const[]){"columns", "rows", "types", NULL});
    if (lua_getfield(L, SPEC, "rows") == LUA_TNIL) {
        lua_newtable(L);
        lua_replace(L, ROWS);
    }
    if (!lua_istable(L, ROWS) || roux_lua_has_names(L, ROWS))
        roux_lua_fail(L, usage, "rows must be a list of rows");
    lua_getfield(L, SPEC, "columns");
    lua_getfield(L, SPEC, "types");
}

/* Pushes the list of the names in the rows: those of `origin` in order, then any other by name. */
static void push_names_in_rows(lua_State *L, const RouxSchema *origin)
{
    lua_newtable(L);
    int names = lua_gettop(L);
    lua_newtable(L);
    int others = names + 1;
    for (size_t row = 1; row <= lua_rawlen(L, ROWS); row++, lua_pop(L, 1)) {
        if (lua_rawgeti(L, ROWS, (lua_Integer)row) != LUA_TTABLE || lua_rawlen(L, -1) > 0)
            roux_lua_fail(L, usage, "row %zu does not name its columns", row);
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
            lua_pushvalue(L, -2);
            lua_pushboolean(L, true);
            lua_rawset(L, others);
        }
    }
    lua_Integer n = 0;
    for (size_t i = 0; origin && i < origin->n_fields; i++) {
        lua_pushstring(L, origin->fields[i].name);
        lua_rawseti(L, names, ++n);
        lua_pushnil(L);
        lua_setfield(L, others, origin->fields[i].name);
    }
    roux_lua_push_keys(L, others);
    for (lua_Integer i = 1; lua_rawgeti(L, -1, i) != LUA_TNIL; i++)
        lua_rawseti(L, names, ++n);
    lua_settop(L, names);
}

static void declare_types(lua_State *L, RouxSchema *schema)
{
    const RouxSchema *types = roux_lua_push_checked_schema(L, TYPES);
    for (size_t i = 0; i < types->n_fields; i++) {
        const RouxField *declared = &types->fields[i];
        if (declared->inferred)
            roux_lua_fail(L, NULL, "write types as { day = \"date\" }");
        size_t column = roux_frame_find(L, &(RouxBatch){.schema = schema}, declared->name);
        schema->fields[column].type = declared->type;
        schema->fields[column].inferred = false;
    }
}

/* Pushes a list of values for each column. */
static void push_transposed(lua_State *L, const RouxSchema *schema, size_t n_rows)
{
    roux_lua_push_shape(L, schema);
    int shape = lua_gettop(L);
    int n_columns = (int)schema->n_fields;
    luaL_checkstack(L, n_columns + LUA_MINSTACK, "too many columns");
    for (int column = 0; column < n_columns; column++)
        lua_createtable(L, (int)n_rows, 0);
    for (size_t row = 1; row <= n_rows; row++) {
        roux_lua_check_row(L, row);
        lua_rawgeti(L, ROWS, (lua_Integer)row);
        roux_lua_unpack_row(L, shape, -1);
        for (int column = n_columns; column > 0; column--)
            lua_rawseti(L, shape + column, (lua_Integer)row);
        lua_pop(L, 1);
    }
}

int roux_frame_construct(lua_State *L)
{
    spread_argument(L);
    size_t n_rows = lua_rawlen(L, ROWS);
    /* Rows that came from a frame or a query bring their columns' order and types. */
    lua_rawgeti(L, ROWS, 1);
    const RouxSchema *origin = roux_lua_push_shape_of(L, -1);
    if (lua_isnil(L, COLUMNS)) {
        push_names_in_rows(L, origin);
        lua_replace(L, COLUMNS);
    }
    RouxSchema *schema = roux_lua_push_checked_schema(L, COLUMNS);
    if (schema->n_fields == 0)
        return roux_lua_fail(L, usage, "a frame needs at least one column");
    if (!lua_isnil(L, TYPES))
        declare_types(L, schema);

    push_transposed(L, schema, n_rows);
    int list = lua_gettop(L) - (int)schema->n_fields + 1;
    RouxFrameDraft draft = roux_frame_draft_push(L);
    for (size_t i = 0; i < schema->n_fields; i++, list++) {
        RouxField field = schema->fields[i];
        long former = origin ? roux_schema_find(origin, field.name) : -1;
        if (field.inferred)
            field = roux_column_infer(L, list, n_rows, field.name,
                                      former < 0 ? NULL : &origin->fields[former]);
        roux_column_push_list(L, list, n_rows, &field);
        roux_frame_draft_add(L, draft, &field);
    }
    roux_frame_draft_finish(L, draft, n_rows);
    return 1;
}
