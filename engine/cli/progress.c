#include "cli/progress.h"

#include "base/text.h"
#include "cli/terminal.h"

enum { MAX_LIVE_RECIPES = 8 };

void roux_progress_erase(RouxProgress *progress)
{
    if (progress->n_live_lines)
        fprintf(stderr, "\r\033[%zuA\033[J", progress->n_live_lines);
    progress->n_live_lines = 0;
}

static void append_rows(GString *line, int64_t n_rows)
{
    g_autofree char *count = roux_count_of(n_rows, "row", "rows");
    g_string_append(line, count);
}

static void said(void *progress, const RouxRecipe *recipe, RouxSay kind, const char *text)
{
    roux_progress_erase(progress);
    roux_print_said(recipe ? roux_recipe_name(recipe) : NULL, kind, text);
}

static void append_result(GString *line, const RouxOutcome *outcome)
{
    const RouxRecipe *recipe = outcome->recipe;
    int64_t n_rows = 0;
    for (size_t i = 0; roux_recipe_output(recipe, i); i++)
        n_rows += outcome->rows[i];
    g_string_append(line, ": ");
    if (recipe->writing.mode == ROUX_WRITE_VIEW)
        g_string_append(line, "a view");
    else
        append_rows(line, n_rows);
    size_t n_periods = json_array_size(outcome->partitions);
    if (n_periods)
        g_string_append_printf(line, ", %zu period%s", n_periods, n_periods == 1 ? "" : "s");
    g_string_append(line, " in ");
    roux_append_seconds(line, outcome->seconds);
}

static void finished(void *progress, const RouxOutcome *outcome)
{
    RouxStatus status = outcome->status;
    if (status == ROUX_FRESH || status == ROUX_STALE)
        return;
    g_autoptr(GString) line = g_string_new(roux_recipe_name(outcome->recipe));
    if (status == ROUX_BUILT)
        append_result(line, outcome);
    if (outcome->error) {
        g_autofree char *report = roux_error_format(outcome->error);
        g_string_append_printf(line, ": %s", report);
    } else if (outcome->reason && status != ROUX_CANCELLED) {
        g_string_append_printf(line, " (%s%s)", outcome->reason,
                               status == ROUX_PROTECTED ? "; it runs only when named" : "");
    }
    RouxColour colour = status == ROUX_BUILT    ? ROUX_GREEN
                        : status == ROUX_FAILED ? ROUX_RED
                                                : ROUX_YELLOW;
    roux_progress_erase(progress);
    roux_print_labelled(stderr, colour, roux_status_name(status), line->str);
}

/* A query that has read nothing yet is not worth a mention, or short ones would flicker. */
static void append_query(GString *line, const RouxQueryProgress *query)
{
    if (query->queued) {
        g_string_append(line, " (query queued)");
    } else if (query->rows_read) {
        g_string_append(line, " (query ");
        if (query->percent >= 0)
            g_string_append_printf(line, "%d%% done, ", query->percent);
        else
            g_string_append(line, "running, ");
        append_rows(line, query->rows_read);
        g_string_append(line, " read)");
    }
}

static void append_activity(GString *line, const RouxActivity *activity)
{
    g_string_append_printf(line, "running %s: ", roux_recipe_name(activity->recipe));
    if (activity->rows && activity->seconds > 0) {
        append_rows(line, activity->rows);
        g_string_append(line, ", ");
        append_rows(line, (int64_t)((double)activity->rows / activity->seconds));
        g_string_append(line, "/s, ");
    }
    g_string_append_printf(line, "%.1fs", activity->seconds);
    if (activity->has_query)
        append_query(line, &activity->query);
}

static void progressed(void *data, const RouxActivity *running, size_t n_running, size_t n_done,
                       size_t n_in_all)
{
    RouxProgress *progress = data;
    size_t n_shown = MIN(n_running, MAX_LIVE_RECIPES);
    int width = (int)roux_terminal_width(stderr) - 1; /* a line that wrapped could not be erased */
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i <= n_shown; i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        if (i < n_shown)
            append_activity(line, &running[i]);
        else
            g_string_printf(line, "%zu of %zu recipes done", n_done, n_in_all);
        g_string_append_printf(lines, "%.*s\n", width, line->str);
    }
    roux_progress_erase(progress);
    fputs(lines->str, stderr);
    progress->n_live_lines = n_shown + 1;
}

RouxObserver roux_progress_observer(RouxProgress *progress)
{
    return (RouxObserver){said, finished, roux_is_terminal(stderr) ? progressed : NULL, progress};
}

void roux_append_status_counts(GString *line, const size_t counts[ROUX_N_STATUSES])
{
    for (int status = 0; status < ROUX_N_STATUSES; status++)
        if (counts[status])
            g_string_append_printf(line, "%s%zu %s", line->len ? ", " : "", counts[status],
                                   roux_status_name((RouxStatus)status));
}

void roux_print_summary(const RouxReport *report)
{
    size_t counts[ROUX_N_STATUSES] = {0};
    for (size_t i = 0; i < report->outcomes->len; i++)
        counts[((RouxOutcome *)report->outcomes->pdata[i])->status]++;
    g_autoptr(GString) line = g_string_new(NULL);
    roux_append_status_counts(line, counts);
    if (!line->len)
        g_string_append(line, "no recipes");
    if (report->run) {
        g_string_append(line, " in ");
        roux_append_seconds(line, report->seconds);
    }
    roux_print_labelled(stderr, ROUX_DIM, NULL, line->str);
}
