/* The Lua functions of udfs. They stay in the Lua state, and the option "lua" holds a digest of
 * each in its place. */
#ifndef ROUX_FLOW_UDF_FUNCTION_H
#define ROUX_FLOW_UDF_FUNCTION_H

#include "flow/flow.h"
#include "script/sandbox.h"

/* Before flow.lua starts, as it may give the names of globals to other values. */
void roux_udfs_note_globals(lua_State *L);
/* Replaces a udf's options, the first argument, by a copy without the function. */
void roux_udf_take_function(lua_State *L, const RouxDeclaration *declaration);
/* Once flow.lua has ended, and nothing that the functions see can change. */
void roux_udfs_add_digests(lua_State *L, const RouxFlow *flow);
/* Pushes a udf's function, which is nil if it has none, and then its digest. */
void roux_udf_push_function(lua_State *L, const RouxFlow *flow, const char *name);

#endif
