#include <inttypes.h>

#include "cli/cli.h"
#include "cli/terminal.h"
#include "schedule/inputs.h"
#include "schedule/manifest.h"
#include "schedule/turn.h"

enum { DEFAULT_COUNT = 5, UNSET = INT_MIN };

typedef struct {
    gboolean json, once;
    int count;
    char *load_timeout;
} Flags;

static void append_items(GString *text, const json_t *schedule, const char *list,
                         const char *before, const char *after)
{
    const char *item;
    for (size_t i = 0; (item = roux_options_item(schedule, list, i)); i++)
        g_string_append_printf(text, "%s%s%s%s", text->len ? ", " : "", before, item, after);
}

static void add_row(RouxBuilder *listing, const json_t *schedule)
{
    g_autoptr(GString) when = g_string_new(roux_options_text(schedule, "cron", NULL));
    if (when->len)
        g_string_append_printf(when, " %s", roux_options_text(schedule, "zone", ""));
    append_items(when, schedule, "on_change", "", " changes");
    append_items(when, schedule, "after", "after ", "");
    g_autoptr(GString) builds = g_string_new(NULL);
    append_items(builds, schedule, "build", "", "");
    append_items(builds, schedule, "tags", "tag ", "");
    if (builds->len && roux_options_boolean(schedule, "downstream", false))
        g_string_append(builds, " and downstream");
    const json_t *last = json_object_get(schedule, "last_run");
    g_autofree char *last_run =
        g_strdup_printf("%" PRId64 " %s", roux_options_integer(last, "run", 0),
                        roux_options_text(last, "status", ""));
    roux_listing_add(listing, (const char *[]){roux_options_text(schedule, "name", NULL), when->str,
                                               builds->len ? builds->str : "everything",
                                               roux_options_text(schedule, "next", NULL),
                                               json_is_object(last) ? last_run : NULL});
}

static int list(RouxCli *cli, const RouxFlow *flow, bool json)
{
    g_autoptr(json_t) all = json_array();
    g_autoptr(RouxBuilder) listing =
        roux_listing_new((const char *[]){"schedule", "when", "builds", "next", "last run", NULL});
    for (size_t i = 0; i < flow->schedules->len; i++) {
        const RouxSchedule *schedule = flow->schedules->pdata[i];
        int64_t next_us = roux_turn_next(flow->dir, schedule, cli->now_us);
        json_t *item = roux_schedule_describe(schedule);
        json_object_update_new(
            item, json_pack("{so? so?}", "next",
                            next_us == ROUX_NEVER ? NULL : roux_instant_to_json(next_us),
                            "last_run", roux_turn_last_run(flow->dir, schedule->name)));
        json_array_append_new(all, item);
        add_row(listing, item);
    }
    if (json)
        roux_cli_print_json(all);
    else
        roux_listing_print(listing);
    return ROUX_EXIT_DONE;
}

static int print_next(RouxCli *cli, const RouxSchedule *schedule, int count)
{
    if (!schedule->cron_line) {
        roux_error_set(&cli->error, ROUX_ERROR_USAGE, "schedule \"%s\" has no cron line",
                       schedule->name);
        roux_error_hint(&cli->error, "\"roux schedule list\" shows what triggers it.");
        return ROUX_EXIT_USAGE;
    }
    int64_t us = cli->now_us;
    while (count-- > 0 && !*cli->interrupted &&
           (us = roux_schedule_next(schedule, us)) != ROUX_NEVER) {
        g_autoptr(json_t) instant = roux_instant_to_json(us);
        puts(json_string_value(instant));
    }
    return ROUX_EXIT_DONE;
}

static int print_versions(RouxCli *cli, const RouxFlow *flow, const RouxSchedule *schedule)
{
    g_autoptr(RouxWarehouse) warehouse = roux_warehouse_new(flow);
    RouxSession session = roux_cli_session(cli, warehouse, ROUX_ACCESS_LOOK);
    g_autoptr(json_t) versions = roux_inputs_measure(&session, schedule);
    if (!roux_monitor_check(&cli->monitor, &cli->error))
        return ROUX_EXIT_FAILED;
    roux_cli_print_json(versions);
    return ROUX_EXIT_DONE;
}

static int print_manifest(const RouxFlow *flow)
{
    g_autoptr(json_t) manifest = roux_manifest_of_flow(flow);
    roux_cli_print_json(manifest);
    return ROUX_EXIT_DONE;
}

static int run_scheduler(RouxCli *cli, const Flags *flags)
{
    RouxSchedulerSettings settings = roux_cli_scheduler_settings(cli);
    if (!roux_cli_duration(cli, "--load-timeout", flags->load_timeout, &settings.load_seconds))
        return ROUX_EXIT_USAGE;
    size_t n_failed = 0;
    if (flags->once ? !roux_scheduler_run_once(&settings, &n_failed, &cli->error)
                    : !roux_scheduler_run(&settings, &cli->error))
        return roux_cli_failure(cli);
    return n_failed ? ROUX_EXIT_FAILED : ROUX_EXIT_DONE;
}

/* The last two are what the scheduler asks of its children. */
enum { LIST, NEXT, RUN, MANIFEST, VERSIONS };
static const char *const actions[] = {"list", "next", "run", "manifest", "versions", NULL};

static bool check_usage(RouxCli *cli, int action, const Flags *flags)
{
    const struct {
        const char *name;
        int action;
        bool is_given;
    } owners[] = {{"--json", LIST, flags->json},
                  {"--count", NEXT, flags->count != UNSET},
                  {"--once", RUN, flags->once},
                  {"--load-timeout", RUN, flags->load_timeout != NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(owners); i++)
        if (owners[i].is_given && owners[i].action != action)
            return roux_error_set(&cli->error, ROUX_ERROR_USAGE, "%s is for \"roux schedule %s\"",
                                  owners[i].name, actions[owners[i].action]);
    bool needs_name = action == NEXT || action == VERSIONS;
    if (needs_name != (g_strv_length(cli->arguments) == 2)) {
        roux_error_set(&cli->error, ROUX_ERROR_USAGE,
                       "\"roux schedule %s\" takes %s schedule's name", actions[action],
                       needs_name ? "a" : "no");
        return roux_error_hint(&cli->error, "See \"roux schedule --help\".");
    }
    return flags->count == UNSET || roux_cli_check_least(cli, "--count", flags->count, 1);
}

static int act(RouxCli *cli, int action, const Flags *flags)
{
    if (action == RUN)
        return run_scheduler(cli, flags);
    g_autoptr(RouxFlow) flow = roux_cli_load_flow(cli);
    if (!flow)
        return ROUX_EXIT_USAGE;
    if (action == LIST)
        return list(cli, flow, flags->json);
    if (action == MANIFEST)
        return print_manifest(flow);
    const RouxSchedule *schedule =
        roux_schedule_find(flow->schedules, cli->arguments[1], &cli->error);
    if (!schedule)
        return ROUX_EXIT_USAGE;
    if (action == VERSIONS)
        return print_versions(cli, flow, schedule);
    return print_next(cli, schedule, flags->count == UNSET ? DEFAULT_COUNT : flags->count);
}

static int run(RouxCli *cli)
{
    Flags flags = {.count = UNSET};
    const GOptionEntry entries[] = {
        ROUX_FLAG("json", NONE, &flags.json, "list: print the schedules in JSON", NULL),
        ROUX_FLAG("count", INT, &flags.count, "next: print N firings (default 5)", "N"),
        ROUX_FLAG("once", NONE, &flags.once, "run: run what is due, then exit", NULL),
        ROUX_FLAG("load-timeout", FILENAME, &flags.load_timeout,
                  "run: how long flow.lua may take to load (default 15s)", "TIME"),
        {0},
    };
    int action = LIST;
    bool is_valid = roux_cli_parse(cli, entries) &&
                    roux_cli_choose(cli, "the action", cli->arguments[0], actions, &action) &&
                    check_usage(cli, action, &flags);
    int status = is_valid ? act(cli, action, &flags) : ROUX_EXIT_USAGE;
    g_free(flags.load_timeout);
    return status;
}

const RouxCommand roux_schedule_command = {
    .name = "schedule",
    .usage = "list | next NAME | run",
    .summary = "List the schedules, show when one fires, or run them",
    .details = "\"run\" stays in the foreground until SIGTERM or Ctrl-C.\n\n"
               "Examples:\n"
               "  roux schedule list\n"
               "  roux schedule next nightly --count 3\n"
               "  roux schedule run\n"
               "  roux schedule run --once --now 2026-01-31T02:30:00Z",
    .max_arguments = 2,
    .run = run,
};
