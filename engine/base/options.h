/* Checking options against their specs. */
#ifndef ROUX_BASE_OPTIONS_H
#define ROUX_BASE_OPTIONS_H

#include "base/base.h"
#include "roux/options.h"

/* Checks a JSON object against the union of two tables, either of which may be NULL, and turns a
 * lone text into the list that it stands for. `*culprit` is then the option at fault, or NULL. */
bool roux_options_check(json_t *options, const RouxOptionSpec *specs, const RouxOptionSpec *more,
                        const char **culprit, RouxError **err);
/* Checks that each text in a JSON object names a type. */
bool roux_options_check_types(json_t *types, RouxError **err);

#endif
