/* Starting a server of libmicrohttpd. */
#ifndef ROUX_SERVER_LISTENER_H
#define ROUX_SERVER_LISTENER_H

#include <microhttpd.h>

#include "base/base.h"

/* The socket is made here, since libmicrohttpd would not say why it cannot be. -1 on failure. A
 * port of 0 becomes the one that was free. */
int roux_listen(const char *host, int *port, RouxError **err);
char *roux_listener_url(const char *host, int port, bool has_tls);
/* Does nothing if `path` is NULL. */
bool roux_read_pem(const char *path, char **text, RouxError **err);

typedef struct {
    int listener;
    char *certificate, *key; /* in PEM; both NULL without TLS */
    unsigned max_connections, silence_seconds;
    MHD_NotifyConnectionCallback on_connection;
    MHD_AccessHandlerCallback on_request;
    MHD_RequestCompletedCallback on_done;
    void *data;
} RouxDaemonSettings;

/* Each connection gets a thread. */
struct MHD_Daemon *roux_daemon_start(const RouxDaemonSettings *settings, RouxError **err);

#endif
