/* What a query can reach, as far as its tokens alone prove it. Every doubt counts as reach. */
#ifndef ROUX_SQL_REACH_H
#define ROUX_SQL_REACH_H

#include "sql/sql.h"

/* Whether its rows follow from the tables that a scan finds in it, whoever runs it: it calls only
 * well-known functions, and has no syntax that hides a table or names the user. */
bool roux_sql_is_self_evident(const RouxDialect *dialect, const char *sql);

/* The columns that it may use of the table that it calls `table`, as a list of names; or JSON's
 * true, if it may use all without naming them. */
json_t *roux_sql_columns_used(const RouxDialect *dialect, const char *sql, const char *table,
                              const RouxSchema *schema);

#endif
