/* One call on an executor: its SQL, its parameters, and the statements to run around it. */
#ifndef ROUX_RECIPES_LUA_CALL_H
#define ROUX_RECIPES_LUA_CALL_H

#include "script/sandbox.h"

/* It borrows from the stack, and is valid until the binding returns. */
typedef struct {
    RouxQuery query;
    int options; /* where on the stack pre_queries and post_queries are; 0: nowhere */
} RouxSqlCall;

/* Reads (sql, params, options) from `index` on, and runs the pre_queries. */
RouxSqlCall roux_call_begin(lua_State *L, const char *connection, int index);
/* Runs the post_queries. */
void roux_call_end(lua_State *L, const RouxSqlCall *call);

#endif
