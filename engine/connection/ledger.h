/* The table in which a database keeps its ledger, one to a schema. The engine lists its column
 * "name"; the rest is the connector's. */
#ifndef ROUX_CONNECTION_LEDGER_H
#define ROUX_CONNECTION_LEDGER_H

#define ROUX_LEDGER_TABLE "_roux_ledger"

#endif
