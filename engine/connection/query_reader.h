/* The reader of a query, which can give up its connection and go on from a spool. */
#ifndef ROUX_CONNECTION_QUERY_READER_H
#define ROUX_CONNECTION_QUERY_READER_H

#include "base/base.h"
#include "roux/connector.h"

/* Becomes the connection's `open_reader`. Passes a NULL source through. */
RouxReader *roux_query_reader_take(RouxConn *conn, RouxReader *source);
/* Sets the open reader's remaining rows aside, if there is one. A failure is kept for it. */
void roux_query_reader_park(RouxConn *conn);

#endif
