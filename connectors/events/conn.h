/* An open connection to an event store. */
#ifndef ROUX_CONNECTORS_EVENTS_CONN_H
#define ROUX_CONNECTORS_EVENTS_CONN_H

#include "connectors/events/events.h"
#include "eventstore/archive/archive.h"
#include "eventstore/store/writer.h"

typedef struct {
    RouxConn base;
    RouxLender lender;
    const RouxConnSettings *settings;
    char *dir;

    GHashTable *writers; /* a locked table's name to its RouxEventWriter, which removal closes */

    GHashTable *tables; /* a name to the RouxEventTable that was last opened under it */
    RouxConn *sqlite;   /* holds temporary tables, and runs what events cannot; NULL until needed */
    RouxConnSettings sqlite_settings;
    GHashTable *temporaries; /* by its name in lower case, a RouxTemporary; NULL until then too */
} RouxEventsConn;
_Static_assert(offsetof(RouxEventsConn, lender) == offsetof(RouxLendingConn, lender),
               "it begins as a RouxLendingConn");

/* A new reference to the table as it stands, with the staged rows if it is locked. */
RouxEventTable *roux_events_table(RouxEventsConn *self, const char *name, RouxError **err);

#endif
