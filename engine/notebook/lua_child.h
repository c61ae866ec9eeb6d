/* What the files that run in a Lua cell's process share. */
#ifndef ROUX_NOTEBOOK_LUA_CHILD_H
#define ROUX_NOTEBOOK_LUA_CHILD_H

#include "notebook/lua_message.h"
#include "script/sandbox.h"

/* The `data` of the sandbox. */
typedef struct {
    RouxMailbox inputs;
    const char *name;
    json_t *cells, *datasets; /* lists of names */
    json_t *variables;
    GHashTable *variables_read; /* a set of names */
    size_t n_printed_lines, n_printed_bytes;
} RouxLuaChild;

/* The sandbox's `set_up`: the inputs, `roux` and `require`. */
int roux_lua_child_set_up(lua_State *L);
/* The sandbox's `finish`: sends what the script returned. */
int roux_lua_child_answer(lua_State *L);
/* roux.chart. */
int roux_lua_child_chart(lua_State *L);

#endif
