/* Telling whether a Lua function would still do the same. */
#ifndef ROUX_SCRIPT_DIGEST_H
#define ROUX_SCRIPT_DIGEST_H

#include "script/sandbox.h"

/* Pushes a hash of the value at `index` and of all that it can reach: a function's code, its
 * upvalues and the globals that it names; a table's entries and its metatable; and the methods that
 * were added to strings. */
const char *roux_lua_push_digest(lua_State *L, int index);
/* The same, with a table at `stand_ins` that maps a value which hides what it gives, such as a C
 * function, to the value to hash in its place. Nor does it matter on which line a function stands,
 * unless it defines others. */
const char *roux_lua_push_digest_with(lua_State *L, int index, int stand_ins);

#endif
