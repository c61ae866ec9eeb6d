#include "build/history.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/progress.h"
#include "cli/terminal.h"

enum { DEFAULT_LIMIT = 20 };

static char *seconds_of(const json_t *item)
{
    const json_t *seconds = json_object_get(item, "seconds");
    GString *text = g_string_new(NULL);
    if (json_is_number(seconds))
        roux_append_seconds(text, json_number_value(seconds));
    return g_string_free(text, false);
}

static char *count_statuses(const json_t *report)
{
    const json_t *recipes = json_object_get(report, "recipes");
    size_t counts[ROUX_N_STATUSES] = {0};
    for (size_t i = 0; i < json_array_size(recipes); i++) {
        const char *name = roux_options_text(json_array_get(recipes, i), "status", "");
        for (int status = 0; status < ROUX_N_STATUSES; status++)
            counts[status] += g_str_equal(name, roux_status_name((RouxStatus)status));
    }
    GString *text = g_string_new(NULL);
    roux_append_status_counts(text, counts);
    return g_string_free(text, false);
}

static void list_runs(const json_t *reports)
{
    g_autoptr(RouxBuilder) listing = roux_listing_new(
        (const char *[]){">run", "started", "trigger", "status", "recipes", "time", NULL});
    size_t i;
    const json_t *report;
    json_array_foreach (reports, i, report) {
        g_autofree char *run = g_strdup_printf("%" PRId64, roux_options_integer(report, "run", 0));
        g_autofree char *counts = count_statuses(report);
        g_autofree char *seconds = seconds_of(report);
        roux_listing_add(
            listing, (const char *[]){run, roux_options_text(report, "started_at", NULL),
                                      roux_options_text(report, "trigger", NULL),
                                      roux_options_text(report, "status", NULL), counts, seconds});
    }
    roux_listing_print(listing);
}

static void list_recipes(const json_t *report)
{
    const json_t *recipes = json_object_get(report, "recipes"), *recipe;
    g_autoptr(RouxBuilder) listing =
        roux_listing_new((const char *[]){"recipe", "status", ">rows", "reason", "time", NULL});
    size_t i;
    json_array_foreach (recipes, i, recipe) {
        const json_t *output = json_array_get(json_object_get(recipe, "outputs"), 0);
        int64_t n_rows = roux_options_integer(output, "rows", -1);
        g_autofree char *rows = n_rows < 0 ? NULL : roux_count_text(n_rows);
        g_autofree char *seconds = seconds_of(recipe);
        roux_listing_add(listing,
                         (const char *[]){roux_options_text(recipe, "name", NULL),
                                          roux_options_text(recipe, "status", NULL), rows,
                                          roux_options_text(recipe, "reason", NULL), seconds});
    }
    roux_listing_print(listing);
}

/* A text of several lines starts on a line of its own, so that it keeps its alignment. */
static void add_detail(GString *details, const char *label, const char *text)
{
    if (!text || !*text)
        return;
    g_autoptr(GString) lines = g_string_new(strchr(text, '\n') ? "\n" : " ");
    g_string_replace(g_string_append(lines, text), "\r\n", "\n", 0);
    g_string_replace(lines, "\n", "\n    ", 0);
    g_string_append_printf(details, "\n  %s:%s", label, lines->str);
}

static void add_output(GString *details, const json_t *output, bool is_alone)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int64_t n_rows = roux_options_integer(output, "rows", -1);
    if (!is_alone && n_rows >= 0) {
        g_autofree char *rows = roux_count_of(n_rows, "row", "rows");
        g_string_append(text, rows);
    }
    const char *period;
    for (size_t i = 0; (period = roux_options_item(output, "partitions", i)); i++)
        g_string_append_printf(text, "%s%s%s", text->len ? ", " : "", i ? "" : "partitions ",
                               period);
    const char *watermark = roux_options_text(output, "watermark", NULL);
    if (watermark)
        g_string_append_printf(text, "%swatermark %s", text->len ? ", " : "", watermark);
    g_autofree char *label = g_strconcat("output ", roux_options_text(output, "name", ""), NULL);
    add_detail(details, label, text->str);
}

static void add_check(GString *details, const json_t *check)
{
    g_autofree char *label = g_strconcat("check ", roux_options_text(check, "status", ""), NULL);
    const char *message = roux_options_text(check, "message", NULL);
    g_autofree char *text =
        g_strconcat(roux_options_text(check, "check", ""), " on ",
                    roux_options_text(check, "output", ""), message ? ": " : NULL, message, NULL);
    add_detail(details, label, text);
}

/* What does not fit in the table. */
static void print_details(const json_t *recipe)
{
    const json_t *outputs = json_object_get(recipe, "outputs"), *item;
    g_autoptr(GString) details = g_string_new(NULL);
    int64_t n_attempts = roux_options_integer(recipe, "attempts", 1);
    if (n_attempts > 1)
        g_string_append_printf(details, "\n  attempts: %" PRId64, n_attempts);
    size_t i;
    json_array_foreach (outputs, i, item)
        add_output(details, item, json_array_size(outputs) == 1);
    add_detail(details, "sql", roux_options_text(recipe, "sql", NULL));
    json_array_foreach (json_object_get(recipe, "checks"), i, item)
        add_check(details, item);
    add_detail(details, "error", roux_options_text(recipe, "error", NULL));
    if (!details->len)
        return;
    printf("\n%s", roux_options_text(recipe, "name", ""));
    roux_print_labelled(stdout, ROUX_DIM, NULL, details->str);
}

static void show_run(const json_t *report)
{
    const json_t *recipes = json_object_get(report, "recipes");
    const char *error = roux_options_text(report, "error", NULL);
    g_autofree char *heading = g_strdup_printf(
        "run %" PRId64 ", %s, %s: %s", roux_options_integer(report, "run", 0),
        roux_options_text(report, "started_at", ""), roux_options_text(report, "trigger", "manual"),
        roux_options_text(report, "status", ""));
    roux_print_labelled(stdout, ROUX_DIM, NULL, heading);
    if (error)
        roux_print_labelled(stdout, ROUX_RED, "error:", error);
    if (json_array_size(recipes) == 0)
        return;
    putchar('\n');
    list_recipes(report);
    for (size_t i = 0; i < json_array_size(recipes); i++)
        print_details(json_array_get(recipes, i));
}

static bool check_found(RouxCli *cli, bool found)
{
    if (!found) {
        roux_error_set(&cli->error, ROUX_ERROR_USAGE, "there is no run \"%s\"", cli->arguments[0]);
        roux_error_hint(&cli->error, "\"roux history\" lists the runs' numbers.");
    }
    return found;
}

/* The flow is not loaded: its history is most wanted when it is broken. */
static int run(RouxCli *cli)
{
    int limit = DEFAULT_LIMIT;
    gboolean json = false;
    const GOptionEntry flags[] = {
        ROUX_FLAG("limit", INT, &limit, "List the last N runs (default 20; 0: all)", "N"),
        ROUX_FLAG("json", NONE, &json, "Print the runs' reports in JSON", NULL),
        {0},
    };
    if (!roux_cli_parse(cli, flags) || !roux_cli_check_least(cli, "--limit", limit, 0))
        return ROUX_EXIT_USAGE;
    const char *wanted = cli->arguments[0];
    int64_t only = 0;
    if (wanted && !check_found(cli, roux_integer_parse(wanted, strlen(wanted), &only) && only > 0))
        return ROUX_EXIT_USAGE;
    g_autofree char *state_dir = g_build_filename(roux_cli_dir(cli), ROUX_STATE_DIR, NULL);
    g_autoptr(json_t) reports = roux_history_read(state_dir, only, (size_t)limit, &cli->error);
    if (!reports || (only && !check_found(cli, json_array_size(reports) > 0)))
        return roux_cli_failure(cli);
    const json_t *result = only ? json_array_get(reports, 0) : reports;
    (json ? roux_cli_print_json : only ? show_run : list_runs)(result);
    return ROUX_EXIT_DONE;
}

const RouxCommand roux_history_command = {
    .name = "history",
    .usage = "[RUN]",
    .summary = "List past builds, or the recipes of one",
    .details = "Examples:\n"
               "  roux history\n"
               "  roux history 7\n"
               "  roux history --limit 1 --json",
    .max_arguments = 1,
    .run = run,
};
