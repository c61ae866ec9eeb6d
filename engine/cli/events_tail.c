#include <string.h>

#include "cli/events_input.h"
#include "connection/fleet.h"
#include "connectors/events/events.h"
#include "connectors/files/paths.h"
#include "eventstore/intake/rejects.h"
#include "recipes/events/tail.h"

/* A file has the same name in its mark from whatever folder the command is run, and also after it
 * has been moved together with the store. */
static char *name_from(const char *base, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    size_t length = strlen(base);
    bool is_within = g_str_has_prefix(whole, base) && whole[length] == '/';
    return g_strdup(is_within ? whole + length + 1 : whole);
}

static char **read_patterns(RouxCli *cli, const char *base)
{
    g_autoptr(GStrvBuilder) patterns = g_strv_builder_new();
    for (char **path = cli->arguments + 1; *path; path++) {
        g_autofree char *pattern = name_from(base, *path);
        g_autoptr(RouxError) error = NULL;
        g_autoptr(GPtrArray) matches = roux_files_match(base, pattern, &error);
        if (g_str_equal(*path, "-") || !g_utf8_validate(pattern, -1, NULL)) {
            roux_error_set(&cli->error, ROUX_ERROR_USAGE,
                           "only files with names in UTF-8 can be followed");
            roux_error_hint(&cli->error, "For standard input, use \"roux events ingest\".");
            return NULL;
        }
        if (!matches && error->code == ROUX_ERROR_NOT_FOUND)
            roux_monitor_notice(&cli->monitor, "%s; waiting for it", error->message);
        g_strv_builder_add(patterns, pattern);
    }
    return g_strv_builder_end(patterns);
}

static bool check_target(const RouxEventTarget *target, RouxError **err)
{
    if (!roux_events_check_writable(&target->settings, err))
        return false;
    if (!roux_has_leaves(&target->settings))
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED,
                   "\"roux events tail\" cannot write to a connection with \"leaves\"");
    return roux_error_hint(err, "Run it on a leaf's own folder, with -c events:DIR.");
}

static bool follow(RouxCli *cli, const RouxEventInput *input)
{
    const RouxEventTarget *target = &input->target;
    g_autofree char *store = g_canonicalize_filename(target->dir, NULL);
    g_autofree char *base = g_path_get_dirname(store);
    g_auto(GStrv) patterns = read_patterns(cli, base);
    if (!patterns)
        return false;
    RouxLogs logs = {base, (const char *const *)patterns, input->options, .may_be_absent = true};
    RouxTail tail = {target->dir, target->name, logs, input->rules};
    RouxIntakeCounts counts = {0};
    bool has_followed = roux_tail_run(&tail, &cli->monitor, &counts, &cli->error);
    g_autofree char *rejects_path = roux_event_rejects_path(target->dir, target->name);
    roux_event_input_print(input, counts, rejects_path);
    return has_followed;
}

static int run(RouxCli *cli)
{
    g_auto(RouxEventInput) input = {0};
    if (!roux_event_input_parse(cli, &input))
        return ROUX_EXIT_USAGE;
    return check_target(&input.target, &cli->error) && follow(cli, &input) ? ROUX_EXIT_DONE
                                                                           : roux_cli_failure(cli);
}

const RouxCommand roux_events_tail_command = {
    .name = "events tail",
    .usage = "TABLE FILE...",
    .summary = "Follow files through rotation, and add each of their lines once",
    .details = "It runs until SIGTERM or Ctrl-C, and next time goes on from where it was.\n"
               "Quote a glob, so that it also matches files that come later.\n\n"
               "Examples:\n"
               "  roux events tail requests /var/log/app.log\n"
               "  roux events tail requests 'logs/*.jsonl' --time ts -c events:store",
    .min_arguments = 2,
    .max_arguments = G_MAXINT,
    .run = run,
};
