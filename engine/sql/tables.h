/* Private to sql/: finding the tables and CTEs of one statement. */
#ifndef ROUX_SQL_TABLES_H
#define ROUX_SQL_TABLES_H

#include "sql/lexer.h"
#include "sql/sql.h"

/* Fills the tables and CTEs of the statement that runs from `first` up to `end`. */
void roux_sql_find_tables(const RouxDialect *dialect, const char *sql, const RouxToken *first,
                          const RouxToken *end, RouxStatement *statement);

#endif
