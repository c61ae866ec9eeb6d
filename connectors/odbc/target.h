/* What stands where an output is to go, and so how it can be replaced without loss. */
#ifndef ROUX_ODBC_TARGET_H
#define ROUX_ODBC_TARGET_H

#include "connectors/odbc/lock.h"

#define ROUX_ODBC_INDEX_PREFIX "_roux_index_"

typedef struct {
    RouxOdbcOutput *output;
    bool exists, is_view;
    bool refills;           /* the table stays, and its rows are replaced */
    GPtrArray *own_indexes; /* their names */
    GPtrArray *restorers;   /* statements that put others' things back on a new table */
} RouxOdbcTarget;

/* Fails, naming it, if something of somebody else's would be lost or broken. */
bool roux_odbc_target_find(RouxOdbc *self, RouxOdbcOutput *output, RouxOdbcTarget *target,
                           RouxError **err);
/* Fails, naming it, if a view reads the table. */
bool roux_odbc_check_unread(RouxOdbc *self, const RouxOdbcOutput *output, RouxError **err);
void roux_odbc_target_clear(void *data);

#endif
