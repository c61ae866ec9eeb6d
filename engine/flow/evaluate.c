/* Running flow.lua: once for its declarations, and again for each use of a function in it. */
#include <string.h>

#include "base/script_file.h"
#include "flow/call.h"
#include "flow/globals.h"
#include "flow/udf_function.h"
#include "flow/unquoted.h"
#include "script/digest.h"

static int add_digests(lua_State *L)
{
    const RouxEvaluation *evaluation = roux_lua_data(L);
    roux_unquoted_stop(L);
    roux_calls_add_digests(L, evaluation->with_functions);
    roux_udfs_add_digests(L, evaluation->flow);
    return 0;
}

/* Pops the digest that the function has now. */
static void check_digest(lua_State *L, const char *expected)
{
    if (!g_str_equal(lua_tostring(L, -1), expected))
        roux_lua_fail(L, "If it was edited during the build, build again.",
                      "flow.lua gave another function when it was read again");
    lua_pop(L, 1);
}

static int use_function(lua_State *L)
{
    RouxEvaluation *evaluation = roux_lua_data(L);
    lua_pushcfunction(L, evaluation->user->body);
    roux_call_push_function(L, evaluation->call);
    roux_lua_push_digest(L, -1);
    check_digest(L, roux_options_text(evaluation->call, "digest", ""));
    lua_pushlightuserdata(L, evaluation->user->data);
    evaluation->in_use = true;
    lua_call(L, 2, 0);
    return 0;
}

static int keep_udf(lua_State *L)
{
    RouxEvaluation *evaluation = roux_lua_data(L);
    roux_udf_push_function(L, evaluation->flow, evaluation->udf->name);
    check_digest(L, evaluation->udf->digest);
    lua_setfield(L, LUA_REGISTRYINDEX, ROUX_UDF_FUNCTION);
    roux_lua_fix_modules(L); /* another would not be in the digest */
    evaluation->in_use = true;
    return 0;
}

static void tell_of_module(void *data, const char *path, const char *text)
{
    const RouxFunctionUser *user = ((RouxEvaluation *)data)->user;
    roux_flow_note_file(((RouxEvaluation *)data)->flow->file_hashes, path, text);
    if (user)
        user->on_module(user->data, path, text);
}

static void free_evaluation(void *data)
{
    RouxEvaluation *evaluation = data;
    json_decref(evaluation->variables_read);
    json_decref(evaluation->with_functions);
    if (evaluation->udf)
        roux_flow_free(evaluation->flow);
    g_free(evaluation);
}

/* `settings` has the monitor, the limits and `finish`. */
static RouxSandbox *open_flow(RouxEvaluation evaluation, RouxSandboxSettings settings,
                              RouxError **err)
{
    evaluation.monitor = settings.monitor;
    evaluation.variables_read = json_object();
    evaluation.with_functions = json_array();
    settings.module_dir = evaluation.flow->dir;
    settings.set_up = roux_flow_set_globals;
    settings.on_module = tell_of_module;
    settings.data = g_memdup2(&evaluation, sizeof evaluation);
    settings.free_data = free_evaluation;
    g_autofree char *text = roux_read_script(evaluation.flow->dir, "flow.lua", err);
    if (!text) {
        free_evaluation(settings.data);
        roux_error_hint(err, "Name the flow's folder with -C DIR, or start one with "
                             "\"roux init\".");
        return NULL;
    }
    roux_flow_note_file(evaluation.flow->file_hashes, "flow.lua", text);
    return roux_sandbox_open(&settings, (RouxSource){text, "flow.lua", 1}, err);
}

static bool evaluate(RouxEvaluation evaluation, RouxMonitor *monitor, RouxError **err)
{
    RouxSandboxSettings settings = {.monitor = monitor,
                                    .finish = evaluation.user ? use_function : add_digests};
    RouxSandbox *sandbox = open_flow(evaluation, settings, err);
    bool ran = sandbox != NULL;
    roux_sandbox_close(sandbox);
    return ran;
}

static bool check_overrides(const RouxFlow *flow, RouxError **err)
{
    for (char *const *override = flow->overrides; override && *override; override++) {
        g_autofree char *name = g_strndup(*override, strcspn(*override, "="));
        if (!strchr(*override, '=')) {
            roux_error_set(err, ROUX_ERROR_USAGE, "--var %s has no value", name);
            return roux_error_hint(err, "Write it as --var NAME=VALUE.");
        }
        if (!roux_flow_variable(flow, name, err))
            return roux_error_wrap(err, "--var");
    }
    return true;
}

bool roux_flow_evaluate(RouxFlow *flow, RouxMonitor *monitor, RouxError **err)
{
    return evaluate((RouxEvaluation){.flow = flow}, monitor, err) && check_overrides(flow, err);
}

bool roux_flow_evaluate_for(RouxFlow *flow, const json_t *call, const RouxFunctionUser *user,
                            RouxError **err)
{
    return evaluate((RouxEvaluation){.flow = flow, .user = user, .call = call}, user->monitor, err);
}

RouxSandbox *roux_flow_open_for_take(RouxFlow *flow, const RouxUdf *udf, RouxMonitor *monitor,
                                     RouxError **err)
{
    RouxSandboxSettings settings = {
        .monitor = monitor,
        .max_mb = udf->memory_mb,
        .memory_hint = "Raise the udf's \"memory\" if it needs more.",
        .finish = keep_udf,
    };
    return open_flow((RouxEvaluation){.flow = flow, .udf = udf}, settings, err);
}
