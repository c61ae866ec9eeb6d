/* api/ is where the engine meets its connectors and recipe types, and the programs that embed it:
 * the other files here implement roux/roux.h. */
#ifndef ROUX_API_BUILTINS_H
#define ROUX_API_BUILTINS_H

#include "flow/flow.h"

extern const RouxRegistry roux_builtins;

#endif
