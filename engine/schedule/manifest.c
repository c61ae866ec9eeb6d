#include "schedule/manifest.h"

#include "base/hash.h"
#include "base/script_file.h"
#include "flow/alert.h"
#include "flow/schedule.h"
#include "schedule/child.h"
#include "schedule/notify.h"
#include "schedule/state.h"

#define STATE_NAME "_flow" /* which no schedule can have */

enum { PAUSE_PER_TRY = 4 }; /* so that an endless flow does not take a whole core */

/* Only a child needs an alert's query, which may hold a secret too. Its hash tells of edits. */
static json_t *alerts_of(const RouxFlow *flow)
{
    json_t *alerts = json_object();
    for (size_t i = 0; i < flow->alerts->len; i++) {
        const RouxAlert *alert = flow->alerts->pdata[i];
        json_t *options = json_deep_copy(alert->options);
        g_autofree char *hash = roux_hash_json(json_object_get(options, "query"));
        json_object_set_new(options, "query", json_string(hash));
        roux_receivers_hide_environment(json_object_get(options, "notify"), flow->environment);
        roux_receivers_hide_environment(json_object_get(options, "on_failure"), flow->environment);
        json_object_set_new(alerts, alert->name, options);
    }
    return alerts;
}

json_t *roux_manifest_of_flow(const RouxFlow *flow)
{
    json_t *schedules = json_object();
    for (size_t i = 0; i < flow->schedules->len; i++) {
        const RouxSchedule *schedule = flow->schedules->pdata[i];
        json_t *options = json_deep_copy(schedule->options);
        roux_receivers_hide_environment(json_object_get(options, "on_failure"), flow->environment);
        json_object_set_new(schedules, schedule->name, options);
    }
    return json_pack("{sO so so}", "files", flow->file_hashes, "schedules", schedules, "alerts",
                     alerts_of(flow));
}

static bool adopt(RouxManifest *manifest, const json_t *json, RouxError **err)
{
    g_autoptr(GPtrArray) schedules =
        g_ptr_array_new_with_free_func((GDestroyNotify)roux_schedule_free);
    const char *name, *culprit;
    json_t *options;
    json_object_foreach (json_object_get(json, "schedules"), name, options) {
        RouxSchedule *schedule = roux_schedule_new(name, options, &culprit, err);
        if (!schedule)
            return roux_error_wrap(err, "schedule \"%s\"", name);
        g_ptr_array_add(schedules, schedule);
    }
    g_autoptr(GPtrArray) alerts = g_ptr_array_new_with_free_func((GDestroyNotify)roux_alert_free);
    json_object_foreach (json_object_get(json, "alerts"), name, options) {
        RouxAlert *alert = roux_alert_new(name, options, &culprit, err);
        if (!alert)
            return roux_error_wrap(err, "alert \"%s\"", name);
        g_ptr_array_add(alerts, alert);
    }
    roux_manifest_clear(manifest);
    manifest->alerts = g_steal_pointer(&alerts);
    manifest->schedules = g_steal_pointer(&schedules);
    manifest->file_hashes = json_incref(json_object_get(json, "files"));
    return true;
}

bool roux_manifest_recall(RouxManifest *manifest, const char *dir, RouxError **err)
{
    g_autoptr(json_t) kept = roux_state_read(dir, STATE_NAME, "json", err);
    if (json_object_get(kept, "schedules"))
        adopt(manifest, kept, NULL); /* if they are no longer valid, flow.lua has the last word */
    return kept != NULL;
}

static json_t *hash_files_again(json_t *file_hashes, const char *dir)
{
    json_t *hashes = json_object();
    for (void *at = json_object_iter(file_hashes); at;
         at = json_object_iter_next(file_hashes, at)) {
        const char *path = json_object_iter_key(at);
        g_autofree char *text = roux_read_script(dir, path, NULL);
        roux_flow_note_file(hashes, path, text);
    }
    return hashes;
}

typedef struct {
    json_t *hashes;
    const char *dir;
} Files;

static bool were_edited(const void *data)
{
    const Files *files = data;
    g_autoptr(json_t) hashes = hash_files_again(files->hashes, files->dir);
    return !json_equal(hashes, files->hashes);
}

/* The fault in a broken flow may be in a file that it never got as far as naming. */
bool roux_manifest_is_stale(const RouxManifest *manifest, const char *dir)
{
    return were_edited(&(Files){manifest->file_hashes, dir}) ||
           (manifest->error && g_get_monotonic_time() >= manifest->retry_us);
}

/* A syntax error quotes the text at fault, which may be an alert's URL. */
static void hide_urls(RouxError *error)
{
    g_autoptr(GRegex) url = g_regex_new("(https?://)\\S+", G_REGEX_RAW, 0, NULL);
    g_autofree char *message = error->message;
    error->message = g_regex_replace(url, message, -1, 0, "\\1...", 0, NULL);
}

static void note_failure_take(RouxManifest *manifest, RouxError *error, int64_t start_us)
{
    hide_urls(error);
    if (error->code == ROUX_ERROR_TIMEOUT)
        roux_error_hint(&error, "Look for an endless loop in flow.lua, or raise --load-timeout.");
    roux_error_wrap(&error, "the flow does not load");
    error->code = ROUX_ERROR_USAGE;
    roux_error_free(manifest->error);
    manifest->error = error;
    int64_t end_us = g_get_monotonic_time();
    manifest->retry_us = end_us + MAX(PAUSE_PER_TRY * (end_us - start_us), G_USEC_PER_SEC);
}

/* An edit starts it over, so that no run fails for a fault that has been mended. */
bool roux_manifest_refresh(RouxManifest *manifest, const RouxSchedulerSettings *settings,
                           RouxError **err)
{
    static const char *const arguments[] = {"schedule", "manifest", NULL};
    Files files = {.dir = settings->dir};
    RouxChild child = {settings, NULL, settings->load_seconds, were_edited, &files};
    do {
        files.hashes = hash_files_again(manifest->file_hashes, files.dir);
        json_decref(manifest->file_hashes);
        manifest->file_hashes = files.hashes;
        int64_t start_us = g_get_monotonic_time();
        g_autoptr(json_t) json = NULL;
        RouxError *error = NULL;
        if (roux_child_run_roux(child, arguments, &json, &error) && adopt(manifest, json, &error))
            return roux_state_write(files.dir, STATE_NAME, "json", json, err);
        note_failure_take(manifest, error, start_us);
    } while (were_edited(&files) && !*settings->interrupted);
    return true;
}

void roux_manifest_clear(RouxManifest *manifest)
{
    g_clear_pointer(&manifest->schedules, g_ptr_array_unref);
    g_clear_pointer(&manifest->alerts, g_ptr_array_unref);
    g_clear_pointer(&manifest->error, roux_error_free);
    g_clear_pointer(&manifest->file_hashes, json_decref);
}
