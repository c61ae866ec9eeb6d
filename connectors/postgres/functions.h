/* The operations of prepare steps, as PostgreSQL spells them. */
#ifndef ROUX_POSTGRES_FUNCTIONS_H
#define ROUX_POSTGRES_FUNCTIONS_H

#include "roux/dialect.h"

extern const RouxFunctionForm roux_postgres_functions[ROUX_N_FUNCTIONS];

#endif
