/* The calls of functions in SQL. */
#ifndef ROUX_SQL_CALLS_H
#define ROUX_SQL_CALLS_H

#include "sql/sql.h"

/* Fills the calls of a statement whose tables have been found. */
void roux_sql_find_calls(const RouxDialect *dialect, const char *sql, const RouxToken *first,
                         const RouxToken *end, RouxStatement *statement);
/* For each argument, the name of the column that it is; NULL for any other expression. */
GPtrArray *roux_sql_call_columns(const RouxDialect *dialect, const char *sql,
                                 const RouxCallRef *call);

#endif
