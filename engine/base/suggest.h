/* "Did you mean …?" */
#ifndef ROUX_BASE_SUGGEST_H
#define ROUX_BASE_SUGGEST_H

#include "base/base.h"

/* The name that `typed` is most likely a slip for; NULL if none is close. */
const char *roux_nearest_name(const char *typed, const char *const *names, size_t n);
const char *roux_nearest_column(const RouxSchema *schema, const char *typed);
/* Hints at the nearest name or, failing that, lists a few. Returns false. */
bool roux_error_suggest(RouxError **err, const char *typed, const char *const *names, size_t n);

#endif
