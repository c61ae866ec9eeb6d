/* Parts of the `roux` module that need no run. */
#ifndef ROUX_SCRIPT_MODULES_H
#define ROUX_SCRIPT_MODULES_H

#include "script/sandbox.h"

/* encode and decode. */
void roux_lua_push_json_module(lua_State *L);
/* add, diff, start_of, parts and format, over ISO text. */
void roux_lua_push_date_module(lua_State *L);

/* Sets `null`, `json` and `date` in the table on top of the stack. */
void roux_lua_add_helpers(lua_State *L);

/* Gives a variable or, for a NULL name, an object of them all. `data` is the sandbox's. */
typedef const json_t *(*RouxVariableReader)(void *data, const char *name, RouxError **err);
/* roux.vars, which is read-only. Every read goes to `read`, which can so record it. */
void roux_lua_push_variables(lua_State *L, RouxVariableReader read);

#endif
