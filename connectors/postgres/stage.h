/* Stages are ordinary tables and views beside their targets, each committed on its own. */
#ifndef ROUX_POSTGRES_STAGE_H
#define ROUX_POSTGRES_STAGE_H

#include "connectors/postgres/lock.h"

bool roux_pg_stage(RouxConn *conn, const RouxStageRequest *request, RouxStage *stage,
                   RouxError **err);
bool roux_pg_load_temporary(RouxConn *conn, const char *name, RouxReader *rows, RouxError **err);
bool roux_pg_query_temporary(RouxConn *conn, const char *name, const RouxStageRequest *request,
                             RouxStage *filled, RouxError **err);

/* How the names of Roux's indexes on these columns begin. */
char *roux_pg_index_prefix(const char *columns_sql);
void roux_pg_append_index(GString *sql, const char *table_sql, const char *columns_sql);
/* Gathers statistics, if the table is large enough for them to matter. */
void roux_pg_append_analyze(GString *sql, const char *table_sql, int64_t n_rows);

#endif
