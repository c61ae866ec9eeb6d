/* What a build came to, and its JSON. */
#include <math.h>

#include "base/calendar.h"
#include "base/json_text.h"
#include "build/build.h"

const char *roux_status_name(RouxStatus status)
{
    static const char *const names[ROUX_N_STATUSES] = {
        "pending", "built", "fresh", "stale", "protected", "failed", "skipped", "cancelled"};
    return names[status];
}

const char *roux_report_status(const RouxReport *report)
{
    bool failed = false;
    for (size_t i = 0; i < report->outcomes->len; i++) {
        RouxStatus status = ((RouxOutcome *)report->outcomes->pdata[i])->status;
        if (status == ROUX_CANCELLED && !report->abandoned)
            return "cancelled";
        failed = failed || status == ROUX_FAILED || status == ROUX_CANCELLED;
    }
    return failed ? "failed" : "ok";
}

bool roux_report_is_ok(const RouxReport *report)
{
    return g_str_equal(roux_report_status(report), "ok");
}

const RouxOutcome *roux_report_outcome(const RouxReport *report, size_t index)
{
    return index < report->outcomes->len ? report->outcomes->pdata[index] : NULL;
}

const RouxRecipe *roux_outcome_recipe(const RouxOutcome *outcome)
{
    return outcome->recipe;
}

RouxStatus roux_outcome_status(const RouxOutcome *outcome)
{
    return outcome->status;
}

const char *roux_outcome_reason(const RouxOutcome *outcome)
{
    return outcome->reason;
}

const RouxError *roux_outcome_error(const RouxOutcome *outcome)
{
    return outcome->error;
}

int64_t roux_outcome_rows(const RouxOutcome *outcome, size_t output_index)
{
    return output_index < outcome->recipe->outputs->len ? outcome->rows[output_index] : -1;
}

static json_t *seconds_to_json(double seconds)
{
    return json_real(round(seconds * 1000) / 1000);
}

static json_t *scans_to_json(const RouxScanReport *scans)
{
    if (!scans->n_queries)
        return NULL;
    return json_pack("{sI sI sI sI sf so}", "queries", (json_int_t)scans->n_queries, "rows_scanned",
                     (json_int_t)scans->rows_scanned, "rows_matched",
                     (json_int_t)scans->rows_matched, "blocks_skipped",
                     (json_int_t)scans->blocks_skipped, "coverage", scans->coverage, "seconds",
                     json_real((double)scans->elapsed_us / G_USEC_PER_SEC));
}

static json_t *outcome_to_json(const RouxOutcome *outcome)
{
    const RouxRecipe *recipe = outcome->recipe;
    json_t *outputs = json_array();
    for (size_t i = 0; i < recipe->outputs->len; i++) {
        const RouxDataset *output = recipe->outputs->pdata[i];
        json_t *rows = outcome->rows[i] < 0 ? json_null() : json_integer(outcome->rows[i]);
        json_array_append_new(
            outputs,
            json_pack("{ss so sO* sO*}", "name", output->name, "rows", rows, "partitions",
                      i == 0 && recipe->writing.partition_column ? outcome->partitions : NULL,
                      "watermark", i == 0 ? outcome->watermark : NULL));
    }
    g_autofree char *error = outcome->error ? roux_error_format(outcome->error) : NULL;
    return json_pack("{ss ss so? so sI so so? so* sO* so* so*}", "name", roux_recipe_name(recipe),
                     "status", roux_status_name(outcome->status), "reason",
                     roux_json_text(outcome->reason), "outputs", outputs, "rows_fetched",
                     (json_int_t)outcome->rows_fetched, "seconds",
                     seconds_to_json(outcome->seconds), "error", roux_json_text(error), "sql",
                     roux_json_text(outcome->sql), "checks",
                     json_array_size(outcome->checks) ? outcome->checks : NULL, "attempts",
                     outcome->n_attempts > 1 ? json_integer(outcome->n_attempts) : NULL, "scan",
                     scans_to_json(&outcome->scans));
}

json_t *roux_report_to_json(const RouxReport *report)
{
    json_t *recipes = json_array();
    for (size_t i = 0; i < report->outcomes->len; i++)
        json_array_append_new(recipes, outcome_to_json(report->outcomes->pdata[i]));
    return json_pack("{so ss so? so so so}", "run",
                     report->run ? json_integer(report->run) : json_null(), "status",
                     roux_report_status(report), "trigger", roux_json_text(report->trigger),
                     "started_at", roux_instant_to_json(report->started_us), "seconds",
                     seconds_to_json(report->seconds), "recipes", recipes);
}

char *roux_report_json(const RouxReport *report)
{
    g_autoptr(json_t) json = roux_report_to_json(report);
    return json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
}

RouxOutcome *roux_outcome_new(const RouxRecipe *recipe)
{
    RouxOutcome *outcome = g_new(RouxOutcome, 1);
    *outcome = (RouxOutcome){.recipe = recipe,
                             .rows = g_new(int64_t, recipe->outputs->len),
                             .checks = json_array(),
                             .partitions = json_array()};
    for (size_t i = 0; i < recipe->outputs->len; i++)
        outcome->rows[i] = -1;
    return outcome;
}

void roux_outcome_free(RouxOutcome *outcome)
{
    g_free(outcome->reason);
    g_free(outcome->rows);
    roux_error_free(outcome->error);
    g_free(outcome->sql);
    json_decref(outcome->checks);
    json_decref(outcome->partitions);
    json_decref(outcome->watermark);
    g_free(outcome);
}

void roux_report_free(RouxReport *report)
{
    if (!report)
        return;
    g_ptr_array_unref(report->outcomes);
    g_free(report->trigger);
    g_free(report);
}
