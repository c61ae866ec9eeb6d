#include <float.h>
#include <math.h>

#include "base/calendar.h"
#include "base/text.h"
#include "cli/events.h"
#include "cli/terminal.h"
#include "connectors/events/tables.h"
#include "connectors/leaves/spread.h"
#include "eventstore/archive/archive.h"
#include "eventstore/kinds.h"
#include "eventstore/store/summary.h"
#include "roux/options.h"

/* The names whose bits are set. */
static json_t *names_to_json(const char *const *names, size_t n, unsigned bits)
{
    json_t *list = json_array();
    for (size_t i = 0; i < n; i++)
        if (bits >> i & 1)
            json_array_append_new(list, json_string(names[i]));
    return list;
}

static json_t *field_to_json(const char *name, const RouxFieldSummary *field, int64_t n_rows)
{
    return json_pack("{ss so sI sf sI so}", "name", name, "types",
                     roux_datum_kinds_to_json(field->kinds), "rows", (json_int_t)field->n_values,
                     "share", (double)field->n_values / (double)n_rows, "bytes",
                     (json_int_t)field->n_bytes, "encodings",
                     names_to_json(roux_encoding_names, ROUX_N_ENCODINGS, field->encodings));
}

static json_t *to_json(const RouxEventTable *table, const RouxTableSummary *summary)
{
    json_t *fields = json_array(), *damage = json_array();
    for (size_t i = 0; i < table->n_fields; i++)
        if (summary->fields[i].n_values)
            json_array_append_new(
                fields, field_to_json(table->fields[i].name, &summary->fields[i], summary->n_rows));
    for (size_t i = 0; i < summary->damage->len; i++) {
        g_autofree char *sentence = g_utf8_make_valid(summary->damage->pdata[i], -1);
        json_array_append_new(damage, json_string(sentence));
    }
    int64_t n_stored = summary->n_rows + summary->n_lost_rows;
    double n_events = MIN(summary->n_events, DBL_MAX);
    bool is_whole = n_events == floor(n_events) && n_events < 0x1p53;
    return json_pack("{ss sI so sI so? so? sI so? so sI so}", "table", table->name, "rows",
                     (json_int_t)summary->n_rows, "events",
                     is_whole ? json_integer((json_int_t)n_events) : json_real(n_events), "blocks",
                     (json_int_t)summary->n_blocks, "from",
                     summary->n_rows ? roux_instant_to_json(summary->min_time) : NULL, "to",
                     summary->n_rows ? roux_instant_to_json(summary->max_time) : NULL, "bytes",
                     (json_int_t)table->n_bytes, "bytes_per_event",
                     n_stored ? json_real((double)table->n_bytes / (double)n_stored) : NULL,
                     "fields", fields, "rows_lost", (json_int_t)summary->n_lost_rows, "damage",
                     damage);
}

static char *count_of(const json_t *object, const char *member)
{
    double count = json_number_value(json_object_get(object, member));
    return count < 0x1p63 ? roux_count_text(llround(count)) : g_strdup_printf("%g", count);
}

static char *join(const json_t *names)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(names); i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "",
                               json_string_value(json_array_get(names, i)));
    return g_string_free(out, false);
}

static void print_totals(const json_t *stats)
{
    g_autofree char *rows = count_of(stats, "rows"), *events = count_of(stats, "events");
    g_autofree char *blocks = count_of(stats, "blocks"), *bytes = count_of(stats, "bytes");
    printf("rows    %s\n", rows);
    if (!g_str_equal(rows, events))
        printf("events  %s, weighted by " ROUX_RATE_FIELD "\n", events);
    if (json_is_string(json_object_get(stats, "from")))
        printf("time    %s to %s\n", roux_options_text(stats, "from", ""),
               roux_options_text(stats, "to", ""));
    printf("blocks  %s\nbytes   %s", blocks, bytes);
    const json_t *each = json_object_get(stats, "bytes_per_event");
    if (json_is_real(each))
        printf(" (%.1f an event)", json_real_value(each));
    putchar('\n');
}

static void print_fields(const json_t *fields)
{
    g_autoptr(RouxBuilder) listing = roux_listing_new(
        (const char *const[]){"field", "types", ">rows", ">bytes", "encodings", NULL});
    size_t i;
    const json_t *field;
    json_array_foreach (fields, i, field) {
        g_autofree char *types = join(json_object_get(field, "types"));
        g_autofree char *encodings = join(json_object_get(field, "encodings"));
        g_autofree char *bytes = count_of(field, "bytes");
        /* Rounded down, so that 100% means all. */
        double percent = floor(json_real_value(json_object_get(field, "share")) * 100 + 1e-9);
        g_autofree char *share = percent < 1 ? g_strdup("<1%") : g_strdup_printf("%.0f%%", percent);
        roux_listing_add(listing, (const char *const[]){roux_options_text(field, "name", ""), types,
                                                        share, bytes, encodings});
    }
    if (i == 0)
        return;
    putchar('\n');
    roux_listing_print(listing);
}

static bool check_is_intact(const RouxTableSummary *summary, const char *name, RouxError **err)
{
    if (summary->damage->len == 0)
        return true;
    fflush(stdout);
    for (size_t i = 0; i < summary->damage->len; i++)
        roux_print_said(NULL, ROUX_SAY_NOTICE, summary->damage->pdata[i]);
    g_autofree char *count = roux_count_of(summary->n_lost_rows, "row", "rows");
    roux_error_set(err, ROUX_ERROR_DATA, "event table \"%s\" is damaged: %s cannot be read", name,
                   count);
    return roux_error_hint(err, ROUX_REPAIR_HINT, name);
}

static int run(RouxCli *cli)
{
    g_auto(RouxEventTarget) target = {0};
    gboolean wants_json = false;
    const GOptionEntry flags[] = {
        ROUX_EVENT_TARGET_FLAGS(target),
        ROUX_FLAG("json", NONE, &wants_json, "Print it as JSON", NULL),
        {0},
    };
    if (!roux_cli_parse(cli, flags) || !roux_event_target_find(cli, &target))
        return ROUX_EXIT_USAGE;
    g_autoptr(RouxEventTable) table =
        roux_events_open_table(&target.settings, target.name, &cli->monitor, &cli->error);
    if (!table)
        return roux_cli_failure(cli);
    RouxFleet fleet = roux_fleet_of(&target.settings);
    g_autoptr(RouxTableSummary) summary =
        table->remote ? roux_spread_table_summarise(&fleet, table, &cli->monitor, &cli->error)
                      : roux_table_summarise(table, &cli->monitor, &cli->error);
    if (!summary)
        return roux_cli_failure(cli);
    if (roux_archive_of(table))
        roux_monitor_notice(&cli->monitor, "the events in archive \"%s\" are not counted here",
                            roux_archive_text(roux_archive_of(table), "table"));
    g_autoptr(json_t) stats = to_json(table, summary);
    if (wants_json) {
        roux_cli_print_json(stats);
    } else {
        print_totals(stats);
        print_fields(json_object_get(stats, "fields"));
    }
    return check_is_intact(summary, table->name, &cli->error) ? ROUX_EXIT_DONE : ROUX_EXIT_FAILED;
}

const RouxCommand roux_events_stats_command = {
    .name = "events stats",
    .usage = "TABLE",
    .summary = "Show an event table's size, fields and encodings, and check it for damage",
    .details = "It reads every block. The exit status is 1 if any is damaged.\n\n"
               "Examples:\n"
               "  roux events stats requests\n"
               "  roux events stats requests -c events:store --json",
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
