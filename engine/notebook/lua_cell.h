/* Lua cells, which run in a child process that holds their inputs and can reach nothing else. */
#ifndef ROUX_NOTEBOOK_LUA_CELL_H
#define ROUX_NOTEBOOK_LUA_CELL_H

#include "notebook/notebook.h"
#include "notebook/result.h"

/* The other cells (RouxCell) whose names it uses as globals, in the file's order. It runs none of
 * the cell's code. Fails on a syntax error, at its line. */
GPtrArray *roux_lua_cell_inputs(const RouxNotebook *notebook, const RouxCell *cell,
                                RouxError **err);

typedef struct {
    const char *name;
    const RouxResult *result; /* a whole table, or a value */
} RouxCellInput;

typedef struct {
    const RouxCell *cell;
    size_t n_inputs;
    const RouxCellInput *inputs;
    const json_t *variables; /* all of the flow's */
    json_t *variables_read;  /* a list, which gets their names; JSON's null stands for all */
    RouxMonitor *monitor;
} RouxLuaCall;

/* Thread-safe. An error has the notebook's file and line, but not the cell's name. */
RouxResult *roux_lua_cell_run(const RouxLuaCall *call, RouxError **err);

#endif
