#include "server/api/states.h"

#include "base/hash.h"
#include "build/build.h"
#include "build/history.h"
#include "build/secrets.h"
#include "server/api/past.h"

static const char *state_of(const RouxOutcome *planned, const json_t *last, bool is_busy)
{
    if (is_busy)
        return "running";
    if (g_str_equal(roux_options_text(last, "status", ""), "failed"))
        return "failed";
    return planned->status < ROUX_FAILED ? roux_status_name(planned->status) : "unknown";
}

/* Of an error, only the line that says what went wrong. */
static json_t *reason_for(const char *state, const RouxOutcome *planned, const json_t *last)
{
    g_autofree char *error = planned->error ? roux_error_format(planned->error) : NULL;
    g_autofree char *doubt = error ? roux_without_secrets(error) : NULL;
    const char *text = g_str_equal(state, "failed") ? roux_options_text(last, "error", NULL)
                       : doubt                      ? doubt
                                                    : planned->reason;
    if (!text)
        return json_null();
    g_autofree char *line = g_utf8_make_valid(text, (gssize)strcspn(text, "\n"));
    return json_string(line);
}

static json_t *describe(const RouxOutcome *planned, const json_t *last, json_t *busy_run,
                        bool sees_all)
{
    const char *state = state_of(planned, last, busy_run);
    json_t *rows = json_object();
    for (size_t i = 0; sees_all && i < planned->recipe->outputs->len; i++)
        if (planned->rows[i] >= 0)
            json_object_set_new(rows, ((RouxDataset *)planned->recipe->outputs->pdata[i])->name,
                                json_integer(planned->rows[i]));
    return json_pack("{ss ss so? so sO?}", "name", roux_recipe_name(planned->recipe), "state",
                     state, "reason", sees_all ? reason_for(state, planned, last) : NULL, "rows",
                     rows, "run", busy_run ? busy_run : json_object_get(last, "run"));
}

json_t *roux_states_find(const RouxCall *call, RouxError **err)
{
    const RouxFlow *flow = call->flow;
    /* A dry run only reads the flag. */
    RouxBuildSettings settings = {.dry_run = true,
                                  .n_threads = 1,
                                  .now_us = call->now_us,
                                  .interrupted = (atomic_bool *)call->monitor->interrupted};
    g_autoptr(RouxReport) plan = roux_build(flow, &settings, err);
    if (!plan || !roux_monitor_check(call->monitor, err))
        return NULL;
    g_autoptr(json_t) running = roux_past_running(flow->state_dir);
    g_autoptr(json_t) busy = roux_past_busy_recipes(flow->state_dir, running);
    g_autoptr(json_t) verdicts = roux_past_verdicts(flow);
    json_t *recipes = json_array();
    for (size_t i = 0; i < plan->outcomes->len; i++) {
        const RouxOutcome *planned = plan->outcomes->pdata[i];
        const char *name = roux_recipe_name(planned->recipe);
        json_array_append_new(recipes, describe(planned, json_object_get(verdicts, name),
                                                json_object_get(busy, name),
                                                roux_call_may(call, ROUX_RIGHT_BUILD)));
    }
    return json_pack("{so}", "recipes", recipes);
}

json_t *roux_states_pulse(const RouxFlow *flow)
{
    g_autoptr(json_t) files = json_copy(flow->file_hashes);
    for (size_t i = 0; i < flow->recipes->len; i++) {
        const RouxRecipe *recipe = flow->recipes->pdata[i];
        if (recipe->script)
            roux_flow_note_file(files, recipe->script_path, recipe->script);
    }
    g_autofree char *version = roux_hash_json(files);
    return json_pack("{ss sI so}", "version", version, "last_run",
                     (json_int_t)roux_history_last(flow->state_dir), "running",
                     roux_past_running(flow->state_dir));
}
