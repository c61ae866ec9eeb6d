/* Parts of the `roux` module that need no run. Each pushes its table. */
#ifndef ROUX_SCRIPT_MODULES_H
#define ROUX_SCRIPT_MODULES_H

#include "script/sandbox.h"

/* encode and decode. */
void roux_lua_push_json_module(lua_State *L);
/* add, diff, start_of, parts and format, over ISO text. */
void roux_lua_push_date_module(lua_State *L);

#endif
