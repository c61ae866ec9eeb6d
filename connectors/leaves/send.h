/* Adding a batch of events to one leaf: of two, the one with more room. */
#ifndef ROUX_CONNECTORS_LEAVES_SEND_H
#define ROUX_CONNECTORS_LEAVES_SEND_H

#include "connection/fleet.h"
#include "eventstore/intake/event_batch.h"

/* Adds all of the batch or none of it. `dir` is the connection's folder. */
RouxAppended roux_fleet_append(const RouxFleet *fleet, const char *dir, const char *table,
                               const RouxEventBatch *batch, RouxMonitor *monitor, RouxError **err);

#endif
