#include "cli/events.h"
#include "recipes/events/policy.h"
#include "recipes/events/retain.h"

/* Says each notice under a table's name. */
typedef struct {
    RouxMonitor *monitor;
    const char *table;
} Label;

static void say(void *data, G_GNUC_UNUSED RouxSay kind, const char *text)
{
    const Label *label = data;
    roux_monitor_notice(label->monitor, "%s: %s", label->table, text);
}

static bool retain(RouxCli *cli, const RouxFlow *flow, const RouxDataset *dataset, json_t *report,
                   RouxError **err)
{
    RouxMonitor monitor = {
        .parent = &cli->monitor, .say = say, .data = &(Label){&cli->monitor, dataset->name}};
    RouxRetained outcome = {0};
    bool is_done = roux_events_retain(flow, dataset, cli->now_us, &monitor, &outcome, err);
    roux_event_policy_tell(&outcome, &monitor);
    json_array_append_new(report, json_pack("{ss sI sI sI}", "table", dataset->name, "expired",
                                            (json_int_t)outcome.n_expired, "thinned",
                                            (json_int_t)outcome.n_thinned, "evicted",
                                            (json_int_t)outcome.n_evicted));
    return is_done || roux_error_wrap(err, "the retention of \"%s\" failed", dataset->name);
}

/* One table's failure does not let the others grow. The last is the command's. */
static void retain_all(RouxCli *cli, const RouxFlow *flow, const RouxDataset *only, json_t *report)
{
    for (size_t i = 0; i < flow->datasets->len && !*cli->interrupted; i++) {
        const RouxDataset *dataset = flow->datasets->pdata[i];
        bool is_chosen =
            only ? dataset == only
                 : roux_dataset_has_retention(dataset) && !dataset->connection->settings.read_only;
        RouxError *error = NULL;
        if (!is_chosen || retain(cli, flow, dataset, report, &error))
            continue;
        g_autofree char *earlier = cli->error ? roux_error_format(cli->error) : NULL;
        if (earlier)
            roux_monitor_notice(&cli->monitor, "%s", earlier);
        roux_error_free(cli->error);
        cli->error = error;
    }
}

static const RouxDataset *find_dataset(const RouxFlow *flow, const char *name, RouxError **err)
{
    const RouxDataset *dataset = roux_flow_dataset(flow, name, err);
    if (!dataset || roux_dataset_has_retention(dataset))
        return dataset;
    roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is not an event table with retention", name);
    roux_error_hint(err, "Give it retain, max_size or thin in flow.lua.");
    return NULL;
}

static int run(RouxCli *cli)
{
    gboolean wants_json = false;
    const GOptionEntry flags[] = {
        ROUX_FLAG("json", NONE, &wants_json, "Print the counts as JSON", NULL),
        {0},
    };
    g_autoptr(RouxFlow) flow = roux_cli_parse(cli, flags) ? roux_cli_load_flow(cli) : NULL;
    const char *name = flow ? cli->arguments[0] : NULL;
    const RouxDataset *only = name ? find_dataset(flow, name, &cli->error) : NULL;
    if (!flow || (name && !only))
        return ROUX_EXIT_USAGE;
    g_autoptr(json_t) report = json_array();
    retain_all(cli, flow, only, report);
    if (wants_json)
        roux_cli_print_json(report);
    return cli->error ? roux_cli_failure(cli) : ROUX_EXIT_DONE;
}

const RouxCommand roux_events_retain_command = {
    .name = "events retain",
    .usage = "[TABLE]",
    .summary = "Drop and thin old events, as flow.lua says",
    .details = "It applies retain, thin and max_size to one dataset, or to all that have them.\n"
               "\"roux serve\" does this by itself.\n\n"
               "Examples:\n"
               "  roux events retain\n"
               "  roux events retain requests --json",
    .max_arguments = 1,
    .run = run,
};
