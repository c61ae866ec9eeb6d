/* Notices on forgotten quotes: in { cursor = day }, `day` is nil, so Lua drops the option. */
#ifndef ROUX_FLOW_UNQUOTED_H
#define ROUX_FLOW_UNQUOTED_H

#include "script/sandbox.h"

/* From now on, an undefined global that stands alone in a table gets a notice, once a name. */
void roux_unquoted_watch(lua_State *L, RouxMonitor *monitor);
/* Leaves the globals as they would be unwatched, since a function's digest may cover them. */
void roux_unquoted_stop(lua_State *L);

#endif
