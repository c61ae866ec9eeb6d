/* An expression over a dataset's columns, as users write one in an option. */
#ifndef ROUX_SQL_EXPRESSION_H
#define ROUX_SQL_EXPRESSION_H

#include "sql/lexer.h"

/* For checking one before its database is known: every dialect's quotes are taken for quotes. */
extern const RouxDialect roux_any_dialect;

/* The first comma, semicolon or lone bracket outside all brackets; NULL if there is none. */
const RouxToken *roux_expression_find_stray(const RouxToken *first);
/* As opposed to a function, a type, a keyword or the unit in extract(day FROM x). */
bool roux_expression_may_be_column(const RouxToken *first, const RouxToken *at);

#endif
