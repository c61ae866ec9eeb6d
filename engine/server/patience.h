/* How long a client may keep the server waiting. A limit on silence would not do: one byte now and
 * then would hold a connection for ever. Thread-safe. */
#ifndef ROUX_SERVER_PATIENCE_H
#define ROUX_SERVER_PATIENCE_H

#include "base/base.h"

typedef struct RouxPatience RouxPatience;

RouxPatience *roux_patience_new(double seconds);
void roux_patience_free(RouxPatience *self);

/* Starts a socket's time anew. */
void roux_patience_wait(RouxPatience *self, int socket);
/* Adds the time that so many bytes take on a slow line. */
void roux_patience_allow(RouxPatience *self, int socket, size_t n_bytes);
/* While it is the server's turn, and before the socket is closed. */
void roux_patience_rest(RouxPatience *self, int socket);
/* Shuts down the sockets whose time is up. */
void roux_patience_enforce(RouxPatience *self);

#endif
