/* The server's hold on one worker. */
#ifndef ROUX_SERVER_WORKER_PROCESS_H
#define ROUX_SERVER_WORKER_PROCESS_H

#include "server/workers.h"

typedef struct {
    GPid pid;
    int socket;
    int64_t idle_since_us;
} RouxWorker;

RouxWorker *roux_worker_start(const RouxServerSettings *settings, RouxError **err);
/* It is given a moment to end by itself, and then killed. Accepts NULL. */
void roux_worker_end(RouxWorker *self);

/* Whether it is alive, and has not grown large. */
bool roux_worker_is_fit(const RouxWorker *self);
/* After a failure it is good only to be ended. */
bool roux_worker_ask(const RouxWorker *self, const RouxServerSettings *settings, RouxErrand errand,
                     RouxAnswer *answer, RouxError **err);

/* Fails once the server is stopping, or the client has gone. */
bool roux_errand_check(RouxErrand errand, const RouxServerSettings *settings, RouxError **err);

#endif
