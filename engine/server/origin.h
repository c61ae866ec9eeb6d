/* Keeping other sites' pages from using a browser that can reach the server. */
#ifndef ROUX_SERVER_ORIGIN_H
#define ROUX_SERVER_ORIGIN_H

#include "server/route.h"

/* Refuses a Host that is not the server's, as after DNS rebinding. */
bool roux_request_check_host(RouxRequest *request, RouxError **err);
/* Refuses what another site's page sent. With `needs_proof`, also what does not say where it is
 * from, as a browser always does for a request that changes something. */
bool roux_request_check_origin(RouxRequest *request, bool needs_proof, RouxError **err);

#endif
