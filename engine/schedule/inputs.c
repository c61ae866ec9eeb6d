#include "schedule/inputs.h"

#include "base/hash.h"
#include "build/plan.h"
#include "schedule/child.h"

/* Two versions that are no hash. There is nothing to build from a source that has gone. One that
 * cannot be read counts as changed, so that a run fails and someone is told. */
#define MISSING "missing"
#define UNREADABLE "unreadable"

enum { MEASURE_SECONDS = 300 };

/* The planner's own, so that the two cannot disagree on what a change is. */
static json_t *version_of(const RouxSession *session, const RouxDataset *source)
{
    g_autoptr(RouxError) error = NULL;
    g_autofree char *version = NULL;
    if (!roux_plan_version(session, source, &version, &error))
        return json_string(error->code == ROUX_ERROR_NOT_FOUND ? MISSING : UNREADABLE);
    g_autoptr(json_t) text = json_string(version ? version : "");
    g_autofree char *hash = roux_hash_json(text);
    return json_string(hash);
}

json_t *roux_inputs_measure(const RouxSession *session, const RouxSchedule *schedule)
{
    const RouxFlow *flow = roux_session_flow(session);
    json_t *versions = json_object();
    const char *name;
    for (size_t i = 0; (name = roux_options_item(schedule->options, "on_change", i)); i++)
        json_object_set_new(versions, name,
                            version_of(session, roux_flow_dataset(flow, name, NULL)));
    return versions;
}

bool roux_inputs_take_changes(const RouxSchedulerSettings *settings, const RouxSchedule *schedule,
                              int64_t now_us, json_t *state, GPtrArray *causes, RouxError **err)
{
    g_autoptr(json_t) now = roux_instant_to_json(now_us);
    const char *const arguments[] = {
        "schedule", "versions", schedule->name, "--now", json_string_value(now), NULL};
    g_autoptr(json_t) versions = NULL;
    if (!roux_child_run_roux((RouxChild){settings, .timeout_seconds = MEASURE_SECONDS}, arguments,
                             &versions, err))
        return roux_error_wrap(err, "cannot look at its inputs");
    const char *name;
    json_t *version;
    json_object_foreach (versions, name, version) {
        const json_t *before = json_object_get(json_object_get(state, "versions"), name);
        if (before && !json_equal(before, version) &&
            g_strcmp0(json_string_value(version), MISSING) != 0)
            g_ptr_array_add(causes, g_strdup_printf("%s changed", name));
    }
    json_object_set(state, "versions", versions);
    return true;
}
