/* What the parts of the `roux` module share. The sandbox's data is the RouxRun. */
#ifndef ROUX_RECIPES_LUA_API_H
#define ROUX_RECIPES_LUA_API_H

#include "script/binding.h"

/* roux.dataset and roux.executor. */
int roux_lua_dataset(lua_State *L);
int roux_lua_executor(lua_State *L);

/* The name of the dataset at `index`; NULL for any other value. */
const char *roux_lua_test_dataset(lua_State *L, int index);
/* The name of an output, from a dataset or a string, that is about to be written. Raises if it is
 * no output, or has an open writer. */
const char *roux_lua_check_output(lua_State *L, int index);

/* dataset:writer. */
int roux_lua_writer(lua_State *L);
bool roux_lua_has_open_writer(lua_State *L, const char *output);
/* Closes those that the script left open, so that their rows are written. */
int roux_lua_close_writers(lua_State *L);

/* roux.udf, and the applier of frames. */
int roux_lua_udf(lua_State *L);
RouxReader *roux_lua_apply_udf(void *run, const char *name, const RouxBatch *args, RouxError **err);

/* Pushes the format at `index` with the arguments that follow it filled in. */
void roux_lua_push_formatted(lua_State *L, const RouxDialect *dialect, int index);
/* The value that a parameter or a %L stands for. It borrows from the Lua value. */
bool roux_lua_to_sql_value(lua_State *L, int index, RouxValue *value, RouxError **err);

/* Pushes an empty box for a reader. */
static inline RouxBox *roux_lua_push_reader_box(lua_State *L)
{
    return roux_lua_push_box(L, (GDestroyNotify)roux_reader_close);
}

#endif
