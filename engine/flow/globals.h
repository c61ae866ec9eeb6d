/* What flow.lua finds among its globals. For flow/ only. */
#ifndef ROUX_FLOW_GLOBALS_H
#define ROUX_FLOW_GLOBALS_H

#include "flow/internal.h"

/* One run of flow.lua. It is the sandbox's data. */
typedef struct {
    RouxFlow *flow;
    RouxMonitor *monitor;
    json_t *variables_read; /* since the last declaration */
    json_t *with_functions; /* the calls that hold a function */

    /* When flow.lua is run again, for the function of one call or of a udf. */
    const RouxFunctionUser *user;
    const json_t *call;
    const RouxUdf *udf;
    bool in_use; /* flow.lua has ended, and only that function runs */
} RouxEvaluation;

/* The sandbox's `set_up`. */
int roux_flow_set_globals(lua_State *L);

#endif
