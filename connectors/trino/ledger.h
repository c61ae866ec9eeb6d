/* The table _roux_ledger of each schema.
 *
 * No statement can change two tables at once, so a build adds its row before the swap. The row is
 * pending until the output's label bears its mark, and until then the earlier row holds. Wherever
 * a build is killed, and whichever of two builds swaps last, the rows and the ledger agree. */
#ifndef ROUX_TRINO_LEDGER_H
#define ROUX_TRINO_LEDGER_H

#include "connection/ledger.h"
#include "connectors/trino/lock.h"

bool roux_trino_read_ledger(RouxConn *conn, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                            RouxError **err);
/* Adds the pending row of an output's stage. */
bool roux_trino_add_to_ledger(RouxTrino *trino, const RouxTrinoOutput *output,
                              const RouxLedgerRow *row, RouxError **err);

#endif
