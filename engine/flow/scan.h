/* Finding a flow's datasets in SQL. */
#ifndef ROUX_FLOW_SCAN_H
#define ROUX_FLOW_SCAN_H

#include "flow/flow.h"
#include "sql/sql.h"

/* As roux_sql_scan, in the dialect of the tables that the SQL names or, if it names none, of
 * `fallback`. */
GPtrArray *roux_flow_scan(const RouxFlow *flow, const RouxConnection *fallback, const char *sql,
                          RouxError **err);
/* The dataset that a name in table position stands for; NULL if it is only a table. */
RouxDataset *roux_flow_dataset_at(const RouxFlow *flow, const RouxTableRef *table);
/* The udf that a call is of; NULL if it is the database's own function. */
const RouxUdf *roux_flow_udf_at(const RouxFlow *flow, const RouxCallRef *call);
/* As far as it is known without connecting. */
const RouxDialect *roux_connection_dialect(const RouxConnection *connection);
/* `connection` if SQL runs there, and otherwise "default". It may be NULL. */
const RouxConnection *roux_flow_sql_connection(const RouxFlow *flow,
                                               const RouxConnection *connection);

#endif
