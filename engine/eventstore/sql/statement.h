/* sql/ answers a statement over event tables.
 *
 *   parser.h   reads the text into a tree (tree.h), resolving names as it goes
 *   place.h    decides which SELECTs the query engine can run, and pushes filters down to them
 *   lower.h    makes a plan of such a SELECT, folding in the views beneath it
 *   emit.h     writes the rest as SQL for SQLite, which reads those plans' rows through inlet.h
 *   weights.h  refuses what SQLite would get wrong about sampled events
 *   rows.h     gives either kind of result as batches
 *   logins.h   tells which logins to an archive the result depends on */
#ifndef ROUX_EVENTSTORE_SQL_STATEMENT_H
#define ROUX_EVENTSTORE_SQL_STATEMENT_H

#include <sqlite3.h>

#include "eventstore/store/table.h"
#include "roux/connector.h"

/* A temporary table in the host's SQLite. */
typedef struct {
    RouxSchema *schema;
    bool is_sampled; /* it holds raw events, some of which stand for several */
} RouxTemporary;

/* What a statement needs from its connection, which outlives it. */
typedef struct {
    RouxEventTable *(*open_table)(void *data, const char *name, RouxError **err);
    /* NULL if there is none. The name is in lower case. */
    const RouxTemporary *(*find_temporary)(void *data, const char *name);
    /* The same database two ways. It has the functions of functions.h. */
    RouxConn *(*open_sqlite)(void *data, sqlite3 **db, RouxError **err);
    void *data;
    const RouxUdf *const *udfs; /* as in RouxConnSettings; that SQLite has them too */
    RouxMonitor *monitor;
    const struct RouxLender *lender; /* for archives; may be NULL */
    int64_t now_us;
    bool refuses_typos; /* an unquoted name that is near a field's, but is none */
} RouxEventHost;

/* Runs one query. The reader may be unsettled. Closing it tells the monitor what was scanned, and
 * sets `*is_sampled`, which may be NULL, as for a temporary table. */
RouxReader *roux_event_statement_run(const RouxEventHost *host, const char *sql, bool *is_sampled,
                                     RouxError **err);
/* An object with the tables that it names, each with a list of the columns that it uses. */
json_t *roux_event_statement_reads(const RouxEventHost *host, const char *sql, RouxError **err);
/* See roux_tree_logins. */
bool roux_event_statement_logins(const RouxEventHost *host, const char *sql, bool checks,
                                 GString *marks, RouxError **err);

#endif
