/* The operations of prepare steps, as SQLite spells them. */
#ifndef ROUX_SQLITE_FUNCTIONS_H
#define ROUX_SQLITE_FUNCTIONS_H

#include "roux/dialect.h"

extern const RouxFunctionForm roux_sqlite_functions[ROUX_N_FUNCTIONS];

#endif
