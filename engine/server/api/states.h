/* The state of each recipe: what "roux status" says, and what the history adds to that. */
#ifndef ROUX_SERVER_API_STATES_H
#define ROUX_SERVER_API_STATES_H

#include "server/call.h"

/* The schema "States". It looks at every source and ledger, so it is not to be polled. */
json_t *roux_states_find(const RouxCall *call, RouxError **err);
/* The schema "Pulse", which touches no database. */
json_t *roux_states_pulse(const RouxFlow *flow);

#endif
