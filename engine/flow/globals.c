/* The globals of flow.lua. They only record what is declared; link.c checks it. */
#include "flow/globals.h"

#include <string.h>

#include "base/duration.h"
#include "base/options.h"
#include "base/suggest.h"
#include "flow/call.h"
#include "flow/udf_function.h"
#include "flow/unquoted.h"
#include "script/modules.h"

static const RouxSourceFile *remember_file(RouxFlow *flow, RouxSource source)
{
    RouxSourceFile *file = source.file ? g_hash_table_lookup(flow->files, source.file) : NULL;
    if (!file && source.file && source.text) {
        file = roux_source_file_new(source.file, source.text);
        g_hash_table_insert(flow->files, file->path, file);
    }
    return file;
}

/* JSON has no table such as { "a", b = { "x" } }, so that becomes { "a", { b = { "x" } } }. */
static void push_as_list(lua_State *L, int table)
{
    roux_lua_push_keys(L, table);
    for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(L, -1); i++) {
        bool is_named = lua_rawgeti(L, -1, i) == LUA_TSTRING;
        lua_newtable(L);
        lua_pushvalue(L, -2);
        lua_pushvalue(L, -1);
        lua_rawget(L, table);
        if (is_named)
            lua_rawset(L, -3);
        lua_rawseti(L, is_named ? -3 : -5, i);
        lua_pop(L, is_named ? 1 : 3);
    }
}

/* Replaces a role's options, the only argument, by a copy whose `read` is a list. */
static void respell_read(lua_State *L)
{
    lua_settop(L, 1);
    lua_newtable(L);
    for (lua_pushnil(L); lua_next(L, 1); lua_settop(L, 3)) {
        lua_pushvalue(L, 3);
        if (lua_istable(L, 4) && lua_type(L, 3) == LUA_TSTRING &&
            g_str_equal(lua_tostring(L, 3), "read"))
            push_as_list(L, 4);
        else
            lua_pushvalue(L, 4);
        lua_rawset(L, 2);
    }
    lua_replace(L, 1);
}

/* The second call of `dataset "name" { … }`. */
static int take_options(lua_State *L)
{
    RouxEvaluation *evaluation = roux_lua_data(L);
    RouxDeclaration *declaration = lua_touserdata(L, lua_upvalueindex(1));
    if (!lua_istable(L, 1) || declaration->options)
        return luaL_error(L, "%s \"%s\" takes one table of options, in braces", declaration->kind,
                          declaration->name);
    if (g_str_equal(declaration->kind, "role"))
        respell_read(L);
    if (g_str_equal(declaration->kind, "udf"))
        roux_udf_take_function(L, declaration);
    RouxError **err = roux_lua_error(L);
    declaration->options = roux_lua_to_json(L, 1, err);
    if (!declaration->options) {
        roux_error_wrap(err, "%s \"%s\"", declaration->kind, declaration->name);
        return roux_lua_raise(L);
    }
    roux_calls_adopt(declaration, evaluation->with_functions);
    declaration->variables = evaluation->variables_read;
    evaluation->variables_read = json_object();
    return 0;
}

/* Its upvalues are the kind of declaration and, for a recipe, the type. */
static int take_name(lua_State *L)
{
    RouxFlow *flow = ((RouxEvaluation *)roux_lua_data(L))->flow;
    const char *kind = lua_touserdata(L, lua_upvalueindex(1));
    if (lua_type(L, 1) != LUA_TSTRING)
        return luaL_error(L, "a %s needs a name, in quotes, before its options", kind);
    RouxSource caller = roux_lua_caller(L);
    size_t n_before = flow->declarations->len;
    RouxDeclaration *declaration = roux_flow_declare(flow, kind, lua_tostring(L, 1));
    declaration->type = lua_touserdata(L, lua_upvalueindex(2));
    declaration->file = remember_file(flow, caller);
    declaration->line = caller.line;
    RouxDeclaration *previous = n_before ? flow->declarations->pdata[n_before - 1] : NULL;
    if (previous && previous->file == declaration->file)
        previous->next_line = declaration->line;

    lua_settop(L, 2);
    lua_pushlightuserdata(L, declaration);
    lua_pushcclosure(L, take_options, 1);
    if (lua_isnil(L, 2))
        return 1;
    lua_pushvalue(L, 2);
    lua_call(L, 1, 0);
    return 0;
}

static void push_declarer(lua_State *L, const char *kind, const RouxRecipeType *type)
{
    lua_pushlightuserdata(L, (char *)kind);
    lua_pushlightuserdata(L, (RouxRecipeType *)type);
    lua_pushcclosure(L, take_name, 2);
}

static const RouxRecipeType *find_recipe_type(const RouxRegistry *registry, const char *name,
                                              RouxError **err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const RouxRecipeType *const *type = registry->recipe_types; *type; type++) {
        if (g_str_equal((*type)->name, name))
            return *type;
        g_ptr_array_add(names, (char *)(*type)->name);
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no recipe type \"%s\"", name);
    roux_error_suggest(err, name, (const char *const *)names->pdata, names->len);
    return NULL;
}

static int index_recipe(lua_State *L)
{
    const RouxEvaluation *evaluation = roux_lua_data(L);
    const char *name = luaL_checkstring(L, 2);
    const RouxRecipeType *type =
        find_recipe_type(evaluation->flow->registry, name, roux_lua_error(L));
    if (!type)
        return roux_lua_raise(L);
    push_declarer(L, "recipe", type);
    return 1;
}

/* The last override of that name wins. */
static const char *find_override(char *const *overrides, const char *name)
{
    const char *text = NULL;
    for (size_t length = strlen(name); overrides && *overrides; overrides++)
        if (strncmp(*overrides, name, length) == 0 && (*overrides)[length] == '=')
            text = *overrides + length + 1;
    return text;
}

static bool add_variables_take(RouxEvaluation *evaluation, json_t *given, RouxError **err)
{
    g_autoptr(json_t) table = given;
    json_t *variables = evaluation->flow->variables;
    if (!table)
        return false;
    if (json_array_size(table))
        return roux_error_set(err, ROUX_ERROR_USAGE, "each variable needs a name and a value");
    for (void *at = json_object_iter(table); at; at = json_object_iter_next(table, at)) {
        const char *name = json_object_iter_key(at);
        if (json_object_get(variables, name))
            return roux_error_set(err, ROUX_ERROR_USAGE, "variable \"%s\" is declared twice", name);
        const char *override = find_override(evaluation->flow->overrides, name);
        json_t *value = json_object_iter_value(at);
        value = override ? roux_argument_like(value, override, err) : json_incref(value);
        if (!value) {
            roux_error_hint(err, "A variable keeps the type of its value in flow.lua.");
            return roux_error_wrap(err, "--var %s", name);
        }
        json_object_set_new(variables, name, value);
    }
    return true;
}

static int declare_variables(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    RouxError **err = roux_lua_error(L);
    if (!add_variables_take(roux_lua_data(L), roux_lua_to_json(L, 1, err), err))
        return roux_lua_raise(L);
    return 0;
}

static bool set_history_take(RouxFlow *flow, json_t *given, RouxError **err)
{
    static const RouxOptionSpec specs[] = {{"keep", ROUX_OPTION_SCALAR, true}, {0}};
    g_autoptr(json_t) options = given;
    const char *culprit;
    if (options && roux_options_check(options, specs, NULL, &culprit, err) &&
        roux_duration_from_json(json_object_get(options, "keep"), &flow->history_seconds, err))
        return true;
    return roux_error_wrap(err, "history");
}

static int declare_history(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    RouxError **err = roux_lua_error(L);
    if (!set_history_take(((RouxEvaluation *)roux_lua_data(L))->flow, roux_lua_to_json(L, 1, err),
                          err))
        return roux_lua_raise(L);
    return 0;
}

static int index_vars(lua_State *L)
{
    RouxEvaluation *evaluation = roux_lua_data(L);
    const char *name = luaL_checkstring(L, 2);
    const json_t *value = roux_flow_variable(evaluation->flow, name, roux_lua_error(L));
    if (!value)
        return roux_lua_raise(L);
    if (evaluation->in_use && evaluation->user)
        evaluation->user->on_variable(evaluation->user->data, name);
    json_object_set(evaluation->variables_read, name, (json_t *)value);
    roux_lua_push_json(L, value);
    return 1;
}

static int refuse_assignment(lua_State *L)
{
    return luaL_error(L, "this table is read-only; declare variables with variables { ... }");
}

static int read_env(lua_State *L)
{
    const char *name = luaL_checkstring(L, 1), *value = g_getenv(name);
    const RouxEvaluation *evaluation = roux_lua_data(L);
    if (evaluation->in_use)
        return roux_lua_fail(L, "Read it into a local variable, above the function.",
                             "env() works only while flow.lua is being read");
    if (value) {
        json_object_set_new(evaluation->flow->environment, name, json_string_nocheck(value));
        lua_pushstring(L, value);
    } else if (lua_isnoneornil(L, 2)) {
        lua_pushfstring(L, ROUX_UNSET_FORMAT, name);
    } else {
        lua_settop(L, 2);
    }
    return 1;
}

/* `index` gets the name as its upvalue. */
static void set_proxy(lua_State *L, const char *name, lua_CFunction index)
{
    const luaL_Reg methods[] = {{"__index", index}, {"__newindex", refuse_assignment}, {0}};
    lua_newtable(L);
    lua_newtable(L);
    lua_pushstring(L, name);
    luaL_setfuncs(L, methods, 1);
    lua_setmetatable(L, -2);
    lua_setglobal(L, name);
}

/* The part of the recipes' module that needs no run. */
static int open_roux(lua_State *L)
{
    lua_newtable(L);
    roux_lua_add_helpers(L);
    return 1;
}

/* What flow.lua prints is shown once, however often it is run. Its upvalue is the real one. */
static int print_once(lua_State *L)
{
    const RouxEvaluation *evaluation = roux_lua_data(L);
    if ((evaluation->user || evaluation->udf) && !evaluation->in_use)
        return 0;
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, 0);
    return 0;
}

/* Each thread has its own state, so all would draw the same numbers. Its upvalue is the real one.
 */
static int random_outside_udf(lua_State *L)
{
    if (((const RouxEvaluation *)roux_lua_data(L))->in_use)
        return roux_lua_fail(L,
                             "Its result must depend only on its arguments. Pass it a random "
                             "number, such as SQL's random().",
                             "a udf cannot call math.random");
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, 1);
    return 1;
}

static void guard_random(lua_State *L)
{
    lua_getglobal(L, "math");
    lua_getfield(L, -1, "random");
    lua_pushcclosure(L, random_outside_udf, 1);
    lua_setfield(L, -2, "random");
    lua_pop(L, 1);
}

int roux_flow_set_globals(lua_State *L)
{
    static const char *const kinds[] = {"connection", "dataset", "schedule",
                                        "alert",      "role",    "udf"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        push_declarer(L, kinds[i], NULL);
        lua_setglobal(L, kinds[i]);
    }
    set_proxy(L, "recipe", index_recipe);
    set_proxy(L, "vars", index_vars);
    set_proxy(L, "step", roux_call_index);
    set_proxy(L, "check", roux_call_index);
    lua_getglobal(L, "print");
    lua_pushcclosure(L, print_once, 1);
    lua_setglobal(L, "print");
    const RouxEvaluation *evaluation = roux_lua_data(L);
    if (evaluation->udf)
        guard_random(L);
    lua_register(L, "variables", declare_variables);
    lua_register(L, "history", declare_history);
    lua_register(L, "env", read_env);
    luaL_requiref(L, "roux", open_roux, false);
    roux_udfs_note_globals(L);
    if (!evaluation->user && !evaluation->udf)
        roux_unquoted_watch(L, evaluation->monitor);
    return 0;
}
