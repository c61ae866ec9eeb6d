/* Whether a role may add events to a table, and where that is. Only a worker can tell, so its
 * answer is kept for a few seconds, or until flow.lua changes. Thread-safe. */
#ifndef ROUX_SERVER_PERMITS_H
#define ROUX_SERVER_PERMITS_H

#include "server/route.h"

typedef struct RouxPermits RouxPermits;

RouxPermits *roux_permits_new(void);
void roux_permits_free(RouxPermits *self);

/* What the route's `work` answers: {"url", "base_dir", "options", "table"}. It holds secrets. */
json_t *roux_permits_get(RouxPermits *self, RouxRequest *request, RouxError **err);

#endif
