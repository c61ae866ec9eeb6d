/* What stands at an output's place, and what others have attached to it. */
#ifndef ROUX_POSTGRES_TARGET_H
#define ROUX_POSTGRES_TARGET_H

#include "connectors/postgres/lock.h"

typedef struct {
    RouxPgKind kind;
    char *oid;
    bool same_columns;  /* as the stage */
    bool same_rights;   /* owner and grants */
    bool old_snapshots; /* some reader might find the stage empty */
    bool read_by_stage;
    GPtrArray *views;    /* those on it that can be pointed at the stage, as SQL names them */
    GPtrArray *indexes;  /* the names of Roux's own */
    GPtrArray *attached; /* in words, all that a swap would lose or be blocked by */
    char *cascade;       /* in words, a foreign key that acts on a DELETE; or NULL */
} RouxPgTarget;

/* On a view's row of pg_class: what comes between its name and its query. CREATE OR REPLACE
 * would otherwise strip security_barrier and the like. */
#define ROUX_PG_VIEW_OPTIONS                                                                       \
    "coalesce('WITH (' || array_to_string(reloptions, ', ') || ') AS', 'AS')"

/* To be run once in a session. */
extern const char roux_pg_prepare_target[];

/* Runs `lead`, which must leave a transaction open, and looks at a staged output's target. A
 * table is locked against all but readers, provided that it is what `target_kind` expected. */
bool roux_pg_target_find(RouxPg *pg, const char *lead, const RouxPgOutput *output,
                         RouxPgTarget *target, RouxError **err);
void roux_pg_target_clear(RouxPgTarget *target);

#endif
