/* roux.dataset: a script's handle on one of its inputs or outputs. */
#include "recipes/lua/api.h"

#include <string.h>

#include "base/reader.h"
#include "script/frame.h"
#include "script/row.h"
#include "script/value.h"

/* The userdata is the dataset's name. */
static const char dataset_type[] = "roux.dataset";

const char *roux_lua_test_dataset(lua_State *L, int index)
{
    return luaL_testudata(L, index, dataset_type);
}

const char *roux_lua_check_output(lua_State *L, int index)
{
    const char *name = lua_type(L, index) == LUA_TSTRING
                           ? roux_lua_check_text(L, index)
                           : roux_lua_check_object(L, index, dataset_type);
    const RouxRecipe *recipe = roux_run_recipe(roux_lua_data(L));
    size_t i = 0;
    while (roux_recipe_output(recipe, i) && !g_str_equal(roux_recipe_output(recipe, i), name))
        i++;
    if (!roux_recipe_output(recipe, i))
        roux_lua_fail(L, "A script writes the dataset named after its recipe, or those in outputs.",
                      "\"%s\" is not an output of recipe \"%s\"", name, roux_recipe_name(recipe));
    if (roux_lua_has_open_writer(L, name))
        roux_lua_fail(L, "Write through that writer, or close it first.",
                      "\"%s\" has a writer that is still open", name);
    return roux_recipe_output(recipe, i);
}

static int dataset_schema(lua_State *L)
{
    const char *name = roux_lua_check_object(L, 1, dataset_type);
    RouxBox *schema = roux_lua_push_box(L, (GDestroyNotify)roux_schema_free);
    schema->object = roux_run_schema(roux_lua_data(L), name, roux_lua_error(L));
    if (!schema->object)
        return roux_lua_raise(L);
    roux_lua_push_schema(L, schema->object);
    return 1;
}

static void push_reader(lua_State *L)
{
    const char *name = roux_lua_check_object(L, 1, dataset_type);
    luaL_argcheck(L, lua_isnone(L, 2), 2, "this reads the whole dataset; for a part, use a query");
    RouxBox *reader = roux_lua_push_reader_box(L);
    reader->object = roux_run_read(roux_lua_data(L), name, roux_lua_error(L));
    if (!reader->object)
        roux_lua_raise(L);
}

static int dataset_get_dataframe(lua_State *L)
{
    push_reader(L);
    roux_frame_load(L);
    return 1;
}

static int dataset_iter_rows(lua_State *L)
{
    push_reader(L);
    return roux_lua_iterate_rows(L);
}

static int dataset_write_with_schema(lua_State *L)
{
    roux_lua_check_object(L, 1, dataset_type);
    const char *output = roux_lua_check_output(L, 1);
    const RouxBatch *rows = roux_frame_test(L, 2);
    if (!rows)
        return roux_lua_fail(L, "Make one with query_to_df or roux.frame.",
                             "write_with_schema takes a frame, not %s", luaL_typename(L, 2));
    if (!roux_run_write_rows_take(roux_lua_data(L), output, roux_reader_of_batch(rows),
                                  roux_lua_error(L)))
        return roux_lua_raise(L);
    return 0;
}

static int dataset_writer(lua_State *L)
{
    roux_lua_check_object(L, 1, dataset_type);
    return roux_lua_writer(L);
}

static int dataset_name(lua_State *L)
{
    lua_pushstring(L, lua_touserdata(L, 1));
    return 1;
}

static int dataset_index(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"schema", dataset_schema},       {"get_dataframe", dataset_get_dataframe},
        {"iter_rows", dataset_iter_rows}, {"write_with_schema", dataset_write_with_schema},
        {"writer", dataset_writer},       {NULL, NULL},
    };
    if (g_str_equal(luaL_checkstring(L, 2), "name"))
        return dataset_name(L);
    return roux_lua_push_method(L, methods, "name");
}

int roux_lua_dataset(lua_State *L)
{
    static const luaL_Reg metamethods[] = {
        {"__index", dataset_index}, {"__tostring", dataset_name}, {NULL, NULL}};
    const char *name = roux_lua_check_text(L, 1);
    if (!roux_run_check_dataset(roux_lua_data(L), name, roux_lua_error(L)))
        return roux_lua_raise(L);
    size_t size = strlen(name) + 1;
    memcpy(lua_newuserdatauv(L, size, 0), name, size);
    roux_lua_set_type(L, dataset_type, metamethods);
    return 1;
}
