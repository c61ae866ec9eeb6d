/* A relation's rows as batches. */
#ifndef ROUX_EVENTSTORE_SQL_ROWS_H
#define ROUX_EVENTSTORE_SQL_ROWS_H

#include "eventstore/query/query.h"
#include "eventstore/sql/tree.h"

/* From the query engine. It borrows the query; with none, there are no rows. Where a batch has
 * several kinds in a column, they become doubles if that changes none, and otherwise text. */
RouxReader *roux_rows_of_query(const RouxRelation *relation, RouxEventQuery *query);

/* From SQLite, with their names, times and booleans given back. Passes NULL through. */
RouxReader *roux_rows_restore_take(const RouxRelation *relation, RouxReader *source);

#endif
