/* The operations of prepare steps, in Trino's SQL. */
#ifndef ROUX_TRINO_FUNCTIONS_H
#define ROUX_TRINO_FUNCTIONS_H

#include "roux/dialect.h"

/* Patterns. Whether the day exists is left to the cast. */
#define ROUX_TRINO_ISO_DATE "(?!0000)[0-9]{4}-[0-9]{2}-[0-9]{2}"
#define ROUX_TRINO_ISO_TIME "[ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?"

extern const RouxFunctionForm roux_trino_functions[ROUX_N_FUNCTIONS];

#endif
