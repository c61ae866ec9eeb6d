#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/suggest.h"
#include "cli/cli.h"
#include "cli/terminal.h"
#include "notebook/lua_cell.h"

static const RouxCommand *const commands[] = {
    &roux_init_command,    &roux_build_command,    &roux_status_command,      &roux_graph_command,
    &roux_history_command, &roux_schedule_command, &roux_alert_command,       &roux_show_command,
    &roux_schema_command,  &roux_sql_command,      &roux_notebook_command,    &roux_events_command,
    &roux_udf_command,     &roux_serve_command,    &roux_user_command,        &roux_check_command,
    &roux_verify_command,  &roux_prune_command,    &roux_connections_command,
};

/* A signal handler can reach nothing else. */
static atomic_bool interrupted; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

/* The first signal asks the work to stop; a second does not wait for it. */
static void on_signal(G_GNUC_UNUSED int number)
{
    if (atomic_exchange(&interrupted, true))
        _exit(ROUX_EXIT_FAILED);
}

static void handle_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    action.sa_handler = SIG_IGN; /* so that a write past a size limit fails as on a full disk */
    sigaction(SIGXFSZ, &action, NULL);
}

static void print_overview(FILE *out)
{
    fputs("Roux builds the datasets that a flow.lua describes.\n\n"
          "Usage: roux [-C DIR] [--var NAME=VALUE] [--now INSTANT] COMMAND ...\n\nCommands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-12s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExample:\n  roux init demo && roux -C demo build\n\n"
          "\"roux COMMAND --help\" has a command's flags, and more examples.\n",
          out);
}

/* The first argument that is neither a flag nor a common flag's value; `argc` if there is none. */
static int find_command_word(int argc, char **argv)
{
    static const char *const take_a_value[] = {"-C", "--directory", "--var", "--now", NULL};
    int at = 1;
    while (at < argc && argv[at][0] == '-')
        at += g_strv_contains(take_a_value, argv[at]) ? 2 : 1;
    return MIN(at, argc);
}

static const RouxCommand *find_command(const char *name, RouxError **err)
{
    const char *names[G_N_ELEMENTS(commands)];
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        names[i] = commands[i]->name;
        if (g_str_equal(name, names[i]))
            return commands[i];
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no command \"%s\"", name);
    roux_error_suggest(err, name, names, G_N_ELEMENTS(names));
    return NULL;
}

static int run_without_command(const char *const *argv)
{
    if (g_strv_contains(argv, "--version")) {
        puts("roux " ROUX_VERSION);
        return ROUX_EXIT_DONE;
    }
    bool asked = g_strv_contains(argv, "--help") || g_strv_contains(argv, "-h") ||
                 g_strv_contains(argv, "help");
    print_overview(asked ? stdout : stderr);
    return asked ? ROUX_EXIT_DONE : ROUX_EXIT_USAGE;
}

static void say(G_GNUC_UNUSED void *data, RouxSay kind, const char *text)
{
    roux_print_said(NULL, kind, text);
}

/* As GLib's parser needs it. */
static void add_argument(GStrvBuilder *arguments, const char *argument)
{
    /* SQL that starts with a comment is no flag. */
    bool is_comment = g_str_has_prefix(argument, "--") && strchr(argument, '\n') &&
                      strcspn(argument, " \n") < strcspn(argument, "=");
    bool has_value =
        argument[0] == '-' && argument[1] && strchr("Ccjo", argument[1]) && argument[2];
    if (has_value) { /* as in -j4 */
        g_strv_builder_add_many(arguments, (char[]){'-', argument[1], '\0'}, argument + 2, NULL);
        return;
    }
    g_autofree char *spelt = g_strconcat(is_comment ? " " : "", argument, NULL);
    g_strv_builder_add(arguments, spelt);
}

static int dispatch(RouxCli *cli, int argc, char **argv)
{
    int word = find_command_word(argc, argv);
    bool wants_help = word < argc && g_str_equal(argv[word], "help");
    if (word + wants_help == argc)
        return run_without_command((const char *const *)argv);
    cli->command = find_command(argv[word + wants_help], &cli->error);
    if (!cli->command)
        return ROUX_EXIT_USAGE;
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    for (int i = 0; i < argc; i++) {
        if (i != word)
            add_argument(arguments, argv[i]);
        else if (wants_help)
            g_strv_builder_add(arguments, "--help");
    }
    cli->arguments = g_strv_builder_end(arguments);
    return cli->command->run(cli);
}

int main(int argc, char **argv)
{
    roux_lua_cell_serve_if_asked(argc, argv);
    setlocale(LC_CTYPE, "");
    handle_signals();
    RouxCli cli = {.interrupted = &interrupted,
                   .monitor = {.interrupted = &interrupted, .say = say}};
    int status = dispatch(&cli, argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        roux_error_errno(&cli.error, "cannot write the result");
        status = ROUX_EXIT_FAILED;
    }
    roux_cli_report(&cli.error);
    g_strfreev(cli.arguments);
    g_strfreev(cli.overrides);
    g_free(cli.dir);
    return status;
}
