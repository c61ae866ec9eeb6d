/* The flow's udfs, for a script: on single values, and on frames. */
#include "recipes/lua/api.h"

#include "base/reader.h"
#include "script/value.h"
#include "udf/apply.h"
#include "udf/caller.h"

static const char functions_key[] = "roux.callers";

enum { UDF = 1, CALLER }; /* the upvalues of a function */

/* The caller converts values, but would turn a string that is not UTF-8 into its hex digits. */
static bool read_argument(lua_State *L, int index, RouxType type, RouxValue *value, RouxError **err)
{
    return type.kind == ROUX_TEXT && lua_type(L, index) == LUA_TSTRING
               ? roux_lua_to_typed_value(L, index, type, value, err)
               : roux_lua_to_value(L, index, value, err);
}

static int call_udf(lua_State *L)
{
    const RouxUdf *udf = lua_touserdata(L, lua_upvalueindex(UDF));
    const RouxBox *caller = lua_touserdata(L, lua_upvalueindex(CALLER));
    RouxError **err = roux_lua_error(L);
    if (!roux_udf_check_arity(udf, (size_t)lua_gettop(L), err))
        return roux_lua_raise(L);
    RouxValue args[ROUX_UDF_MAX_ARGS], result;
    for (size_t i = 0; i < udf->n_args; i++) {
        if (!read_argument(L, (int)i + 1, udf->args[i], &args[i], err)) {
            roux_error_wrap(err, "argument %zu of udf \"%s\"", i + 1, udf->name);
            return roux_lua_raise(L);
        }
    }
    if (!roux_caller_call(caller->object, args, &result, roux_run_monitor(roux_lua_data(L)), err))
        return roux_lua_raise(L);
    roux_lua_push_value(L, &result, false);
    return 1;
}

/* Each is made once, since the collector cannot see how much memory an instance holds. */
int roux_lua_udf(lua_State *L)
{
    const char *name = roux_lua_check_text(L, 1);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, functions_key);
    int functions = lua_gettop(L);
    if (lua_getfield(L, functions, name) != LUA_TNIL)
        return 1;
    const RouxUdf *udf = roux_run_udf(roux_lua_data(L), name, roux_lua_error(L));
    if (!udf)
        return roux_lua_raise(L);
    lua_pushlightuserdata(L, (RouxUdf *)udf);
    RouxBox *caller = roux_lua_push_box(L, (GDestroyNotify)roux_caller_free);
    caller->object = roux_caller_new(udf);
    lua_pushcclosure(L, call_udf, CALLER);
    lua_pushvalue(L, -1);
    lua_setfield(L, functions, name);
    return 1;
}

RouxReader *roux_lua_apply_udf(void *run, const char *name, const RouxBatch *args, RouxError **err)
{
    const RouxUdf *udf = roux_run_udf(run, name, err);
    size_t n_args = args->schema->n_fields;
    if (!udf || !roux_udf_check_arity(udf, n_args, err))
        return NULL;
    RouxApplication application = {udf, .name = name, .position = n_args,
                                   .monitor = roux_run_monitor(run)};
    for (size_t i = 0; i < n_args; i++) {
        if (!roux_udf_check_column(udf, i, &args->schema->fields[i], err))
            return NULL;
        application.args[i] = i;
    }
    return roux_udf_apply_take(roux_reader_of_batch(args), &application);
}
