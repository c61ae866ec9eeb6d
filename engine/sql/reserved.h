/* Words that a database may not take as a bare name. */
#ifndef ROUX_SQL_RESERVED_H
#define ROUX_SQL_RESERVED_H

#include <stdbool.h>

/* In any of the dialects. `word` is in lower case. */
bool roux_sql_is_reserved(const char *word);
/* Whether the word, before a bracket, can only be a call, though it may then need quotes. */
bool roux_sql_may_name_function(const char *word);

#endif
