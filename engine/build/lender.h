/* How an event store reaches the connections that hold its archives. */
#ifndef ROUX_BUILD_LENDER_H
#define ROUX_BUILD_LENDER_H

#include "build/warehouse.h"
#include "eventstore/archive/archive.h"

/* It lasts as long as the warehouse, and lends as the warehouse's role. */
RouxLender roux_lender_of(RouxWarehouse *warehouse);
/* Gives it to a connection, if that is an event store. */
void roux_lender_serve(RouxWarehouse *warehouse, RouxConn *conn);

#endif
