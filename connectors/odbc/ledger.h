/* The table _roux_ledger, of which each schema has its own. */
#ifndef ROUX_ODBC_LEDGER_H
#define ROUX_ODBC_LEDGER_H

#include "connectors/odbc/session.h"

bool roux_odbc_read_ledger(RouxConn *conn, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                           RouxError **err);
bool roux_odbc_has_ledger(RouxConn *conn, const char *schema, bool *found, RouxError **err);
/* Makes the schema too, if need be. Other builds may be doing the same. */
bool roux_odbc_make_ledger(RouxOdbc *self, const char *schema, RouxError **err);
/* A NULL row removes the entry. */
bool roux_odbc_write_ledger(RouxOdbc *self, const char *schema, const char *name,
                            const RouxLedgerRow *row, RouxError **err);

#endif
