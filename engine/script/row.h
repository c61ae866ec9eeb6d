/* Rows of a batch as Lua tables, and back.
 *
 * A row is a plain table from column names to values, so a script may keep it or change it. A NULL
 * is absent. The rows of one schema share a shape, which tells a NULL from a misspelt name. */
#ifndef ROUX_SCRIPT_ROW_H
#define ROUX_SCRIPT_ROW_H

#include "base/builder.h"
#include "script/sandbox.h"

/* Pushes a shape, and returns its own copy of the schema. Raises if a name is there twice. */
const RouxSchema *roux_lua_push_shape(lua_State *L, const RouxSchema *schema);
/* Pushes the shape of the row at `index`. For any other value, pushes nothing and returns NULL. */
const RouxSchema *roux_lua_push_shape_of(lua_State *L, int index);

/* In these, `shape` and `index` are positions on the stack. */

/* The columns' types may differ from the shape's. */
void roux_lua_push_row(lua_State *L, int shape, const RouxBatch *batch, size_t row);
/* Pushes one value for each column, from a table that has them by name or by position. */
void roux_lua_unpack_row(lua_State *L, int shape, int index);
/* Appends such a table, converted to the shape's types. If it raises, it has appended nothing. */
void roux_lua_append_row(lua_State *L, int shape, int index, RouxBuilder *builder);

/* Turns the box on top of the stack, which holds a reader, into the four values that a generic
 * `for` takes. The reader is closed however the loop ends. */
int roux_lua_iterate_rows(lua_State *L);

#endif
