/* trino/ is the connector for a Trino cluster, over its HTTP protocol.
 *
 * Trino has no locks, temporary tables or transactions that span tables, and it folds names to
 * lower case. So each table that Roux makes carries a label (label.h), the ledger is written
 * ahead of the swap (ledger.h), and stages are ordinary tables that get swept (scratch.h). */
#ifndef ROUX_TRINO_TRINO_H
#define ROUX_TRINO_TRINO_H

#include "roux/connector.h"

extern const RouxDialect roux_trino_dialect;
extern const RouxConnector roux_trino_connector;

#endif
