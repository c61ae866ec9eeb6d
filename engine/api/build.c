/* A build for a program that embeds Roux. Its report is read through build/report.c. */
#include "build/build.h"

#include "api/caller.h"
#include "base/plain_locale.h"

static void tell_said(void *data, const RouxRecipe *recipe, G_GNUC_UNUSED RouxSay kind,
                      const char *text)
{
    const RouxBuildOptions *options = data;
    if (options->on_message)
        options->on_message(options->data, recipe, text);
}

static void tell_finished(void *data, const RouxOutcome *outcome)
{
    const RouxBuildOptions *options = data;
    if (options->on_outcome)
        options->on_outcome(options->data, outcome);
}

static void tell_progress(void *data, const RouxActivity *running, size_t n_running, size_t n_done,
                          size_t n_in_all)
{
    const RouxBuildOptions *options = data;
    RouxBuildProgress progress = {.n_done = n_done, .n_running = n_running, .n_in_all = n_in_all};
    for (size_t i = 0; i < n_running; i++)
        progress.n_rows += running[i].rows;
    if (options->on_progress)
        options->on_progress(options->data, &progress);
}

RouxReport *roux_flow_build(const RouxFlow *flow, const RouxBuildOptions *options, RouxError **err)
{
    ROUX_USE_PLAIN_LOCALE();
    RouxBuildOptions given;
    if (!roux_sized_copy(&given, sizeof given, options, "RouxBuildOptions", err))
        return NULL;
    if (given.n_threads < 0) {
        roux_error_set(err, ROUX_ERROR_USAGE, "n_threads cannot be %d", given.n_threads);
        roux_error_hint(err, "Set it to 1 or more, or to 0 for the default.");
        return NULL;
    }
    atomic_bool interrupted = false;
    RouxBuildSettings settings = {
        .selection = {(char **)given.targets, (char **)given.tags, given.only, given.downstream},
        .force = given.force,
        .full_refresh = given.full_refresh,
        .from = given.from,
        .to = given.to,
        .dry_run = given.dry_run,
        .explain = true,
        .n_threads = given.n_threads ? given.n_threads : roux_build_default_threads(),
        .now_us = given.now_us ? given.now_us : g_get_real_time(),
        .trigger = given.trigger ? given.trigger : "library",
        .interrupted = given.cancel ? &given.cancel->is_requested : &interrupted,
        .never_abandons = true, /* since only an exit could end that thread */
        .observer = {tell_said, tell_finished, tell_progress, &given},
    };
    return roux_build(flow, &settings, err);
}
