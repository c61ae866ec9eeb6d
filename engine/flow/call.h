/* Calls that stand in a list of options, such as step.trim { "a", "b", as = "c" }. Each becomes
 *
 *   {"family": "step", "name": "trim", "items": ["a", "b"], "options": {"as": "c"}}
 *
 * A Lua function among its items becomes "function", a number, with "digest", a hash of all that
 * it can reach. Whoever takes the option knows which names there are. */
#ifndef ROUX_FLOW_CALL_H
#define ROUX_FLOW_CALL_H

#include "flow/declaration.h"
#include "script/sandbox.h"

/* An __index whose upvalue is the family's name. */
int roux_call_index(lua_State *L);
/* Takes the calls in a declaration's new options apart from their places, which are not to affect
 * freshness, and adds those with a function to `with_functions`. */
void roux_calls_adopt(RouxDeclaration *declaration, json_t *with_functions);
/* Once flow.lua has ended, and nothing that the functions see can change. */
void roux_calls_add_digests(lua_State *L, json_t *with_functions);
/* Pushes a call's function; nil if this state has made none with that number. */
void roux_call_push_function(lua_State *L, const json_t *call);

#endif
