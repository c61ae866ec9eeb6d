/* The builds that users start: one at a time, each a child process. Thread-safe. */
#ifndef ROUX_SERVER_BUILDS_H
#define ROUX_SERVER_BUILDS_H

#include "server/route.h"

typedef struct RouxBuilds RouxBuilds;

RouxBuilds *roux_builds_new(void);
/* Waits for the last, which ends once the server is interrupted. */
void roux_builds_free(RouxBuilds *self);

/* Answers with the run's number as soon as it has one. */
bool roux_request_build(RouxRequest *request, RouxError **err);

#endif
