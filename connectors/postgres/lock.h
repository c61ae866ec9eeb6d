/* Taking turns at outputs, and clearing up after those who had them. */
#ifndef ROUX_POSTGRES_LOCK_H
#define ROUX_POSTGRES_LOCK_H

#include "connectors/postgres/session.h"

/* What Roux's own tables and indexes are called. */
#define ROUX_PG_STAGE_PREFIX "_roux_stage_"
#define ROUX_PG_RETIRED_PREFIX "_roux_old_"
#define ROUX_PG_INDEX_PREFIX "_roux_index_"

/* As in pg_class.relkind. */
typedef enum { ROUX_PG_NOTHING = 0, ROUX_PG_TABLE = 'r', ROUX_PG_VIEW = 'v' } RouxPgKind;

static inline const char *roux_pg_keyword(RouxPgKind kind)
{
    return kind == ROUX_PG_VIEW ? "VIEW" : "TABLE";
}

typedef struct {
    RouxPgKind kind; /* ROUX_PG_NOTHING while there is no stage */
    bool frozen;     /* every snapshot sees its rows */
    int64_t n_rows;
    int64_t took_us;
    GPtrArray *indexes; /* the column list of each, in SQL */
} RouxPgStaged;

/* A locked place. */
typedef struct {
    char *schema, *name;
    char *key;        /* of its advisory lock: 16 hex digits */
    char *stage_name; /* ends in the key, so that whoever finds it can tell if it is in use */
    char *target_sql, *stage_sql; /* both tables, as SQL names them */
    RouxPgKind target_kind;       /* when last seen */
    char *target_oid;             /* as the lock found it; NULL if there was none */
    bool was_published;           /* under this lock */
    bool is_amended;              /* in the open transaction */
    RouxPgStaged staged;
} RouxPgOutput;

bool roux_pg_lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err);
void roux_pg_unlock(RouxConn *conn);

/* The place must be locked. */
RouxPgOutput *roux_pg_output(const RouxPg *pg, const RouxPlace *place);
void roux_pg_output_free(void *data);
void roux_pg_staged_clear(RouxPgStaged *staged);

/* Fails on a name that the server would cut short. */
bool roux_pg_check_name(const char *name, RouxError **err);
/* Drops the stages of builds that were killed, and retired tables that no view reads any more.
 * What cannot be dropped now is left for the next time. */
void roux_pg_sweep(RouxPg *pg);

#endif
