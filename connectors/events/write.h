/* The connector's write side. To lock a table is to open its writer, and what that holds is the
 * table's stage. */
#ifndef ROUX_CONNECTORS_EVENTS_WRITE_H
#define ROUX_CONNECTORS_EVENTS_WRITE_H

#include "eventstore/store/writer.h"
#include "roux/connector.h"

/* That of a locked table, until it is unlocked. */
RouxEventWriter *roux_events_writer(RouxConn *conn, const RouxPlace *place);
/* Describes a table as its writer has it. */
RouxStage roux_events_describe_stage(const RouxEventTable *table);

/* The connector's entries. */
bool roux_events_lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err);
bool roux_events_stage(RouxConn *conn, const RouxStageRequest *request, RouxStage *stage,
                       RouxError **err);
bool roux_events_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows,
                         size_t n, RouxError **err);
void roux_events_unlock(RouxConn *conn);
bool roux_events_drop(RouxConn *conn, const RouxPlace *place, bool is_view, RouxError **err);

#endif
