/* connection/ stands between the engine and the connectors: these wrappers are the only callers
 * of a RouxConnector, and pool.h lends connections to threads. The contract of each call is in
 * roux/connector.h. */
#ifndef ROUX_CONNECTION_CONNECTION_H
#define ROUX_CONNECTION_CONNECTION_H

#include "base/base.h"
#include "roux/connector.h"

/* Fails if the table lacks a call that it must have. */
bool roux_connector_check(const RouxConnector *connector, RouxError **err);
/* Whether the database at that URL tells users apart. */
bool roux_connector_has_logins(const RouxConnector *connector, const char *url);

RouxConn *roux_conn_open(const RouxConnector *connector, const RouxConnSettings *settings,
                         bool create, RouxMonitor *monitor, RouxError **err);
/* Its readers must be closed first. */
void roux_conn_close(RouxConn *conn);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxConn, roux_conn_close)

/* The schema in which a place is, as SQL names it there. May be NULL. */
static inline const char *roux_conn_schema_of(const RouxConn *conn, const RouxPlace *place)
{
    return place->schema ? place->schema : conn->default_schema;
}

/* Readers from these three stay valid through other calls on the connection. */
RouxReader *roux_conn_query(RouxConn *conn, const char *sql, RouxError **err);
/* The rows of a table, unsettled. */
RouxReader *roux_conn_scan(RouxConn *conn, const RouxReadRequest *request, RouxError **err);
/* Reads a place of any connector. The reader is settled, with the request's types. */
RouxReader *roux_conn_read(RouxConn *conn, const RouxReadRequest *request, RouxError **err);
/* Runs one statement to its end. */
bool roux_conn_execute(RouxConn *conn, const char *sql, RouxError **err);
/* A small result, as a JSON list of rows, each a list of printed values and nulls. */
json_t *roux_conn_fetch(RouxConn *conn, const char *sql, RouxError **err);
/* `found` starts zeroed, and is to be cleared even after a failure. */
bool roux_conn_inspect(RouxConn *conn, const char *sql, unsigned extras, RouxInspection *found,
                       RouxError **err);
char *roux_conn_version(RouxConn *conn, const RouxPlace *place, RouxError **err);
json_t *roux_conn_parts(RouxConn *conn, const RouxPlace *place, RouxError **err);

/* This and roux_conn_stage shorten column names that are too long, with a notice. */
bool roux_conn_load_temporary(RouxConn *conn, const char *name, RouxReader *rows, RouxError **err);
/* The same from a request, whose place and indexes are ignored. */
bool roux_conn_fill_temporary(RouxConn *conn, const char *name, const RouxStageRequest *request,
                              RouxStage *filled, RouxError **err);

/* The names that a schema's ledger lists, in order. */
char **roux_conn_list_ledger(RouxConn *conn, const char *schema, RouxError **err);
bool roux_conn_read_ledger(RouxConn *conn, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                           RouxError **err);
bool roux_conn_lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err);
bool roux_conn_stage(RouxConn *conn, const RouxStageRequest *request, RouxStage *stage,
                     RouxError **err);
bool roux_conn_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows, size_t n,
                       RouxError **err);
bool roux_conn_amend(RouxConn *conn, const RouxPlace *place, RouxError **err);
bool roux_conn_drop(RouxConn *conn, const RouxPlace *place, bool is_view, RouxError **err);
void roux_conn_unlock(RouxConn *conn);

void roux_stage_clear(RouxStage *stage);
void roux_ledger_row_clear(RouxLedgerRow *row);
void roux_inspection_clear(RouxInspection *inspection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxInspection, roux_inspection_clear)

#endif
