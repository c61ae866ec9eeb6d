/* One request in a worker process. The flow is loaded for each, so the files stay the truth, and
 * nothing of one user's is left for the next. */
#ifndef ROUX_SERVER_CALL_H
#define ROUX_SERVER_CALL_H

#include "build/session.h"
#include "server/answer.h"
#include "server/route.h"

struct RouxCall {
    const char *dir, *state_dir;
    const char *user;
    const RouxRole *role; /* NULL for the owner */
    const json_t *params; /* checked against the route's */
    RouxMonitor *monitor; /* stops at the time limit, or when the client has gone */
    json_t *notices;      /* the texts that the monitor has been told */
    int64_t now_us;

    /* NULL, and zeroed, if the route needs no flow. A role's warehouse is its own. */
    const RouxFlow *flow;
    RouxSession session;

    RouxAnswer answer;
};

bool roux_call_may(const RouxCall *call, RouxRight right);
/* Its parameter "limit", a number of rows. */
bool roux_call_limit(const RouxCall *call, size_t usual, size_t *limit, RouxError **err);
/* Closes the object that the answer has open, after the members "notices" and, unless that is NULL,
 * "stats". */
void roux_call_end_answer(RouxCall *call, const json_t *stats);

#endif
