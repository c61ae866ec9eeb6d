#include <signal.h>

#include "base/size.h"
#include "cli/events.h"
#include "connection/fleet.h"
#include "server/leaf/leaf.h"

#define TOKEN_VARIABLE "ROUX_LEAF_TOKEN"

enum { MAX_PORT = 65535, SAFE_TOKEN_LENGTH = 16, TICK_US = 10000 };

static bool check(const RouxLeafSettings *settings, RouxError **err)
{
    if (settings->port < 0 || settings->port > MAX_PORT) {
        roux_error_set(err, ROUX_ERROR_USAGE, "a leaf needs a --port from 0 to %d", MAX_PORT);
        return roux_error_hint(err, "Port 0 is any that is free.");
    }
    if (!settings->certificate != !settings->key)
        return roux_error_set(err, ROUX_ERROR_USAGE, "--tls-cert and --tls-key go together");
    if (!settings->token) {
        roux_error_set(err, ROUX_ERROR_USAGE, TOKEN_VARIABLE " is not set");
        return roux_error_hint(err, "Set it to the \"token\" of the connection with this leaf.");
    }
    return roux_leaf_token_check(settings->token, err) || roux_error_wrap(err, TOKEN_VARIABLE);
}

static bool read_size(const char *text, int64_t *n_bytes, RouxError **err)
{
    g_autoptr(json_t) size = text ? json_string_nocheck(text) : NULL;
    return !size || roux_size_from_json(size, n_bytes, err) || roux_error_wrap(err, "--max-size");
}

static void announce(RouxCli *cli, const RouxLeafSettings *settings, const char *url)
{
    bool is_local = g_str_has_prefix(settings->host, "127.") ||
                    g_strv_contains((const char *[]){"localhost", "::1", NULL}, settings->host);
    if (!is_local && !settings->certificate)
        roux_monitor_notice(&cli->monitor, "without --tls-cert, the token and the events cross the "
                                           "network as they are");
    if (!is_local && strlen(settings->token) < SAFE_TOKEN_LENGTH)
        roux_monitor_notice(&cli->monitor, TOKEN_VARIABLE " is short enough to be guessed");
    printf("The leaf is serving at %s\n", url);
    fflush(stdout);
}

static int run(RouxCli *cli)
{
    g_autofree char *host = NULL, *max_size = NULL, *certificate = NULL, *key = NULL;
    int port = -1;
    const GOptionEntry flags[] = {
        ROUX_FLAG("port", INT, &port, "Listen on this port (0: any that is free)", "N"),
        ROUX_FLAG("host", FILENAME, &host, "Listen on this address (default 127.0.0.1)", "HOST"),
        ROUX_FLAG("max-size", FILENAME, &max_size, "Take batches only up to this size in all",
                  "SIZE"),
        ROUX_FLAG("tls-cert", FILENAME, &certificate, "Serve HTTPS with this certificate", "FILE"),
        ROUX_FLAG("tls-key", FILENAME, &key, "The certificate's private key", "FILE"),
        {0},
    };
    if (!roux_cli_parse(cli, flags))
        return ROUX_EXIT_USAGE;
    g_autofree char *base = g_canonicalize_filename(cli->dir ? cli->dir : ".", NULL);
    g_autofree char *dir = g_canonicalize_filename(cli->arguments[0], base);
    RouxLeafSettings settings = {
        dir, host ? host : "127.0.0.1", port, g_getenv(TOKEN_VARIABLE), certificate, key, 0};
    if (!check(&settings, &cli->error) || !read_size(max_size, &settings.max_bytes, &cli->error))
        return ROUX_EXIT_USAGE;
    signal(SIGPIPE, SIG_IGN);
    g_autoptr(RouxLeafServer) server = roux_leaf_server_start(&settings, &cli->error);
    if (!server)
        return roux_cli_failure(cli);
    announce(cli, &settings, roux_leaf_server_url(server));
    while (!*cli->interrupted)
        g_usleep(TICK_US);
    return ROUX_EXIT_DONE;
}

const RouxCommand roux_events_leaf_command = {
    .name = "events leaf",
    .usage = "DIR --port N",
    .summary = "Serve a folder of event tables as one of a connection's leaves",
    .details = "It answers only those who have the token in " TOKEN_VARIABLE ". On SIGTERM or\n"
               "Ctrl-C it finishes what is under way.\n\n"
               "Examples:\n"
               "  roux events leaf /data/leaf --port 9001\n"
               "  roux events leaf /data/leaf --port 9001 --host 0.0.0.0 --max-size 200GB",
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
