/* server/ is `roux serve`. The server runs none of the flow's code: workers and builds do, as
 * child processes that it can kill.
 *
 *   http.c      a request, from its head to its answer; patience.h, how long a client may take
 *   origin.h    whether it comes from the app itself
 *   sign_in.h   who sent it; users.h, who there is; throttle.h, how often they may guess
 *   route.h     what it asks for, and dispatch.h has it done; api/ and openapi.h have the routes
 *   workers.h   the processes that answer it; worker.h and call.h, their side
 *   builds.h    the builds that it starts
 *   delivery.h  the events that it brings: permits.h, whether it may; unpack.h, as blocks
 *   upkeep.h    retention, in the background
 *   app.h       the web app, whose files are in assets.h */
#ifndef ROUX_SERVER_SERVER_H
#define ROUX_SERVER_SERVER_H

#include "schedule/scheduler.h"

typedef struct RouxServer RouxServer;

typedef struct {
    RouxSchedulerSettings flow; /* also for workers and builds */
    bool is_clock_set;          /* so it goes on from `flow.now_us` */
    bool runs_schedules;
    const char *host;
    int port;                      /* 0: any that is free */
    const char *certificate, *key; /* paths of PEM files; both NULL without TLS */
    const char *const *more_hosts; /* names by which it is also reached; may be NULL */
    const char *token;             /* the owner's */
    double timeout_seconds;        /* for one request's work */
    size_t memory_mb;              /* the same */
    double patience_seconds;       /* for a client to send a request's head */
    double retain_seconds;         /* between two passes of retention */
} RouxServerSettings;

/* The settings must outlive it. It answers from now on. */
RouxServer *roux_server_start(const RouxServerSettings *settings, RouxError **err);
/* "http://127.0.0.1:8765" */
const char *roux_server_url(const RouxServer *self);
/* Until it is interrupted. */
void roux_server_run(RouxServer *self);
/* Cancels what is under way, and waits for it. */
void roux_server_free(RouxServer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxServer, roux_server_free)

#endif
