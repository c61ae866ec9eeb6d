/* The worker processes, each lent to one request at a time. Thread-safe. */
#ifndef ROUX_SERVER_WORKERS_H
#define ROUX_SERVER_WORKERS_H

#include "server/answer.h"
#include "server/server.h"

enum { ROUX_MAX_WORKERS = 16, ROUX_WORKERS_PER_USER = 4 /* but for the owner */ };

typedef struct RouxWorkers RouxWorkers;

RouxWorkers *roux_workers_new(const RouxServerSettings *settings);
/* No call may be under way. */
void roux_workers_free(RouxWorkers *self);

typedef struct {
    const GString *request; /* as worker.h has it */
    const char *user;       /* NULL for the owner */
    int client;             /* a socket; the work is stopped if that hangs up */
} RouxErrand;

/* Waits for a worker, and for its answer, which may be an error's. Fails if there is none, as past
 * the limits on time and memory. */
bool roux_workers_call(RouxWorkers *self, RouxErrand errand, RouxAnswer *answer, RouxError **err);
/* Ends those that have long been idle, and sees that one is ready. */
void roux_workers_tidy(RouxWorkers *self);

#endif
