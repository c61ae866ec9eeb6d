#include "recipes/lua/recipe.h"

#include "recipes/lua/api.h"
#include "script/frame.h"
#include "script/modules.h"
#include "script/value.h"

static int read_variable(lua_State *L)
{
    const char *name = roux_lua_check_text(L, 2);
    const json_t *value = roux_run_variable(roux_lua_data(L), name, roux_lua_error(L));
    if (!value)
        return roux_lua_raise(L);
    roux_lua_push_json(L, value);
    return 1;
}

static int refuse_assignment(lua_State *L)
{
    return roux_lua_fail(L, "Set it in flow.lua, or with --var.", "roux.vars is read-only");
}

static int iterate_variables(lua_State *L)
{
    lua_getglobal(L, "pairs");
    roux_lua_push_json(L, roux_run_variables(roux_lua_data(L)));
    lua_call(L, 1, 3);
    return 3;
}

/* Every read goes to the run, which records it. */
static void push_variables(lua_State *L)
{
    static const luaL_Reg metamethods[] = {{"__index", read_variable},
                                           {"__newindex", refuse_assignment},
                                           {"__pairs", iterate_variables},
                                           {NULL, NULL}};
    lua_newuserdatauv(L, 0, 0);
    roux_lua_set_type(L, "roux.vars", metamethods);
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
        {"today", today},
        {"now", now},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    roux_lua_guard_module(L);
    push_variables(L);
    lua_setfield(L, -2, "vars");
    roux_lua_push_null(L);
    lua_setfield(L, -2, "null");
    roux_lua_push_json_module(L);
    lua_setfield(L, -2, "json");
    roux_lua_push_date_module(L);
    lua_setfield(L, -2, "date");
    return 1;
}

static int set_up(lua_State *L)
{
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
