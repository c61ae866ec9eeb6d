/* api/ is where the engine meets its connectors and recipe types. */
#ifndef ROUX_API_BUILTINS_H
#define ROUX_API_BUILTINS_H

#include "flow/flow.h"

extern const RouxRegistry roux_builtins;

#endif
