/* Columns named in the arguments of a frame's methods. */
#include "script/frame_ops.h"

size_t roux_frame_find(lua_State *L, const RouxBatch *batch, const char *name)
{
    long column = roux_schema_require(batch->schema, name, roux_lua_error(L));
    if (column < 0)
        roux_lua_raise(L);
    return (size_t)column;
}

size_t roux_frame_check_column(lua_State *L, const RouxBatch *batch, int index)
{
    if (lua_type(L, index) != LUA_TSTRING)
        roux_lua_fail(L, NULL, "expected the name of a column, not %s", luaL_typename(L, index));
    return roux_frame_find(L, batch, lua_tostring(L, index));
}

RouxPick *roux_pick_push(lua_State *L, const RouxBatch *batch)
{
    RouxPick *pick =
        lua_newuserdatauv(L, sizeof *pick + batch->schema->n_fields * sizeof *pick->columns, 0);
    pick->batch = batch;
    pick->n = 0;
    return pick;
}

bool roux_pick_has(const RouxPick *pick, size_t column)
{
    for (size_t i = 0; i < pick->n; i++) {
        if (pick->columns[i] == column)
            return true;
    }
    return false;
}

void roux_pick_add(lua_State *L, RouxPick *pick, size_t column)
{
    if (roux_pick_has(pick, column))
        roux_lua_fail(L, NULL, "column \"%s\" is named twice",
                      pick->batch->schema->fields[column].name);
    pick->columns[pick->n++] = column;
}

void roux_pick_add_names(lua_State *L, RouxPick *pick, int index)
{
    if (!lua_istable(L, index)) {
        roux_pick_add(L, pick, roux_frame_check_column(L, pick->batch, index));
        return;
    }
    for (size_t i = 1; i <= lua_rawlen(L, index); i++) {
        lua_rawgeti(L, index, (lua_Integer)i);
        roux_pick_add(L, pick, roux_frame_check_column(L, pick->batch, -1));
        lua_pop(L, 1);
    }
}
