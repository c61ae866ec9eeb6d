/* events/ is the connector of the event store, for `events:DIR`.
 *
 *   query, write, ledger  the connector's entries
 *   tables                a table, whether it is here or on leaves
 *   append                batches from a server's threads; group commits them together
 *   feed                  a file's bytes to an intake; piece and row_ends are for CSV */
#ifndef ROUX_CONNECTORS_EVENTS_H
#define ROUX_CONNECTORS_EVENTS_H

#include "roux/connector.h"

extern const RouxConnector roux_events_connector;

/* The store's folder. Release it with free(). */
char *roux_events_dir(const RouxConnSettings *settings);

/* Fails with ROUX_ERROR_REFUSED on a connection that is read-only. */
bool roux_events_check_writable(const RouxConnSettings *settings, RouxError **err);

#endif
