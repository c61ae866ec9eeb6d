/* What a Lua cell sees beyond the sandbox's libraries: its inputs, and `roux`. */
#include "notebook/lua_child.h"

#include <string.h>
#include <unistd.h>

#include "base/suggest.h"
#include "flow/declaration.h"
#include "flow/flow.h"
#include "script/binding.h"
#include "script/frame.h"
#include "script/modules.h"

enum {
    MAX_NAME_BYTES = 256,
    MIN_SLIP_BYTES = 3, /* a shorter name is near too many others */
};

/* A name that cannot be told stands, like NULL, for all of them. */
static bool report_variable(RouxLuaChild *child, const char *name, RouxError **err)
{
    bool can_tell = name && *name && strlen(name) <= MAX_NAME_BYTES &&
                    g_utf8_validate(name, -1, NULL) &&
                    g_hash_table_size(child->variables_read) < ROUX_NAMED_VARIABLES;
    if (!g_hash_table_add(child->variables_read, g_strdup(can_tell ? name : "")))
        return true;
    json_t *head = json_pack("{ss?}", "variable", can_tell ? name : NULL);
    return roux_message_send_take(STDOUT_FILENO, head, NULL, err);
}

static const json_t *read_variable(void *data, const char *name, RouxError **err)
{
    RouxLuaChild *child = data;
    if (!report_variable(child, name, err))
        return NULL;
    const json_t *value =
        name ? roux_variable_among(child->variables, name, err) : child->variables;
    return value && roux_check_env_is_set(value, err) ? value : NULL;
}

/* The cell's process can neither load code nor start a thread. */
static RouxReader *refuse_to_apply(G_GNUC_UNUSED void *child, const char *udf,
                                   G_GNUC_UNUSED const RouxBatch *args, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_SCRIPT, "a Lua cell cannot call udf \"%s\"", udf);
    roux_error_hint(err, "Call it from a SQL cell, and use that cell's name here.");
    return NULL;
}

static void push_module(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"frame", roux_frame_construct},
        {"chart", roux_lua_child_chart},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    roux_lua_push_variables(L, read_variable);
    lua_setfield(L, -2, "vars");
    roux_lua_push_null(L);
    lua_setfield(L, -2, "null");
    roux_lua_guard_module(L);
}

/* Its upvalue is the module. */
static int require_roux(lua_State *L)
{
    const char *name = roux_lua_check_text(L, 1);
    if (!g_str_equal(name, "roux"))
        return roux_lua_fail(L, "A cell can require only \"roux\". For modules, use recipe.lua.",
                             "there is no module \"%s\"", name);
    lua_pushvalue(L, lua_upvalueindex(1));
    return 1;
}

static GPtrArray *names_in(const json_t *list)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(list); i++)
        g_ptr_array_add(names, (char *)json_string_value(json_array_get(list, i)));
    return names;
}

/* Fails if a global that is not set was most likely meant to be data. */
static bool check_unset(const RouxLuaChild *child, const char *name, RouxError **err)
{
    g_autoptr(GPtrArray) cells = names_in(child->cells);
    g_autoptr(GPtrArray) datasets = names_in(child->datasets);
    if (g_ptr_array_find_with_equal_func(cells, name, g_str_equal, NULL)) {
        roux_error_set(err, ROUX_ERROR_SCRIPT, "cell \"%s\" is not an input of this one", name);
        return roux_error_hint(err, "Write its name as a plain variable, so that Roux finds it.");
    }
    if (g_ptr_array_find_with_equal_func(datasets, name, g_str_equal, NULL)) {
        roux_error_set(err, ROUX_ERROR_SCRIPT,
                       "\"%s\" is a dataset, and a Lua cell sees only cells", name);
        return roux_error_hint(err, "Read it in a SQL cell, and use that cell's name here.");
    }
    const char *nearest = roux_nearest_name(name, (const char *const *)cells->pdata, cells->len);
    if (!nearest || strlen(name) < MIN_SLIP_BYTES || g_str_equal(name, child->name))
        return true;
    roux_error_set(err, ROUX_ERROR_SCRIPT, "there is no cell or variable \"%s\"", name);
    return roux_error_hint(err, "Did you mean \"%s\"?", nearest);
}

/* The __index of the globals. Its upvalue is the set of names that may be nil. */
static int read_unset(lua_State *L)
{
    lua_pushvalue(L, 2);
    if (lua_type(L, 2) != LUA_TSTRING || lua_rawget(L, lua_upvalueindex(1)) != LUA_TNIL)
        return 0;
    if (!check_unset(roux_lua_data(L), lua_tostring(L, 2), roux_lua_error(L)))
        return roux_lua_raise(L);
    lua_pushboolean(L, true);
    lua_setfield(L, lua_upvalueindex(1), lua_tostring(L, 2));
    return 0;
}

static void push_input(lua_State *L, const RouxMessage *input)
{
    const json_t *value = json_object_get(input->head, "value");
    if (input->schema)
        roux_frame_push(L, &input->rows);
    else if (json_is_null(value))
        lua_pushnil(L);
    else
        roux_lua_push_json(L, value);
}

/* Sets each as a global, and pushes the set of their names. */
static void set_inputs(lua_State *L)
{
    RouxLuaChild *child = roux_lua_data(L);
    lua_newtable(L);
    int names = lua_gettop(L);
    RouxBox *box = roux_lua_push_box(L, (GDestroyNotify)roux_message_free);
    for (; child->inputs.n_left; roux_box_empty(box)) {
        const RouxMessage *input = box->object = roux_mailbox_next(&child->inputs);
        if (!input)
            roux_lua_fail(L, NULL, "an input did not reach the cell's process whole");
        const char *name = json_string_value(json_object_get(input->head, "name"));
        push_input(L, input);
        lua_setglobal(L, name);
        lua_pushboolean(L, true);
        lua_setfield(L, names, name);
    }
    lua_pop(L, 1);
}

int roux_lua_child_set_up(lua_State *L)
{
    roux_frame_set_applier(L, refuse_to_apply);
    push_module(L);
    lua_pushvalue(L, -1);
    lua_setglobal(L, "roux");
    lua_pushcclosure(L, require_roux, 1);
    lua_setglobal(L, "require");

    lua_pushglobaltable(L);
    lua_newtable(L);
    set_inputs(L); /* last, so that a cell named like a global takes its place */
    lua_pushcclosure(L, read_unset, 1);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
    return 0;
}
