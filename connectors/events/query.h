/* Running SQL on an event store. */
#ifndef ROUX_CONNECTORS_EVENTS_QUERY_H
#define ROUX_CONNECTORS_EVENTS_QUERY_H

#include "roux/connector.h"

RouxReader *roux_events_query(RouxConn *conn, const char *sql, RouxError **err);
bool roux_events_load_temporary(RouxConn *conn, const char *name, RouxReader *rows,
                                RouxError **err);
bool roux_events_query_temporary(RouxConn *conn, const char *name, const RouxStageRequest *request,
                                 RouxStage *filled, RouxError **err);
bool roux_events_inspect(RouxConn *conn, const char *sql, unsigned extras, RouxInspection *found,
                         RouxError **err);

#endif
