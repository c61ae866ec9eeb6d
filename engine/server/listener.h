/* What a server needs before libmicrohttpd takes over. */
#ifndef ROUX_SERVER_LISTENER_H
#define ROUX_SERVER_LISTENER_H

#include "base/base.h"

#define ROUX_TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"

/* The socket is made here, since libmicrohttpd would not say why it cannot be. -1 on failure. A
 * port of 0 becomes the one that was free. */
int roux_listen(const char *host, int *port, RouxError **err);
char *roux_listener_url(const char *host, int port, bool has_tls);
/* Does nothing if `path` is NULL. */
bool roux_read_pem(const char *path, char **text, RouxError **err);

#endif
