/* The methods that keep, drop or add rows and columns without comparing them. */
#include "script/frame_ops.h"

#include "script/binding.h"
#include "script/value.h"

enum { FRAME = 1, DEFAULT_HEAD_ROWS = 10 };

int roux_frame_select(lua_State *L)
{
    const RouxBatch *batch = roux_frame_check(L, FRAME);
    int n_arguments = lua_gettop(L);
    RouxPick *pick = roux_pick_push(L, batch);
    for (int i = FRAME + 1; i <= n_arguments; i++) {
        if (roux_lua_has_names(L, i))
            return roux_lua_fail(L, "Write select(\"a\", \"b\").",
                                 "select takes only a list of names");
        roux_pick_add_names(L, pick, i);
    }
    luaL_argcheck(L, pick->n > 0, FRAME + 1, "name at least one column");

    RouxFrameDraft draft = roux_frame_draft_push(L);
    for (size_t i = 0; i < pick->n; i++) {
        roux_frame_push_column(L, FRAME, pick->columns[i]);
        roux_frame_draft_add(L, draft, &batch->schema->fields[pick->columns[i]]);
    }
    roux_frame_draft_finish(L, draft, batch->n_rows);
    return 1;
}

int roux_frame_head(lua_State *L)
{
    const RouxBatch *batch = roux_frame_check(L, FRAME);
    lua_Integer n = luaL_optinteger(L, 2, DEFAULT_HEAD_ROWS);
    luaL_argcheck(L, n >= 0, 2, "a count of rows cannot be negative");
    roux_frame_push_rows(L, FRAME, NULL, MIN((size_t)n, batch->n_rows));
    return 1;
}

/* Pushes what the function at `function` makes of a row and its number. */
static void call_on_row(lua_State *L, int function, size_t row)
{
    lua_pushvalue(L, function);
    roux_frame_push_row(L, FRAME, row);
    lua_pushinteger(L, (lua_Integer)row + 1);
    lua_call(L, 2, 1);
}

int roux_frame_filter(lua_State *L)
{
    const RouxBatch *batch = roux_frame_check(L, FRAME);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    RouxRowId *kept = roux_lua_push_row_ids(L, batch->n_rows);
    size_t n_kept = 0;
    for (size_t row = 0; row < batch->n_rows; row++) {
        call_on_row(L, 2, row);
        if (lua_toboolean(L, -1) && !roux_lua_is_null(L, -1))
            kept[n_kept++] = (RouxRowId)row;
        lua_pop(L, 1);
    }
    roux_frame_push_rows(L, FRAME, kept, n_kept);
    return 1;
}

/* Pushes a list with a value for each row, from a list, a function or a constant. */
static void push_values(lua_State *L, int source, size_t n_rows)
{
    if (lua_istable(L, source)) {
        if (roux_lua_has_names(L, source) || lua_rawlen(L, source) != n_rows)
            roux_lua_fail(L, "In a list, write roux.null for NULL.",
                          "the frame has %zu rows, but the list has %llu values", n_rows,
                          lua_rawlen(L, source));
        lua_pushvalue(L, source);
        return;
    }
    lua_createtable(L, (int)n_rows, 0);
    for (size_t row = 0; row < n_rows; row++) {
        if (lua_isfunction(L, source))
            call_on_row(L, source, row);
        else
            lua_pushvalue(L, source);
        lua_rawseti(L, -2, (lua_Integer)row + 1);
    }
}

void roux_frame_push_with(lua_State *L, int frame, const RouxField *field)
{
    int column = lua_gettop(L);
    const RouxBatch *batch = lua_touserdata(L, frame);
    const RouxSchema *schema = batch->schema;
    long replaced = roux_schema_find(schema, field->name);
    size_t position = replaced < 0 ? schema->n_fields : (size_t)replaced;
    RouxFrameDraft draft = roux_frame_draft_push(L);
    for (size_t i = 0; i < MAX(schema->n_fields, position + 1); i++) {
        if (i == position)
            lua_pushvalue(L, column);
        else
            roux_frame_push_column(L, frame, i);
        roux_frame_draft_add(L, draft, i == position ? field : &schema->fields[i]);
    }
    roux_frame_draft_finish(L, draft, batch->n_rows);
}

int roux_frame_with_column(lua_State *L)
{
    enum { NAME = FRAME + 1, SOURCE, TYPE, VALUES };
    const RouxBatch *batch = roux_frame_check(L, FRAME);
    const RouxSchema *schema = batch->schema;
    luaL_checktype(L, NAME, LUA_TSTRING);
    RouxField field = {.name = (char *)roux_lua_check_column_name(L, NAME)};
    luaL_checkany(L, SOURCE);
    lua_settop(L, TYPE);
    if (!lua_isnil(L, TYPE))
        field.type = roux_lua_check_type(L, TYPE);

    push_values(L, SOURCE, batch->n_rows);
    long replaced = roux_schema_find(schema, field.name);
    if (lua_isnil(L, TYPE))
        field = roux_column_infer(L, VALUES, batch->n_rows, field.name,
                                  replaced < 0 ? NULL : &schema->fields[replaced]);
    roux_column_push_list(L, VALUES, batch->n_rows, &field);
    roux_frame_push_with(L, FRAME, &field);
    return 1;
}
