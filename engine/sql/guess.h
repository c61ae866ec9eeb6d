/* What the wording of SQL suggests, without asking a database. */
#ifndef ROUX_SQL_GUESS_H
#define ROUX_SQL_GUESS_H

#include "sql/lexer.h"

/* ROUX_INTEGER or ROUX_DOUBLE if SQLite would make such a number of the expression, and otherwise
 * ROUX_TEXT. `columns` may be NULL. It is a guess, to be used where no value says better. */
RouxKind roux_sql_guess_kind(const RouxToken *first, const RouxToken *end,
                             const RouxSchema *columns);
/* Gives each inferred text column of a query's result the kind guessed from its select list. */
void roux_sql_guess_result(const RouxDialect *dialect, const char *query, RouxSchema *result);
/* For each column of a query's result, the name of the function that it is one call of; NULL if it
 * is none, or if the wording leaves a doubt. Unnamed columns must be named as SQLite does. */
GPtrArray *roux_sql_guess_functions(const RouxDialect *dialect, const char *query,
                                    const RouxSchema *result);
/* Whether it asks the database for the date or the time, in any dialect. */
bool roux_sql_reads_clock(const char *sql);

#endif
