#include "server/listener.h"

#include <netdb.h>
#include <unistd.h>

bool roux_read_pem(const char *path, char **text, RouxError **err)
{
    GError *error = NULL;
    return !path || g_file_get_contents(path, text, NULL, &error) ||
           roux_error_take_glib(err, ROUX_ERROR_USAGE, error);
}

static int listen_at(const struct addrinfo *address)
{
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    close(listener);
    return -1;
}

int roux_listen(const char *host, int *port, RouxError **err)
{
    char service[NI_MAXSERV];
    g_snprintf(service, sizeof service, "%d", *port);
    struct addrinfo *address = NULL;
    int status =
        getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &address);
    if (status != 0) {
        roux_error_set(err, ROUX_ERROR_USAGE, "--host %s: %s", host, gai_strerror(status));
        return -1;
    }
    int listener = listen_at(address);
    if (listener < 0) {
        roux_error_errno(err, "cannot listen on %s, port %d", host, *port);
        roux_error_hint(err, "Choose another with --host or --port; port 0 is any that is free.");
    } else if (getsockname(listener, address->ai_addr, &address->ai_addrlen) == 0) {
        getnameinfo(address->ai_addr, address->ai_addrlen, NULL, 0, service, sizeof service,
                    NI_NUMERICSERV);
        *port = (int)g_ascii_strtoll(service, NULL, 10);
    }
    freeaddrinfo(address);
    return listener;
}

char *roux_listener_url(const char *host, int port, bool has_tls)
{
    return g_strdup_printf(strchr(host, ':') ? "%s://[%s]:%d" : "%s://%s:%d",
                           has_tls ? "https" : "http", host, port);
}

struct MHD_Daemon *roux_daemon_start(const RouxDaemonSettings *settings, RouxError **err)
{
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, settings->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, settings->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD |
                     MHD_USE_POLL | MHD_USE_ITC | (settings->certificate ? MHD_USE_TLS : 0);
    // clang-format off
    struct MHD_Daemon *daemon = MHD_start_daemon(flags, 0, NULL, NULL,
        settings->on_request, settings->data,
        MHD_OPTION_LISTEN_SOCKET, settings->listener,
        MHD_OPTION_CONNECTION_LIMIT, settings->max_connections,
        MHD_OPTION_CONNECTION_TIMEOUT, settings->silence_seconds,
        MHD_OPTION_NOTIFY_CONNECTION, settings->on_connection, settings->data,
        MHD_OPTION_NOTIFY_COMPLETED, settings->on_done, settings->data,
        MHD_OPTION_ARRAY, settings->certificate ? tls : &tls[G_N_ELEMENTS(tls) - 1],
        MHD_OPTION_END);
    // clang-format on
    if (!daemon && settings->certificate) {
        roux_error_set(err, ROUX_ERROR_USAGE, "cannot use the certificate with the key");
        roux_error_hint(err, "They must belong together, in PEM, with no password on the key.");
    } else if (!daemon) {
        roux_error_errno(err, "cannot start the server");
    }
    return daemon;
}
