/* A request that brings events, from its head to their commit. There is room for so many of them,
 * and so many bytes. Thread-safe. */
#ifndef ROUX_SERVER_DELIVERY_H
#define ROUX_SERVER_DELIVERY_H

#include "server/route.h"
#include "server/unpack.h"

enum { ROUX_MAX_DELIVERIES = 64, ROUX_DELIVERIES_MB = 256 };

typedef struct RouxDock RouxDock; /* what they share */
typedef struct RouxDelivery RouxDelivery;

RouxDock *roux_dock_new(void);
/* No delivery may be left. */
void roux_dock_free(RouxDock *self);

/* Before the body is read: finds the table, checks the right and takes room, or fails with 429. It
 * sets the request's delivery. */
bool roux_delivery_begin(RouxRequest *request, RouxError **err);
/* Sees that it has room for a body of that size, or fails with 429. */
bool roux_delivery_hold(RouxRequest *request, size_t n_bytes, RouxError **err);
/* Reads the body into `load`, whose format is set, and commits its events. */
bool roux_delivery_store(RouxRequest *request, RouxLoad *load, bool *is_repeat, RouxError **err);
/* Gives its room back. Accepts NULL. */
void roux_delivery_free(RouxDelivery *self);

#endif
