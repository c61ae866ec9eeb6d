/* From a request to its route's answer. */
#ifndef ROUX_SERVER_DISPATCH_H
#define ROUX_SERVER_DISPATCH_H

#include "server/route.h"

/* Sets its route, or fails with 404 or 405. */
bool roux_request_route(RouxRequest *request, const char *method, const char *path,
                        RouxError **err);
/* Before its body is read. */
bool roux_request_admit(RouxRequest *request, RouxError **err);
/* Has the route's `work` done. The answer may be an error's. */
bool roux_request_ask_worker(RouxRequest *request, RouxAnswer *answer, RouxError **err);
/* Once its body has come. */
bool roux_request_dispatch(RouxRequest *request, RouxError **err);

#endif
