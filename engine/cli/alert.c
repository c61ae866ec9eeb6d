#include <math.h>

#include "base/text.h"
#include "cli/cli.h"
#include "cli/terminal.h"
#include "schedule/measure.h"
#include "schedule/verdict.h"
#include "schedule/watch.h"

/* The last is what the scheduler asks of its children. */
enum { LIST, CHECK, MEASURE };
static const char *const actions[] = {"list", "check", "measure", NULL};

static char *number_text(const json_t *group, const char *name)
{
    double number = roux_number_in(group, name);
    return isnan(number) ? NULL : g_strdup_printf("%.10g", number);
}

static char *note_on(const json_t *alert, const json_t *group)
{
    const char *note = roux_options_text(alert, "error", roux_options_text(group, "doubt", NULL));
    int64_t n_unsent = roux_options_integer(alert, "unsent", 0);
    if (!json_is_string(json_object_get(alert, "checked_at")))
        return g_strdup("never checked");
    g_autofree char *unsent = roux_count_of(n_unsent, "message waits", "messages wait");
    return n_unsent ? g_strjoin("; ", unsent, note, NULL) : g_strdup(note);
}

/* `group` is NULL for an alert that has none. */
static void list_group(RouxBuilder *listing, const json_t *alert, const json_t *group)
{
    bool is_outdated = roux_options_boolean(alert, "is_failing", false) &&
                       g_str_equal(roux_options_text(group, "state", ""), "ok");
    g_autofree char *value = number_text(group, "value"), *note = note_on(alert, group);
    const char *state = roux_options_text(group ? group : alert, "state", NULL);
    roux_listing_add(
        listing, (const char *[]){
                     roux_options_text(alert, "name", NULL),
                     roux_options_text(group, "label", NULL), is_outdated ? "unknown" : state,
                     value, is_outdated ? NULL : roux_options_text(group, "since", NULL), note});
}

static void print_list(const json_t *alerts)
{
    g_autoptr(RouxBuilder) listing = roux_listing_new(
        (const char *[]){"alert", "group", "state", ">value", "since", "note", NULL});
    for (size_t i = 0; i < json_array_size(alerts); i++) {
        const json_t *alert = json_array_get(alerts, i), *groups = json_object_get(alert, "groups");
        for (size_t j = 0; j < MAX(json_array_size(groups), 1); j++)
            list_group(listing, alert, json_array_get(groups, j));
    }
    roux_listing_print(listing);
}

static json_t *judge_groups(const RouxAlert *alert, const json_t *measurement)
{
    json_t *groups = json_array(), *measured;
    const char *label;
    json_object_foreach (json_object_get(measurement, "groups"), label, measured) {
        RouxVerdict verdict = roux_verdict_of(alert, measurement, label, NULL);
        const char *word = verdict.doubt ? "unknown" : verdict.is_alarming ? "alarming" : "ok";
        json_t *group = json_pack("{ss sO ss}", "label", label, "key",
                                  json_object_get(measured, "key"), "verdict", word);
        json_object_update_new(group, roux_verdict_to_json(verdict));
        json_array_append_new(groups, group);
    }
    return json_pack("{ss sO sO sO so}", "name", alert->name, "from",
                     json_object_get(measurement, "from"), "to", json_object_get(measurement, "to"),
                     "coverage", json_object_get(measurement, "coverage"), "groups", groups);
}

static void print_check(const RouxAlert *alert, const json_t *check)
{
    g_autofree char *condition = roux_alert_condition(alert);
    printf("%s, from %s to %s\n", condition, roux_options_text(check, "from", ""),
           roux_options_text(check, "to", ""));
    g_autoptr(RouxBuilder) listing = roux_listing_new(
        (const char *[]){"group", "verdict", ">value", ">expected", ">spread", "note", NULL});
    const json_t *groups = json_object_get(check, "groups");
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        g_autofree char *value = number_text(group, "value");
        g_autofree char *expected = number_text(group, "expected");
        g_autofree char *spread = number_text(group, "spread");
        roux_listing_add(listing, (const char *[]){roux_options_text(group, "label", NULL),
                                                   roux_options_text(group, "verdict", NULL), value,
                                                   expected, spread,
                                                   roux_options_text(group, "doubt", NULL)});
    }
    roux_listing_print(listing);
}

static json_t *measure(RouxCli *cli, const RouxFlow *flow, const RouxAlert *alert)
{
    g_autoptr(RouxWarehouse) warehouse = roux_warehouse_new(flow);
    RouxSession session = roux_cli_session(cli, warehouse, ROUX_ACCESS_QUERY);
    json_t *measurement = roux_alert_measure(&session, alert, &cli->error);
    roux_session_clear(&session, false);
    return measurement;
}

static int check(RouxCli *cli, const RouxFlow *flow, int action, bool json)
{
    const RouxAlert *alert = roux_alert_find(flow->alerts, cli->arguments[1], &cli->error);
    if (!alert)
        return ROUX_EXIT_USAGE;
    g_autoptr(json_t) measurement = measure(cli, flow, alert);
    if (!measurement)
        return ROUX_EXIT_FAILED;
    g_autoptr(json_t) judged = action == CHECK ? judge_groups(alert, measurement) : NULL;
    if (!judged)
        json_dumpf(measurement, stdout, JSON_COMPACT); /* with every digit */
    else if (json)
        roux_cli_print_json(judged);
    else
        print_check(alert, judged);
    return ROUX_EXIT_DONE;
}

static int list(RouxCli *cli, const RouxFlow *flow, bool json)
{
    g_autoptr(json_t) alerts = roux_watch_describe_all(flow->dir, flow->alerts, true, &cli->error);
    if (!alerts)
        return ROUX_EXIT_FAILED;
    if (json)
        roux_cli_print_json(alerts);
    else
        print_list(alerts);
    return ROUX_EXIT_DONE;
}

static bool check_usage(RouxCli *cli, int action)
{
    if ((action != LIST) == (g_strv_length(cli->arguments) == 2))
        return true;
    roux_error_set(&cli->error, ROUX_ERROR_USAGE, "\"roux alert %s\" takes %s alert's name",
                   actions[action], action == LIST ? "no" : "an");
    return roux_error_hint(&cli->error, "See \"roux alert --help\".");
}

static int run(RouxCli *cli)
{
    gboolean json = false;
    const GOptionEntry flags[] = {ROUX_FLAG("json", NONE, &json, "Print JSON", NULL), {0}};
    int action = LIST;
    if (!roux_cli_parse(cli, flags) ||
        !roux_cli_choose(cli, "the action", cli->arguments[0], actions, &action) ||
        !check_usage(cli, action))
        return ROUX_EXIT_USAGE;
    g_autoptr(RouxFlow) flow = roux_cli_load_flow(cli);
    if (!flow)
        return ROUX_EXIT_USAGE;
    return action == LIST ? list(cli, flow, json) : check(cli, flow, action, json);
}

const RouxCommand roux_alert_command = {
    .name = "alert",
    .usage = "list | check NAME",
    .summary = "Show how the alerts stand, or try one without telling anyone",
    .details = "It is \"roux schedule run\", or \"roux serve\", that checks them and tells.\n\n"
               "Examples:\n"
               "  roux alert list\n"
               "  roux alert check errors --now 2026-01-15T14:10:00Z",
    .max_arguments = 2,
    .run = run,
};
