/* Lengths of time, as options give them. */
#ifndef ROUX_BASE_DURATION_H
#define ROUX_BASE_DURATION_H

#include "base/base.h"

/* A positive number of seconds, or a text such as "90s", "15 minutes" or "2h". */
bool roux_duration_from_json(const json_t *json, double *seconds, RouxError **err);
/* The same from an option, which the error names. If that is not set, `*seconds` stays as it is. */
bool roux_duration_option(const json_t *options, const char *name, double *seconds,
                          RouxError **err);

#endif
