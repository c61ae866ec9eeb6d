/* A table's ledger row, which lives in its state and so commits with its rows. */
#ifndef ROUX_CONNECTORS_EVENTS_LEDGER_H
#define ROUX_CONNECTORS_EVENTS_LEDGER_H

#include "base/base.h"
#include "roux/connector.h"

/* The state to commit with a recipe's rows. */
json_t *roux_events_state_of(const RouxLedgerRow *row);
/* The state to commit with any others. It gives the table another build id, so that what is made
 * from it goes stale. */
json_t *roux_events_state_after_ingest(void);

/* The connector's entries. */
bool roux_events_read_ledger(RouxConn *conn, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                             RouxError **err);
char **roux_events_list_tables(RouxConn *conn);
char *roux_events_version(RouxConn *conn, const RouxPlace *place, RouxError **err);

#endif
