/* Publishing by renaming the stage over the target. */
#ifndef ROUX_POSTGRES_SWAP_H
#define ROUX_POSTGRES_SWAP_H

#include "connectors/postgres/target.h"

/* Carries the target's owner and grants over, and points its views at the stage. What is in `sql`
 * comes first, and may get run; what is left in it must be run afterwards.
 *
 * A view that does not fit the new columns is refused, unless it is an output. Then it is marked
 * stale and keeps reading the old table, which is retired under another name until it is swept. */
bool roux_pg_swap(RouxPg *pg, GString *sql, const RouxPgOutput *output, const RouxPgTarget *target,
                  RouxError **err);

#endif
