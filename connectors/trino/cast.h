/* roux_value_cast in Trino's SQL, for a query's declared types and for those that no table has. */
#ifndef ROUX_TRINO_CAST_H
#define ROUX_TRINO_CAST_H

#include "base/base.h"

/* The select list that turns a statement's `columns`, which are read as `source`, into `target`. */
void roux_trino_append_casts(GString *sql, const json_t *columns, const RouxSchema *source,
                             const RouxSchema *target);
/* If the error is that a value did not fit, words it so. */
void roux_trino_explain_cast(const RouxSchema *target, RouxError **err);

#endif
