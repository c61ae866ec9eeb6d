#include "cli/events.h"

#include <string.h>

#include "connection/connection.h"
#include "connectors/events/events.h"

#define NAME_PREFIX "events "

static const RouxCommand *const actions[] = {
    &roux_events_ingest_command, &roux_events_tail_command,   &roux_events_stats_command,
    &roux_events_repair_command, &roux_events_retain_command, &roux_events_outliers_command,
    &roux_events_leaf_command,
};

static const RouxConnection *find_connection(const RouxFlow *flow, const char *name,
                                             const RouxDataset *dataset, RouxError **err)
{
    if (!name && dataset && roux_connection_holds_events(dataset->connection))
        return dataset->connection;
    const RouxConnection *connection =
        name ? roux_flow_connection(flow, name, err) : roux_flow_event_store(flow, "-c", err);
    if (!connection || !roux_check_env_is_set(connection->declaration->options, err))
        return NULL;
    if (roux_connection_holds_events(connection))
        return connection;
    roux_error_set(err, ROUX_ERROR_USAGE, "connection \"%s\" is not an event store", name);
    roux_error_hint(err, "An event store's URL is \"events:\" and a folder.");
    return NULL;
}

static bool find_in_flow(RouxCli *cli, RouxEventTarget *target)
{
    target->flow = roux_cli_load_flow(cli);
    if (!target->flow)
        return false;
    const RouxDataset *dataset = roux_flow_dataset(target->flow, target->name, NULL);
    const RouxConnection *connection =
        find_connection(target->flow, target->connection_name, dataset, &cli->error);
    if (!connection)
        return false;
    if (dataset && dataset->connection == connection)
        target->name = dataset->place.name;
    target->settings = connection->settings;
    return true;
}

bool roux_event_target_find(RouxCli *cli, RouxEventTarget *target)
{
    const char *url = target->connection_name;
    target->name = cli->arguments[0];
    target->settings = (RouxConnSettings){.url = url, .base_dir = cli->dir};
    bool is_url = url && g_str_has_prefix(url, roux_events_connector.url_prefixes[0]);
    if (!roux_flow_check_name("table", target->name, &cli->error) ||
        !(is_url || find_in_flow(cli, target)))
        return false;
    g_autoptr(RouxConn) checked =
        roux_conn_open(&roux_events_connector, &target->settings, false, NULL, &cli->error);
    target->dir = checked ? roux_events_dir(&target->settings) : NULL;
    return checked != NULL;
}

void roux_event_target_clear(RouxEventTarget *target)
{
    roux_flow_free(target->flow);
    g_free(target->connection_name);
    g_free(target->dir);
}

/* Each action has flags of its own, so it is found before any are parsed. */
static const RouxCommand *take_action(char **arguments, const char *const *names)
{
    static const char *const take_a_value[] = {"-C", "--directory",  "--var", "--now",
                                               "-c", "--connection", NULL};
    char **word = arguments + 1;
    while (*word && **word == '-')
        word += g_strv_contains(take_a_value, *word) && word[1] ? 2 : 1;
    for (size_t i = 0; *word && names[i]; i++) {
        if (g_str_equal(*word, names[i])) {
            g_free(*word);
            memmove(word, word + 1, (g_strv_length(word + 1) + 1) * sizeof *word);
            return actions[i];
        }
    }
    return NULL;
}

static int run(RouxCli *cli)
{
    const char *names[G_N_ELEMENTS(actions) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        names[i] = actions[i]->name + strlen(NAME_PREFIX);
    const RouxCommand *action = take_action(cli->arguments, names);
    if (action) {
        cli->command = action;
        return action->run(cli);
    }
    g_auto(RouxEventTarget) target = {0};
    if (roux_cli_parse(cli, (const GOptionEntry[]){ROUX_EVENT_TARGET_FLAGS(target), {0}}))
        roux_cli_choose(cli, "the action", cli->arguments[0], names, &(int){0});
    return ROUX_EXIT_USAGE;
}

const RouxCommand roux_events_command = {
    .name = "events",
    .usage = "ingest|tail|stats|repair|retain|outliers TABLE | leaf DIR",
    .summary = "Add to an event table, size it up, or find what sets some rows apart",
    .details = "\"roux events ACTION --help\" has each action's flags.\n\n"
               "Examples:\n"
               "  roux events ingest requests access.jsonl\n"
               "  roux events stats requests\n"
               "  roux events outliers requests --where 'status >= 500'\n"
               "  roux events leaf /data/leaf --port 9001",
    .min_arguments = 1,
    .max_arguments = G_MAXINT,
    .run = run,
};
