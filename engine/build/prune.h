/* Tables that Roux made, and that the flow no longer has. */
#ifndef ROUX_BUILD_PRUNE_H
#define ROUX_BUILD_PRUNE_H

#include "build/session.h"

/* [{connection, schema, table, kind, recipe, rows, built_at}], views first. It looks in the
 * schemas that the flow still writes to, and in each writable connection's own. */
json_t *roux_prune_list(RouxSession *session, RouxError **err);
/* Drops one of those, and its ledger row, unless it has since stopped being Roux's. */
bool roux_prune_drop(RouxSession *base, const json_t *orphan, RouxError **err);

#endif
