/* All the places of one flow, as one command sees them: its connections, opened when they are
 * needed, and what their ledgers say. Thread-safe. */
#ifndef ROUX_BUILD_WAREHOUSE_H
#define ROUX_BUILD_WAREHOUSE_H

#include "build/ledger.h"
#include "connection/pool.h"
#include "flow/role.h"

typedef struct RouxWarehouse RouxWarehouse;

RouxWarehouse *roux_warehouse_new(const RouxFlow *flow);
/* The same places for reading only, with every server opened through the role's own login, or not
 * at all. It does not apply the role's `read` list: guard.h and notebook/access.h do. */
RouxWarehouse *roux_warehouse_new_for_role(const RouxFlow *flow, const RouxRole *role);
void roux_warehouse_free(RouxWarehouse *warehouse);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxWarehouse, roux_warehouse_free)

const RouxFlow *roux_warehouse_flow(const RouxWarehouse *warehouse);
/* NULL for the owner's. */
const RouxRole *roux_warehouse_role(const RouxWarehouse *warehouse);

/* As the pool's, but an error names the connection and its line. */
RouxConn *roux_warehouse_borrow(RouxWarehouse *warehouse, const RouxConnection *connection,
                                RouxAccess access, RouxMonitor *monitor, RouxError **err);
void roux_warehouse_return(RouxWarehouse *warehouse, const RouxConnection *connection,
                           RouxConn *conn, bool reusable);

/* Before a retry: forgets idle connections, and ledgers that could not be read. */
void roux_warehouse_reconnect(RouxWarehouse *warehouse);

/* A copy of an output's entry. The first call for a connection reads all of its entries. */
bool roux_warehouse_entry(RouxWarehouse *warehouse, const RouxDataset *output, RouxMonitor *monitor,
                          RouxEntry *entry, RouxError **err);
/* Keeps a copy of a newer entry. */
void roux_warehouse_update(RouxWarehouse *warehouse, const RouxDataset *output,
                           const RouxEntry *entry);

/* A source's version, from `measure` the first time and from memory after that. */
typedef char *(*RouxMeasure)(void *data, const RouxDataset *source, RouxError **err);
const char *roux_warehouse_version(RouxWarehouse *warehouse, const RouxDataset *source,
                                   RouxMeasure measure, void *data, RouxError **err);

#endif
