/* Lua cells, which run in a child process that holds their inputs and can reach nothing else.
 *
 *   lua_cell.c      the parent: starts the child, with its inputs and limits
 *   lua_reply.c     the parent: checks all that the child wrote
 *   lua_child.c     the child: locks itself in, and runs the script
 *   lua_globals.c   what the script sees
 *   lua_answer.c    what the script gives back
 *   lua_message.c   the bytes between the two */
#ifndef ROUX_NOTEBOOK_LUA_CELL_H
#define ROUX_NOTEBOOK_LUA_CELL_H

#include "flow/flow.h"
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
    /* Optional. With these, a slip in a cell's name, or a dataset's name, is explained. */
    const RouxNotebook *notebook;
    const RouxFlow *flow;
} RouxLuaCall;

/* Thread-safe. An error has the notebook's file and line, but not the cell's name. */
RouxResult *roux_lua_cell_run(const RouxLuaCall *call, RouxError **err);

/* The child is the flow's `program`, or else this one started again. That program calls this first
 * in main(). In such a child it does not return. */
void roux_lua_cell_serve_if_asked(int argc, char **argv);

#endif
