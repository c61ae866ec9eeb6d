/* Whether a double can hold a number unchanged. */
#ifndef ROUX_BASE_PRECISION_H
#define ROUX_BASE_PRECISION_H

#include "base/base.h"

/* Whether the nearest double, printed with as many digits, is the same number. `plain` holds
 * [-]digits[.digits][e[+-]digits]; it and `scratch` are overwritten. */
bool roux_survives_double(GString *plain, GString *scratch);

#endif
