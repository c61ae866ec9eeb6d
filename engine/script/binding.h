/* What bindings have in common: objects with methods, and checks on arguments. A slip in a name
 * raises an error that suggests the right one. */
#ifndef ROUX_SCRIPT_BINDING_H
#define ROUX_SCRIPT_BINDING_H

#include "script/sandbox.h"

/* Gives the value on top of the stack the metatable of `type`, which scripts cannot reach. */
void roux_lua_set_type(lua_State *L, const char *type, const luaL_Reg *metamethods);
/* The userdata of that type at `index`. */
void *roux_lua_check_object(lua_State *L, int index, const char *type);
/* For an __index: pushes the method that argument 2 names. `field`, which may be NULL, is one more
 * name to suggest. Returns 1. */
int roux_lua_push_method(lua_State *L, const luaL_Reg *methods, const char *field);

/* Makes reading a name that the table on top of the stack lacks an error. */
void roux_lua_guard_module(lua_State *L);

/* In these, `names` ends with NULL. */

/* The position of `name` among `names`. `what` is the word for one of them. */
size_t roux_lua_choose(lua_State *L, const char *what, const char *name, const char *const *names);
/* Raises unless every key of the table at `index` is one of `names`. */
void roux_lua_check_options(lua_State *L, int index, const char *const *names);

/* Whether the value is a table with a key that is not a number. */
bool roux_lua_has_names(lua_State *L, int index);

#endif
