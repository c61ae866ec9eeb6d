/* The connector of the event store, for `events:DIR`. */
#ifndef ROUX_CONNECTORS_EVENTS_H
#define ROUX_CONNECTORS_EVENTS_H

#include "roux/connector.h"

extern const RouxConnector roux_events_connector;

/* The store's folder. Release it with free(). */
char *roux_events_dir(const RouxConnSettings *settings);

#endif
