/* A worker: the process in which a request meets the flow's code and data. It takes one request at
 * a time on its standard input, a socket, and ends when that is closed. */
#ifndef ROUX_SERVER_WORKER_H
#define ROUX_SERVER_WORKER_H

#include "flow/flow.h"

enum { ROUX_WORKER_GRACE_MS = 1500 }; /* from being told to stop, to being killed */

/* A request is this, then the JSON {"route", "user", "role", "params", "now"}; an answer
 * is this, then its body. */
typedef struct {
    uint32_t status, length;
} RouxWorkerHead;

/* For either side. False if the other has gone. */
bool roux_worker_send(int socket, unsigned status, const GString *body);

/* For the whole of a process, which it makes a group of its own. */
void roux_worker_serve(const RouxRegistry *registry, const char *dir, char *const *overrides);

#endif
