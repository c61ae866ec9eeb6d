/* What every command does first and last. */
#include "cli/cli.h"

#include <string.h>

#include "api/builtins.h"
#include "base/duration.h"
#include "base/suggest.h"
#include "base/value.h"
#include "cli/terminal.h"

static bool set_clock(RouxCli *cli, const char *now)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    RouxValue value = now ? roux_value_text(now, strlen(now))
                          : roux_value_i64(ROUX_TIMESTAMPTZ, g_get_real_time());
    if (!roux_value_cast(&value, roux_type(ROUX_TIMESTAMPTZ), scratch, &value, NULL)) {
        roux_error_set(&cli->error, ROUX_ERROR_USAGE, "--now %s is not an instant", now);
        return roux_error_hint(&cli->error, "Write it as in 2026-01-31T08:00:00Z.");
    }
    cli->now_us = value.i64;
    cli->is_clock_set = now != NULL;
    return true;
}

static void suggest_flag(RouxCli *cli, const GOptionEntry *const tables[2], const char *message)
{
    const char *typed = strstr(message, "--");
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < 2; i++)
        for (const GOptionEntry *flag = tables[i]; flag && flag->long_name; flag++)
            g_ptr_array_add(names, g_strconcat("--", flag->long_name, NULL));
    const char *nearest =
        typed ? roux_nearest_name(typed, (const char *const *)names->pdata, names->len) : NULL;
    if (nearest && !g_str_equal(nearest, typed))
        roux_error_hint(&cli->error, "Did you mean %s?", nearest);
}

static bool check_count(RouxCli *cli)
{
    const RouxCommand *command = cli->command;
    int n = (int)g_strv_length(cli->arguments);
    if (n >= command->min_arguments && n <= command->max_arguments)
        return true;
    return roux_error_set(&cli->error, ROUX_ERROR_USAGE, "too %s arguments for \"roux %s%s%s\"",
                          n < command->min_arguments ? "few" : "many", command->name,
                          *command->usage ? " " : "", command->usage);
}

bool roux_cli_parse(RouxCli *cli, const GOptionEntry *flags)
{
    const RouxCommand *command = cli->command;
    g_autofree char *now = NULL;
    char **rest = NULL;
    const GOptionEntry common[] = {
        {"directory", 'C', 0, G_OPTION_ARG_FILENAME, &cli->dir, "The flow's folder", "DIR"},
        ROUX_FLAG("var", FILENAME_ARRAY, &cli->overrides, "Set a variable", "NAME=VALUE"),
        ROUX_FLAG("now", FILENAME, &now, "Set the clock", "INSTANT"),
        ROUX_FLAG(G_OPTION_REMAINING, FILENAME_ARRAY, &rest, NULL, command->usage),
        {0},
    };
    g_autofree char *program = g_strconcat("roux ", command->name, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, command->details);
    if (flags)
        g_option_context_add_main_entries(context, flags, NULL);
    g_option_context_add_main_entries(context, common, NULL);

    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &cli->arguments, &error)) {
        error->message[0] = g_ascii_tolower(error->message[0]);
        roux_error_set(&cli->error, ROUX_ERROR_USAGE, "%s", error->message);
        suggest_flag(cli, (const GOptionEntry *const[]){flags, common}, error->message);
    }
    g_strfreev(cli->arguments);
    cli->arguments = rest ? rest : g_new0(char *, 1);
    return (!error && check_count(cli) && set_clock(cli, now)) ||
           roux_error_hint(&cli->error, "See \"%s --help\".", program);
}

bool roux_cli_choose(RouxCli *cli, const char *flag, const char *value, const char *const *choices,
                     int *index)
{
    for (*index = 0; choices[*index]; ++*index)
        if (!value || g_str_equal(value, choices[*index]))
            return true;
    roux_error_set(&cli->error, ROUX_ERROR_USAGE, "%s cannot be \"%s\"", flag, value);
    return roux_error_suggest(&cli->error, value, choices, (size_t)*index);
}

bool roux_cli_check_least(RouxCli *cli, const char *flag, int value, int least)
{
    return value >= least ||
           roux_error_set(&cli->error, ROUX_ERROR_USAGE, "%s must be %d or more", flag, least);
}

bool roux_cli_duration(RouxCli *cli, const char *flag, const char *value, double *seconds)
{
    g_autoptr(json_t) text = json_string_nocheck(value);
    return !text || roux_duration_from_json(text, seconds, &cli->error) ||
           roux_error_wrap(&cli->error, "%s", flag);
}

const char *roux_cli_dir(const RouxCli *cli)
{
    return cli->dir ? cli->dir : ".";
}

RouxFlow *roux_cli_load_flow(RouxCli *cli)
{
    return roux_flow_load(&roux_builtins, roux_cli_dir(cli), cli->overrides, &cli->monitor,
                          &cli->error);
}

RouxSession roux_cli_session(RouxCli *cli, RouxWarehouse *warehouse, RouxAccess access)
{
    return (RouxSession){
        .warehouse = warehouse, .monitor = &cli->monitor, .access = access, .now_us = cli->now_us};
}

static void print_log(G_GNUC_UNUSED void *data, const char *schedule, bool is_error,
                      const char *text)
{
    g_autofree char *line = schedule ? g_strjoin(": ", schedule, text, NULL) : g_strdup(text);
    roux_print_labelled(stderr, ROUX_RED, is_error ? "error:" : NULL, line);
}

RouxSchedulerSettings roux_cli_scheduler_settings(RouxCli *cli)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *dir = g_canonicalize_filename(roux_cli_dir(cli), NULL);
    return (RouxSchedulerSettings){
        .program = program ? g_intern_string(program) : "roux",
        .dir = g_intern_string(dir),
        .overrides = cli->overrides,
        .now_us = cli->now_us,
        .load_seconds = ROUX_DEFAULT_LOAD_SECONDS,
        .interrupted = cli->interrupted,
        .log = print_log,
    };
}

int roux_cli_failure(const RouxCli *cli)
{
    return cli->error->code == ROUX_ERROR_USAGE ? ROUX_EXIT_USAGE : ROUX_EXIT_FAILED;
}

void roux_cli_report(RouxError **err)
{
    if (!*err)
        return;
    g_autofree char *report = roux_error_format(*err);
    roux_print_labelled(stderr, ROUX_RED, "error:", report);
    g_clear_pointer(err, roux_error_free);
}

void roux_cli_print_json(const json_t *json)
{
    json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
}
