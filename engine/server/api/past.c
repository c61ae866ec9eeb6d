#include "server/api/past.h"

#include <unistd.h>

#include "build/history.h"
#include "build/journal.h"
#include "build/secrets.h"

enum { MAX_RUNS_READ = 200, MAX_IDLE_RUNS_READ = 20, MAX_RUNS_PROBED = 2000 };

json_t *roux_past_running(const char *state_dir)
{
    g_autoptr(GArray) runs = roux_history_list(state_dir);
    json_t *running = json_array();
    for (size_t i = 0; i < MIN(runs->len, MAX_RUNS_PROBED); i++)
        if (roux_history_running_seconds(state_dir, g_array_index(runs, int64_t, i)) >= 0)
            json_array_append_new(running, json_integer(g_array_index(runs, int64_t, i)));
    return running;
}

static json_t *busy_in(const char *state_dir, json_t *run)
{
    g_autoptr(json_t) journal =
        roux_journal_read(state_dir, json_integer_value(run), &(int64_t){0});
    json_t *busy = json_object();
    for (size_t i = 0; i < json_array_size(journal); i++) {
        const json_t *entry = json_array_get(journal, i);
        const char *event = roux_options_text(entry, "event", "");
        if (g_str_equal(event, "started"))
            json_object_set(busy, roux_options_text(entry, "recipe", ""), run);
        else if (g_str_equal(event, "finished"))
            json_object_del(busy, roux_options_text(entry, "recipe", ""));
    }
    return busy;
}

json_t *roux_past_busy_recipes(const char *state_dir, const json_t *running)
{
    json_t *busy = json_object();
    for (size_t i = 0; i < json_array_size(running); i++)
        json_object_update_new(busy, busy_in(state_dir, json_array_get(running, i)));
    return busy;
}

void roux_past_mask_error(json_t *outcome)
{
    const char *error = roux_options_text(outcome, "error", NULL);
    g_autofree char *masked = error ? roux_without_secrets(error) : NULL;
    if (masked)
        json_object_set_new(outcome, "error", json_string_nocheck(masked));
}

/* Adds the run's outcomes that have one of `statuses`, for recipes that have none yet. */
static void gather(const RouxFlow *flow, int64_t run, const char *const *statuses, json_t *outcomes)
{
    g_autoptr(json_t) report = roux_history_report(flow->state_dir, run);
    size_t i;
    json_t *outcome;
    json_array_foreach (json_object_get(report, "recipes"), i, outcome) {
        const char *name = roux_options_text(outcome, "name", "");
        if (json_object_get(outcomes, name) ||
            !g_hash_table_contains(flow->recipes_by_name, name) ||
            !g_strv_contains(statuses, roux_options_text(outcome, "status", "")))
            continue;
        roux_past_mask_error(outcome);
        json_object_set_new(outcome, "run", json_integer(run));
        json_object_set(outcome, "started_at", json_object_get(report, "started_at"));
        json_object_set(outcomes, name, outcome);
    }
}

json_t *roux_past_verdicts(const RouxFlow *flow)
{
    static const char *const statuses[] = {"fresh", "built", "failed", NULL};
    g_autoptr(GArray) runs = roux_history_list(flow->state_dir);
    json_t *outcomes = json_object();
    for (size_t i = 0;
         i < MIN(runs->len, MAX_RUNS_READ) && json_object_size(outcomes) < flow->recipes->len; i++)
        gather(flow, g_array_index(runs, int64_t, i), statuses, outcomes);
    return outcomes;
}

/* A run without a journal had nothing to do, unless an older Roux made it. */
json_t *roux_past_attempt(const RouxRecipe *recipe)
{
    static const char *const statuses[] = {"built", "failed", NULL};
    const char *state_dir = recipe->flow->state_dir;
    g_autoptr(GArray) runs = roux_history_list(state_dir);
    g_autoptr(json_t) outcomes = json_object();
    json_t *found = NULL;
    for (size_t i = 0, n_read = 0; !found && i < runs->len && n_read < MAX_RUNS_READ; i++) {
        int64_t run = g_array_index(runs, int64_t, i);
        g_autofree char *journal = roux_history_path(state_dir, run, ROUX_RUN_JOURNAL);
        if (i >= MAX_IDLE_RUNS_READ && access(journal, F_OK) != 0)
            continue;
        gather(recipe->flow, run, statuses, outcomes);
        found = json_object_get(outcomes, roux_recipe_name(recipe));
        n_read++;
    }
    return json_incref(found);
}
