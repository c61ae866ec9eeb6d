/* What the connectors share that spell roux_value_cast in SQL. */
#ifndef ROUX_COMMON_CAST_H
#define ROUX_COMMON_CAST_H

#include "base/base.h"

/* A value that does not fit fails the statement with this, its column's index, a space and itself.
 */
#define ROUX_MISFIT_MARK "roux misfit "

/* The expression with `input`, in brackets, in place of each @. */
char *roux_cast_apply(const char *expression, const char *input);

/* Replaces the error, which `value` may point into, if there is one. Returns false. */
bool roux_cast_fail(const char *column, RouxType type, const char *value, size_t length,
                    RouxError **err);

#endif
