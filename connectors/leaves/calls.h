/* Requests to leaves that are under way side by side, on the caller's thread. */
#ifndef ROUX_CONNECTORS_LEAVES_CALLS_H
#define ROUX_CONNECTORS_LEAVES_CALLS_H

#include "connection/fleet.h"
#include "connectors/leaves/message.h"

/* For work that takes as long as the table is large. */
#define ROUX_LEAF_LONG_MS INT64_C(3600000)

typedef struct {
    const char *action;
    const json_t *head;
    const GString *bytes; /* may be NULL */
    int64_t timeout_ms;
} RouxLeafRequest;

/* It lasts as long as the calls that it is one of. */
typedef struct {
    const char *url;
    RouxLeafMessage answer;
    RouxError *error; /* instead. ROUX_ERROR_CONNECTION if the leaf did not answer */
    bool is_in_doubt; /* it did not, but may have done the work */
} RouxLeafCall;

typedef struct RouxLeafCalls RouxLeafCalls;

RouxLeafCalls *roux_leaf_calls_new(const char *token, RouxMonitor *monitor);
void roux_leaf_calls_free(RouxLeafCalls *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxLeafCalls, roux_leaf_calls_free)

/* It borrows only the URL. */
const RouxLeafCall *roux_leaf_calls_start(RouxLeafCalls *self, const char *url,
                                          RouxLeafRequest request);
/* From 0, in the order that they were started. */
const RouxLeafCall *roux_leaf_calls_at(const RouxLeafCalls *self, size_t number);
/* Waits for one more to end. Fails only if the work must stop. */
RouxRead roux_leaf_calls_next(RouxLeafCalls *self, const RouxLeafCall **ended, RouxError **err);
/* The same for all. */
bool roux_leaf_calls_wait(RouxLeafCalls *self, RouxError **err);

/* Calls that have ended, one for each leaf and in their order. */
RouxLeafCalls *roux_fleet_ask_all(const RouxFleet *fleet, RouxLeafRequest request,
                                  RouxMonitor *monitor, RouxError **err);
/* The same for a long request. A leaf that hangs is given up at the deadline. */
RouxLeafCalls *roux_fleet_ask_live(const RouxFleet *fleet, RouxLeafRequest request,
                                   RouxMonitor *monitor, RouxError **err);
/* Fails with its error, and the leaf's name. */
bool roux_leaf_call_check(const RouxLeafCall *call, RouxError **err);
void roux_leaf_tell_left_out(const char *url, const char *reason, RouxMonitor *monitor);

#endif
