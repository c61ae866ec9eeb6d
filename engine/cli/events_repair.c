#include "cli/events.h"
#include "cli/terminal.h"
#include "connection/fleet.h"
#include "connectors/events/ledger.h"
#include "eventstore/store/folder.h"
#include "eventstore/store/writer.h"

static int run(RouxCli *cli)
{
    g_auto(RouxEventTarget) target = {0};
    const GOptionEntry flags[] = {ROUX_EVENT_TARGET_FLAGS(target), {0}};
    if (!roux_cli_parse(cli, flags) || !roux_event_target_find(cli, &target))
        return ROUX_EXIT_USAGE;
    if (!roux_check_no_leaves(&target.settings, "\"roux events repair\"", &cli->error)) {
        roux_error_hint(&cli->error, "Run it where the leaf is, with -c events:DIR.");
        return ROUX_EXIT_USAGE;
    }
    g_autoptr(json_t) state = roux_events_state_after_ingest();
    g_auto(GStrv) damage =
        roux_event_table_repair(target.dir, target.name, state, &cli->monitor, &cli->error);
    if (!damage)
        return roux_cli_failure(cli);
    for (size_t i = 0; damage[i]; i++)
        roux_print_said(NULL, ROUX_SAY_NOTICE, damage[i]);
    g_autofree char *folder = roux_folder_path(target.dir, target.name, NULL);
    g_autofree char *outcome =
        damage[0]
            ? g_strdup_printf("%s: what is left of the damaged parts is in %s/" ROUX_ASIDE_FOLDER,
                              target.name, folder)
            : g_strdup_printf("%s: nothing is damaged", target.name);
    roux_print_labelled(stderr, ROUX_GREEN, damage[0] ? "repaired" : "checked", outcome);
    return ROUX_EXIT_DONE;
}

const RouxCommand roux_events_repair_command = {
    .name = "events repair",
    .usage = "TABLE",
    .summary = "Set aside the damaged parts of an event table",
    .details = "Their events are given up, and answers have full coverage again. The files go to\n"
               "the folder damaged/ in the table's own.\n\n"
               "Examples:\n"
               "  roux events repair requests",
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
