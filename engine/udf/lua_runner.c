/* A function of flow.lua, in a Lua state of its own. */
#include "base/monitor.h"
#include "script/value.h"
#include "udf/runner.h"
#include "udf/wasm/instance.h"

typedef struct {
    RouxUdfRunner base;
    const RouxUdf *udf;
    RouxSandbox *sandbox; /* NULL until it is needed, and after a call has passed a limit */
    RouxMonitor clock;    /* of one call */
    const RouxValue *args;
    RouxValue *result;
    GString *bytes; /* of the result */
} LuaRunner;

/* The function has returned, so there is no line of Lua to blame. */
static int raise_at_declaration(lua_State *L, const RouxUdf *udf)
{
    roux_error_at(roux_lua_error(L), udf->place.file, udf->place.line);
    return roux_lua_raise(L);
}

static int call_function(lua_State *L)
{
    LuaRunner *self = lua_touserdata(L, 1);
    luaL_checkstack(L, ROUX_UDF_MAX_ARGS + 1, NULL);
    lua_getfield(L, LUA_REGISTRYINDEX, ROUX_UDF_FUNCTION);
    for (size_t i = 0; i < self->udf->n_args; i++)
        roux_lua_push_value(L, &self->args[i], false);
    lua_call(L, (int)self->udf->n_args, 1);
    if (!roux_monitor_check(&self->clock, roux_lua_error(L))) /* no hook runs in a pattern match */
        return raise_at_declaration(L, self->udf);

    RouxValue *result = self->result;
    if (!roux_lua_to_typed_value(L, -1, self->udf->returns, result, roux_lua_error(L))) {
        roux_error_wrap(roux_lua_error(L), "its result");
        return raise_at_declaration(L, self->udf);
    }
    if (!result->is_null && roux_kind_has_bytes(result->type.kind))
        result->text.bytes = g_string_append_len(g_string_truncate(self->bytes, 0),
                                                 result->text.bytes, (gssize)result->text.length)
                                 ->str;
    return 0;
}

/* Whatever the script does wrong is the row's fault. */
static bool fail_on_row(LuaRunner *self, RouxError *error, RouxError **err)
{
    RouxError *root = roux_error_root(error);
    if (error->code != ROUX_ERROR_SCRIPT && error->code != ROUX_ERROR_DATA)
        g_clear_pointer(&self->sandbox, roux_sandbox_close);
    if (!roux_monitor_check(self->clock.parent, NULL))
        return roux_error_take(err, error);
    if (roux_monitor_must_stop(&self->clock)) {
        roux_fail_as_endless(self->udf->timeout_seconds, err);
        roux_error_at(err, root->file, root->line);
        roux_error_free(error);
        return false;
    }
    error->code = root->code = ROUX_ERROR_DATA;
    return roux_error_take(err, error);
}

static bool call(RouxUdfRunner *runner, const RouxValue *args, RouxValue *result,
                 RouxMonitor *monitor, RouxError **err)
{
    LuaRunner *self = (LuaRunner *)runner;
    roux_monitor_follow(&self->clock, monitor);
    if (!self->sandbox && !(self->sandbox = self->udf->open_script(self->udf, &self->clock, err)))
        return false;
    roux_monitor_start_timeout(&self->clock, self->udf->timeout_seconds);
    self->args = args;
    self->result = result;
    RouxError *error = NULL;
    return roux_sandbox_call(self->sandbox, call_function, self, &error) ||
           fail_on_row(self, error, err);
}

static void close_runner(RouxUdfRunner *runner)
{
    LuaRunner *self = (LuaRunner *)runner;
    roux_monitor_follow(&self->clock, NULL);
    roux_sandbox_close(self->sandbox);
    g_string_free(self->bytes, true);
    g_free(self);
}

RouxUdfRunner *roux_lua_runner_new(const RouxUdf *udf)
{
    LuaRunner *self = g_new0(LuaRunner, 1);
    self->base = (RouxUdfRunner){.call = call, .close = close_runner};
    self->udf = udf;
    self->bytes = g_string_new(NULL);
    return &self->base;
}
