/* roux_value_cast in SQL: PostgreSQL's own casts round 2.5 to an integer and cut noon to a date. */
#ifndef ROUX_POSTGRES_CAST_H
#define ROUX_POSTGRES_CAST_H

#include "connectors/postgres/session.h"

/* Appends a select list that gives the `declared` columns of `source` their types, and passes the
 * others through. A value that does not fit fails the statement. */
bool roux_pg_append_casts(GString *sql, const RouxSchema *source, const RouxSchema *declared,
                          RouxError **err);
/* If that is how the statement failed, replaces the error by one that says so. */
void roux_pg_explain_cast(const RouxPg *pg, const RouxSchema *source, const RouxSchema *declared,
                          RouxError **err);

#endif
