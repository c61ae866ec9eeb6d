/* The ledger: one table in each schema that Roux writes to. */
#ifndef ROUX_POSTGRES_LEDGER_H
#define ROUX_POSTGRES_LEDGER_H

#include "connection/ledger.h"
#include "connectors/postgres/session.h"

bool roux_pg_has_ledger(RouxConn *conn, const char *schema, bool *found, RouxError **err);
bool roux_pg_read_ledger(RouxConn *conn, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                         RouxError **err);

/* Makes the schema and its ledger, unless they are there. Callers must take turns. */
bool roux_pg_make_ledger(RouxPg *pg, const char *schema, RouxError **err);
void roux_pg_append_ledger_write(GString *sql, const char *schema, const char *name,
                                 const RouxLedgerRow *row);
/* Marks an output as stale. `*listed` says whether it is one. */
bool roux_pg_mark_stale(RouxPg *pg, const char *schema, const char *name, bool *listed,
                        RouxError **err);

#endif
