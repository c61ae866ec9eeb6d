/* Reading what a Lua cell's process wrote. A script may have taken that process over, so nothing in
 * it is trusted. */
#ifndef ROUX_NOTEBOOK_LUA_REPLY_H
#define ROUX_NOTEBOOK_LUA_REPLY_H

#include "notebook/lua_cell.h"

/* Reads the file, and fills the call's `variables_read`. If `*err` is set already, as when the
 * process was killed, there is no result. Without a result, what the cell printed goes to the
 * monitor. `err` may not be NULL. */
RouxResult *roux_lua_reply_read(const RouxLuaCall *call, int fd, RouxError **err);

#endif
