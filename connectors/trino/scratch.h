/* Stages and temporary tables are ordinary tables, whose names say who is using them:
 * _roux_PURPOSE_MACHINE_STARTED_RANDOM_N. No two connections ever share one. */
#ifndef ROUX_TRINO_SCRATCH_H
#define ROUX_TRINO_SCRATCH_H

#include "connectors/trino/catalog.h"

#define ROUX_TRINO_STAGE "stage"
#define ROUX_TRINO_TEMPORARY "temp"
#define ROUX_TRINO_SET_ASIDE "old" /* an output, between the two renames that replace it */

/* A name that has never been used. */
char *roux_trino_scratch_name(RouxTrino *trino, const char *purpose, RouxError **err);
/* The first call for a schema makes it, or clears it of what killed builds have left. */
bool roux_trino_enter_schema(RouxTrino *trino, const char *schema, RouxError **err);
/* Works after a cancel. What it cannot drop is left for a later sweep. */
void roux_trino_discard(RouxTrino *trino, RouxTrinoKind kind, const char *table_sql);

#endif
