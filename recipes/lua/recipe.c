#include "recipes/lua/recipe.h"

#include "recipes/lua/api.h"
#include "script/frame.h"
#include "script/modules.h"
#include "script/value.h"

static const json_t *read_variable(void *run, const char *name, RouxError **err)
{
    return name ? roux_run_variable(run, name, err) : roux_run_variables(run);
}

static int today(lua_State *L)
{
    RouxValue date = roux_run_today(roux_lua_data(L));
    roux_lua_push_value(L, &date, false);
    return 1;
}

static int now(lua_State *L)
{
    RouxValue instant = roux_run_now(roux_lua_data(L));
    roux_lua_push_value(L, &instant, false);
    return 1;
}

static int open_module(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"dataset", roux_lua_dataset},
        {"executor", roux_lua_executor},
        {"frame", roux_frame_construct},
        {"udf", roux_lua_udf},
        {"today", today},
        {"now", now},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    roux_lua_guard_module(L);
    roux_lua_push_variables(L, read_variable);
    lua_setfield(L, -2, "vars");
    roux_lua_add_helpers(L);
    return 1;
}

static int set_up(lua_State *L)
{
    roux_frame_set_applier(L, roux_lua_apply_udf);
    luaL_requiref(L, "roux", open_module, false);
    return 0;
}

static void note_module(void *run, const char *path, const char *text)
{
    roux_run_note_module(run, path, text);
}

static bool run_script(RouxRun *run, RouxError **err)
{
    RouxSandboxSettings settings = {
        .monitor = roux_run_monitor(run),
        .module_dir = roux_run_flow_dir(run),
        .set_up = set_up,
        .finish = roux_lua_close_writers,
        .on_module = note_module,
        .data = run,
    };
    return roux_sandbox_run(&settings, roux_recipe_script(roux_run_recipe(run)), err);
}

static bool declare(RouxRecipe *recipe, RouxError **err)
{
    return roux_recipe_add_inputs(recipe, "inputs", err) &&
           roux_recipe_load_script(recipe, "script", err);
}

static const RouxOptionSpec options[] = {
    {"inputs", ROUX_OPTION_TEXTS, false},
    {"script", ROUX_OPTION_TEXT, true},
    {0},
};

const RouxRecipeType roux_lua_recipe = {
    .struct_size = sizeof(RouxRecipeType),
    .name = "lua",
    .options = options,
    .many_outputs = true,
    .declare = declare,
    .run = run_script,
};
