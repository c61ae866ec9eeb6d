/* Changing a locked table where it stands, or dropping it. */
#ifndef ROUX_POSTGRES_AMEND_H
#define ROUX_POSTGRES_AMEND_H

#include "connectors/postgres/lock.h"

bool roux_pg_amend(RouxConn *conn, const RouxPlace *place, RouxError **err);
/* Commits those of the places that are amended, with their ledger rows. */
bool roux_pg_commit_amendments(RouxPg *pg, const RouxPlace *places, const RouxLedgerRow *rows,
                               size_t n, RouxError **err);
bool roux_pg_drop(RouxConn *conn, const RouxPlace *place, bool is_view, RouxError **err);

#endif
