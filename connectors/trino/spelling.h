/* Trino gives a column as the select list spells it, but in lower case if it comes from a star. */
#ifndef ROUX_TRINO_SPELLING_H
#define ROUX_TRINO_SPELLING_H

#include "connectors/trino/conn.h"
#include "sql/sql.h"

/* Spells the starred columns of a query's result as the labels of its tables do. */
bool roux_trino_respell(RouxTrino *trino, const char *sql, const RouxStatement *query,
                        RouxSchema *result, RouxError **err);

#endif
