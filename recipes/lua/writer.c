/* dataset:writer. Rows go to a spool, and reach the output's stage when the writer is closed, so
 * the script is free to use the connection meanwhile. */
#include "recipes/lua/api.h"

#include "base/spool.h"
#include "base/type.h"
#include "script/frame.h"
#include "script/row.h"
#include "script/value.h"

typedef struct {
    const char *output;
    RouxBuilder *pending;
    RouxSpool *spool; /* NULL once it is closed */
} Writer;

static const char writer_type[] = "roux.writer";

/* Pushes the table of open writers, by output. It also keeps them from being collected. */
static void push_open_writers(lua_State *L)
{
    luaL_getsubtable(L, LUA_REGISTRYINDEX, "roux.open_writers");
}

bool roux_lua_has_open_writer(lua_State *L, const char *output)
{
    push_open_writers(L);
    bool is_open = lua_getfield(L, -1, output) != LUA_TNIL;
    lua_pop(L, 2);
    return is_open;
}

static int writer_release(lua_State *L)
{
    Writer *writer = lua_touserdata(L, 1);
    g_clear_pointer(&writer->pending, roux_builder_free);
    g_clear_pointer(&writer->spool, roux_spool_free);
    return 0;
}

/* Ends the writer at 1, and drops the rows that it still has. */
static void discard(lua_State *L, const Writer *writer)
{
    writer_release(L);
    push_open_writers(L);
    lua_pushnil(L);
    lua_setfield(L, -2, writer->output);
}

static void write_row(lua_State *L, Writer *writer, int shape, int row)
{
    roux_lua_append_row(L, shape, row, writer->pending);
    if (roux_builder_is_full(writer->pending) &&
        !roux_spool_add_built(writer->spool, writer->pending, roux_lua_error(L))) {
        discard(L, writer); /* rows are lost, so even a script that goes on must not publish */
        roux_lua_raise(L);
    }
}

static int writer_write(lua_State *L)
{
    enum { WRITER = 1, ROWS, SHAPE };
    Writer *writer = roux_lua_check_object(L, WRITER, writer_type);
    if (!writer->spool)
        return roux_lua_fail(L, NULL, "the writer of \"%s\" is closed", writer->output);
    luaL_argcheck(L, lua_gettop(L) <= ROWS, ROWS + 1, "put a row's values in one table");
    lua_settop(L, ROWS);
    lua_getiuservalue(L, WRITER, 1);

    const RouxBatch *frame = roux_frame_test(L, ROWS);
    if (!frame)
        write_row(L, writer, SHAPE, ROWS);
    for (size_t row = 1; frame && row <= frame->n_rows; row++) {
        roux_lua_check_monitor(L);
        lua_geti(L, ROWS, (lua_Integer)row);
        write_row(L, writer, SHAPE, -1);
        lua_pop(L, 1);
    }
    return 0;
}

static int writer_close(lua_State *L)
{
    Writer *writer = roux_lua_check_object(L, 1, writer_type);
    if (!writer->spool)
        return 0;
    RouxError **err = roux_lua_error(L);
    bool ok = roux_spool_add_built(writer->spool, writer->pending, err) &&
              roux_run_write_rows_take(roux_lua_data(L), writer->output,
                                       roux_spool_read_take(g_steal_pointer(&writer->spool)), err);
    discard(L, writer);
    return ok ? 0 : roux_lua_raise(L);
}

/* A <close> variable that an error unwinds holds only some of its rows. */
static int writer_leave_scope(lua_State *L)
{
    const Writer *writer = lua_touserdata(L, 1);
    if (writer->spool && !lua_isnil(L, 2))
        discard(L, writer);
    return writer_close(L);
}

static int writer_index(lua_State *L)
{
    static const luaL_Reg methods[] = {{"write", writer_write},
                                       {"write_row", writer_write},
                                       {"close", writer_close},
                                       {NULL, NULL}};
    return roux_lua_push_method(L, methods, NULL);
}

static const RouxSchema *push_declared_schema(lua_State *L, int index)
{
    const RouxSchema *schema = roux_lua_push_checked_schema(L, index);
    luaL_argcheck(L, schema->n_fields > 0, index, "name at least one column");
    for (size_t i = 0; i < schema->n_fields; i++) {
        if (schema->fields[i].inferred)
            roux_lua_fail(L, "Write { { name = \"id\", type = \"integer\" }, … }.",
                          "column \"%s\" has no type", schema->fields[i].name);
    }
    if (!roux_schema_check_distinct(schema, roux_lua_error(L)))
        roux_lua_raise(L);
    return schema;
}

int roux_lua_writer(lua_State *L)
{
    static const luaL_Reg metamethods[] = {{"__index", writer_index},
                                           {"__close", writer_leave_scope},
                                           {"__gc", writer_release},
                                           {NULL, NULL}};
    const char *output = roux_lua_check_output(L, 1);
    lua_settop(L, 2);
    const RouxSchema *schema = push_declared_schema(L, 2);

    push_open_writers(L);
    Writer *writer = lua_newuserdatauv(L, sizeof *writer, 1);
    *writer = (Writer){.output = output};
    roux_lua_set_type(L, writer_type, metamethods);
    roux_lua_push_shape(L, schema);
    lua_setiuservalue(L, -2, 1);
    writer->pending = roux_builder_new(schema);
    writer->spool = roux_spool_new(schema);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, output);
    return 1;
}

int roux_lua_close_writers(lua_State *L)
{
    const RouxRecipe *recipe = roux_run_recipe(roux_lua_data(L));
    push_open_writers(L);
    for (size_t i = 0; roux_recipe_output(recipe, i); i++) {
        lua_pushcfunction(L, writer_close);
        if (lua_getfield(L, -2, roux_recipe_output(recipe, i)) == LUA_TNIL)
            lua_pop(L, 2);
        else
            lua_call(L, 1, 0);
    }
    return 0;
}
