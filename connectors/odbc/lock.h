/* The places that a connection has locked, and their stages. */
#ifndef ROUX_ODBC_LOCK_H
#define ROUX_ODBC_LOCK_H

#include "connectors/odbc/session.h"

typedef struct {
    char *name;       /* may be NULL: there is no stage */
    char *sql;        /* the same, quoted and with its schema */
    char *view_query; /* NULL for a table */
    RouxSchema *columns;
    GPtrArray *indexes; /* the list of columns of each, in SQL */
} RouxOdbcStage;

typedef struct {
    char *schema; /* may be NULL */
    char *name;
    char *target_sql;
    char *key; /* 16 hex digits, which are in the name of each table that is made for it */
    RouxOdbcStage stage;
} RouxOdbcOutput;

bool roux_odbc_lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err);
void roux_odbc_unlock(RouxConn *conn);

/* The place must be locked. */
RouxOdbcOutput *roux_odbc_output(const RouxOdbc *self, const RouxPlace *place);
void roux_odbc_output_free(void *data);
/* A new name for a table that serves an output, and that its next lock will sweep away. */
char *roux_odbc_work_name(const RouxOdbcOutput *output);
char *roux_odbc_drop_statement(const char *table_sql, bool is_view);
/* Forgets a stage and, if it is `still_there`, drops it. */
void roux_odbc_discard(RouxOdbc *self, RouxOdbcStage *stage, bool still_there);

#endif
