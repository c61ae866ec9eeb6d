/* Publishing within the target, which keeps all that is attached to it. The stage must be of the
 * target's kind, and have its columns. */
#ifndef ROUX_POSTGRES_REFILL_H
#define ROUX_POSTGRES_REFILL_H

#include "connectors/postgres/target.h"

/* Replaces a table's rows with its stage's. It keeps no reader waiting. */
bool roux_pg_refill(RouxPg *pg, const RouxPgOutput *output, const RouxPgTarget *target,
                    RouxError **err);
/* Drops the stage, and indexes that are no longer asked for. */
void roux_pg_append_refill_end(GString *sql, const RouxPgOutput *output,
                               const RouxPgTarget *target);

/* Gives a view its stage's query, and drops the stage. */
bool roux_pg_append_redefinition(RouxPg *pg, GString *sql, const RouxPgOutput *output,
                                 RouxError **err);

#endif
