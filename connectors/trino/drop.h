/* Finding and dropping outputs that a flow no longer has. */
#ifndef ROUX_TRINO_DROP_H
#define ROUX_TRINO_DROP_H

#include "connectors/trino/conn.h"

bool roux_trino_has_ledger(RouxConn *conn, const char *schema, bool *found, RouxError **err);
bool roux_trino_drop(RouxConn *conn, const RouxPlace *place, bool is_view, RouxError **err);

#endif
