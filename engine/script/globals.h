/* Which globals a script uses, as Lua's own compiler sees it. */
#ifndef ROUX_SCRIPT_GLOBALS_H
#define ROUX_SCRIPT_GLOBALS_H

#include "base/base.h"
#include "roux/recipe.h"

/* The keys of `names` that the script reads or sets as globals: not as locals or fields, nor in
 * strings or comments. The result holds their values. It runs none of the script, and fails on a
 * syntax error. */
GPtrArray *roux_script_globals(RouxSource script, GHashTable *names, RouxError **err);

#endif
