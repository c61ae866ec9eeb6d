#include <signal.h>

#include "api/builtins.h"
#include "cli/cli.h"
#include "schedule/child.h"
#include "server/server.h"
#include "server/users.h"
#include "server/worker.h"

enum {
    DEFAULT_PORT = 8765,
    DEFAULT_TIMEOUT_SECONDS = 60,
    DEFAULT_MEMORY_MB = 1024,
    DEFAULT_PATIENCE_SECONDS = 10,
    DEFAULT_RETAIN_SECONDS = 60,
    SAFE_TOKEN_LENGTH = 20,
};

typedef struct {
    int port, memory_mb;
    char *host, *certificate, *key, *timeout, *patience, *retain_every;
    char **more_hosts;
    gboolean no_schedule, is_worker;
} Flags;

static bool check_flags(RouxCli *cli, const Flags *flags)
{
    if (flags->port < 0 || flags->port > UINT16_MAX)
        return roux_error_set(&cli->error, ROUX_ERROR_USAGE, "--port must be from 0 to 65535");
    if (!flags->certificate != !flags->key)
        return roux_error_set(&cli->error, ROUX_ERROR_USAGE,
                              "--tls-cert and --tls-key go together");
    return roux_cli_check_least(cli, "--memory", flags->memory_mb, 1);
}

/* It is taken out of the environment, where the flow's env() could read it. */
static char *take_token(void)
{
    const char *given = g_getenv("ROUX_TOKEN");
    char *token = given ? g_strstrip(g_strdup(given)) : NULL;
    g_unsetenv("ROUX_TOKEN");
    if (token && !*token)
        g_clear_pointer(&token, g_free);
    return token;
}

static bool check_flow(const RouxSchedulerSettings *flow, RouxError **err)
{
    g_autoptr(json_t) manifest = NULL;
    return roux_child_run_roux((RouxChild){.settings = flow, .timeout_seconds = flow->load_seconds},
                               (const char *[]){"schedule", "manifest", NULL}, &manifest, err);
}

static void announce(RouxCli *cli, const RouxServerSettings *settings, const char *url,
                     bool is_token_new)
{
    bool is_local = g_str_has_prefix(settings->host, "127.") ||
                    g_strv_contains((const char *[]){"localhost", "::1", NULL}, settings->host);
    if (!is_local && !settings->certificate)
        roux_monitor_notice(&cli->monitor, "without --tls-cert, passwords, tokens and data cross "
                                           "the network as they are");
    if (!is_local && strlen(settings->token) < SAFE_TOKEN_LENGTH)
        roux_monitor_notice(&cli->monitor, "ROUX_TOKEN is short enough to be guessed");
    printf("Roux is serving at %s\n", url);
    if (is_token_new)
        printf("Sign in as its owner: %s/#token=%s\n", url, settings->token);
    fflush(stdout);
}

static int serve(RouxCli *cli, const Flags *flags)
{
    g_autofree char *given_token = take_token();
    g_autofree char *new_token = given_token ? NULL : roux_secret_new();
    RouxServerSettings settings = {
        .flow = roux_cli_scheduler_settings(cli),
        .is_clock_set = cli->is_clock_set,
        .runs_schedules = !flags->no_schedule,
        .host = flags->host ? flags->host : "127.0.0.1",
        .port = flags->port,
        .certificate = flags->certificate,
        .key = flags->key,
        .more_hosts = (const char *const *)flags->more_hosts,
        .token = given_token ? given_token : new_token,
        .timeout_seconds = DEFAULT_TIMEOUT_SECONDS,
        .memory_mb = (size_t)flags->memory_mb,
        .patience_seconds = DEFAULT_PATIENCE_SECONDS,
        .retain_seconds = DEFAULT_RETAIN_SECONDS,
    };
    if (!check_flags(cli, flags) ||
        !roux_cli_duration(cli, "--timeout", flags->timeout, &settings.timeout_seconds) ||
        !roux_cli_duration(cli, "--patience", flags->patience, &settings.patience_seconds) ||
        !roux_cli_duration(cli, "--retain-every", flags->retain_every, &settings.retain_seconds) ||
        !check_flow(&settings.flow, &cli->error))
        return ROUX_EXIT_USAGE;
    g_autoptr(RouxServer) server = roux_server_start(&settings, &cli->error);
    if (!server)
        return roux_cli_failure(cli);
    announce(cli, &settings, roux_server_url(server), new_token != NULL);
    signal(SIGPIPE, SIG_IGN); /* it goes on if whoever read its log has gone */
    roux_server_run(server);
    return ROUX_EXIT_DONE;
}

static int run(RouxCli *cli)
{
    Flags flags = {.port = DEFAULT_PORT, .memory_mb = DEFAULT_MEMORY_MB};
    const GOptionEntry entries[] = {
        ROUX_FLAG("port", INT, &flags.port, "8765 by default; 0 is any that is free", "N"),
        ROUX_FLAG("host", FILENAME, &flags.host, "Where to listen (default 127.0.0.1)", "ADDRESS"),
        ROUX_FLAG("allow-host", FILENAME_ARRAY, &flags.more_hosts,
                  "A name by which browsers reach it", "NAME"),
        ROUX_FLAG("tls-cert", FILENAME, &flags.certificate, "Serve HTTPS, with this chain", "PEM"),
        ROUX_FLAG("tls-key", FILENAME, &flags.key, "The certificate's key", "PEM"),
        ROUX_FLAG("no-schedule", NONE, &flags.no_schedule, "Run no schedules", NULL),
        ROUX_FLAG("timeout", FILENAME, &flags.timeout, "For a query or cell (default 60s)", "TIME"),
        ROUX_FLAG("memory", INT, &flags.memory_mb, "For a query or cell (default 1024)", "MB"),
        ROUX_FLAG("patience", FILENAME, &flags.patience,
                  "For a client to send its request (default 10s)", "TIME"),
        ROUX_FLAG("retain-every", FILENAME, &flags.retain_every,
                  "Apply the retention of events (default 60s)", "TIME"),
        {"worker", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &flags.is_worker, NULL, NULL},
        {0},
    };
    int status = roux_cli_parse(cli, entries) ? ROUX_EXIT_DONE : ROUX_EXIT_USAGE;
    if (status == ROUX_EXIT_DONE && flags.is_worker)
        roux_worker_serve(&roux_builtins, roux_cli_dir(cli), cli->overrides);
    else if (status == ROUX_EXIT_DONE)
        status = serve(cli, &flags);
    g_free(flags.host);
    g_free(flags.certificate);
    g_free(flags.key);
    g_free(flags.timeout);
    g_free(flags.patience);
    g_free(flags.retain_every);
    g_strfreev(flags.more_hosts);
    return status;
}

const RouxCommand roux_serve_command = {
    .name = "serve",
    .usage = "",
    .summary = "Run the web app, the HTTP API and the scheduler",
    .details = "ROUX_TOKEN sets the owner's token. Without it, a link to sign in is printed.\n\n"
               "Examples:\n"
               "  roux serve\n"
               "  roux serve --host 0.0.0.0 --allow-host roux.example.com \\\n"
               "             --tls-cert chain.pem --tls-key key.pem",
    .run = run,
};
