/* Using a Lua function that flow.lua defined. A Lua state belongs to one thread, so flow.lua is
 * run again to make the function anew. */
#ifndef ROUX_FLOW_FUNCTION_H
#define ROUX_FLOW_FUNCTION_H

#include "script/sandbox.h"

typedef struct {
    RouxMonitor *monitor;
    /* Runs protected. Its arguments are the function, and `data` as a light userdata. */
    lua_CFunction body;
    /* These hear of what the function may depend on beyond its digest. */
    void (*on_module)(void *data, const char *path, const char *text);
    void (*on_variable)(void *data, const char *name);
    void *data;
} RouxFunctionUser;

/* `call` is one with a function, among the recipe's options. */
bool roux_recipe_use_function(const RouxRecipe *recipe, const json_t *call,
                              const RouxFunctionUser *user, RouxError **err);

#endif
