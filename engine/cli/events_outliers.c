#include <math.h>

#include "base/reader.h"
#include "base/text.h"
#include "cli/events.h"
#include "cli/rows.h"
#include "connectors/events/tables.h"
#include "eventstore/outliers/outliers.h"
#include "eventstore/sql/condition.h"

enum { USUAL_ROWS = 10 };

static RouxEventCondition *parse(RouxCli *cli, const char *flag, const char *text,
                                 const RouxEventTarget *target, const RouxEventTable *table)
{
    RouxEventCondition *condition = roux_event_condition_parse(
        text, table, target->settings.udfs, cli->now_us, &cli->monitor, &cli->error);
    if (!condition)
        roux_error_wrap(&cli->error, "%s", flag);
    return condition;
}

static bool describe(RouxCli *cli, const RouxContrast *contrast, size_t n_found)
{
    if (contrast->n_chosen == 0 || contrast->n_others == 0) {
        roux_error_set(&cli->error, ROUX_ERROR_DATA,
                       "%s event matches --where, so there is nothing to compare",
                       contrast->n_chosen == 0 ? "no" : "every");
        return roux_error_hint(&cli->error,
                               "Choose the events that look wrong, and leave some that do not.");
    }
    g_autofree char *chosen = roux_count_text(llround(contrast->n_chosen));
    g_autofree char *others = roux_count_text(llround(contrast->n_others));
    g_autofree char *share = roux_coverage_text(contrast->coverage);
    g_autofree char *coverage = g_strconcat("; coverage ", share, NULL);
    roux_monitor_notice(&cli->monitor, "comparing %s events with %s others%s%s", chosen, others,
                        contrast->coverage < 1 ? coverage : "",
                        n_found ? "" : "; no value clearly sets them apart");
    return true;
}

static bool find_and_print(RouxCli *cli, const RouxEventTarget *target, const char *where,
                           const char *within, const RouxRowFlags *output)
{
    g_autoptr(RouxEventTable) table =
        roux_events_open_table(&target->settings, target->name, &cli->monitor, &cli->error);
    g_autoptr(RouxEventCondition) chosen =
        table ? parse(cli, "--where", where, target, table) : NULL;
    g_autoptr(RouxEventCondition) scope =
        chosen && within ? parse(cli, "--within", within, target, table) : NULL;
    if (!chosen || (within && !scope))
        return false;
    RouxContrast contrast = {table, roux_event_condition_expr(chosen),
                             scope ? roux_event_condition_expr(scope) : NULL,
                             .monitor = &cli->monitor};
    g_autoptr(RouxBuilder) rows = roux_outliers_find(&contrast, &cli->error);
    return rows && describe(cli, &contrast, rows->batch.n_rows) &&
           roux_print_rows_take(roux_reader_of_batch(&rows->batch), output, &cli->error);
}

static int run(RouxCli *cli)
{
    g_auto(RouxEventTarget) target = {0};
    g_auto(RouxRowFlags) output = {.limit = USUAL_ROWS};
    g_autofree char *where = NULL, *within = NULL;
    gboolean json = false;
    const GOptionEntry flags[] = {
        ROUX_EVENT_TARGET_FLAGS(target),
        ROUX_FLAG("where", FILENAME, &where, "The events to explain", "CONDITION"),
        ROUX_FLAG("within", FILENAME, &within, "Compare only among these events", "CONDITION"),
        ROUX_FORMAT_FLAG(output),
        ROUX_FLAG("json", NONE, &json, "The same as --format json", NULL),
        ROUX_FLAG("limit", INT, &output.limit, "Print the best N (0: all; default 10)", "N"),
        {0},
    };
    if (!roux_cli_parse(cli, flags) || !roux_row_flags_check(cli, &output))
        return ROUX_EXIT_USAGE;
    output.format = json ? ROUX_FORMAT_JSON : output.format;
    if (!where) {
        roux_error_set(&cli->error, ROUX_ERROR_USAGE, "\"roux events outliers\" needs --where");
        roux_error_hint(&cli->error, "Say which events to explain, as in --where 'status >= 500'.");
    }
    if (!where || !roux_event_target_find(cli, &target))
        return ROUX_EXIT_USAGE;
    return find_and_print(cli, &target, where, within, &output) ? ROUX_EXIT_DONE : ROUX_EXIT_FAILED;
}

const RouxCommand roux_events_outliers_command = {
    .name = "events outliers",
    .usage = "TABLE",
    .summary = "Rank the values that set some events apart from the rest",
    .details = "Examples:\n"
               "  roux events outliers requests --where 'status >= 500'\n"
               "  roux events outliers requests --where 'latency_ms > 800' \\\n"
               "    --within \"time > now() - INTERVAL '1 hour'\"",
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
