/* How values and schemas look in Lua.
 *
 * Dates and times are ISO text, and a blob is a string. A decimal is an integer if its scale is 0
 * and it fits, a float if that keeps every digit or it is a quotient, and else its exact text. */
#ifndef ROUX_SCRIPT_VALUE_H
#define ROUX_SCRIPT_VALUE_H

#include "script/sandbox.h"

/* NULL is nil. `inferred` is that of the value's field. */
void roux_lua_push_value(lua_State *L, const RouxValue *value, bool inferred);

/* These two never raise. A result borrows from the Lua value or from the sandbox's scratch. */

/* A string is text if it is UTF-8, and else a blob. */
bool roux_lua_to_value(lua_State *L, int index, RouxValue *value, RouxError **err);
/* Converts as roux_value_cast does. */
bool roux_lua_to_typed_value(lua_State *L, int index, RouxType type, RouxValue *value,
                             RouxError **err);

/* The string at `index`, which is to name a new column. Raises unless it is UTF-8 without a NUL. */
const char *roux_lua_check_column_name(lua_State *L, int index);
/* The type that the string at `index` names. */
RouxType roux_lua_check_type(lua_State *L, int index);

/* A list of { name = …, type = … }. */
void roux_lua_push_schema(lua_State *L, const RouxSchema *schema);
/* Reads such a list, or { "id", "integer" } pairs, or { id = "integer" } in name order. A column
 * that is only a name is `inferred` text. Pushes the box that owns the result. */
RouxSchema *roux_lua_push_checked_schema(lua_State *L, int index);

#endif
