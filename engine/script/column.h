/* The columns of frames. Each is one userdata that starts with its RouxColumn and never changes,
 * so frames share them, the memory limit counts them, and an error cannot leak them. */
#ifndef ROUX_SCRIPT_COLUMN_H
#define ROUX_SCRIPT_COLUMN_H

#include "base/builder.h"
#include "script/sandbox.h"

/* The memory limit keeps a frame far below 2^32 rows. */
typedef uint32_t RouxRowId;
#define ROUX_NO_ROW UINT32_MAX

/* Pushes room for `n` row ids. */
RouxRowId *roux_lua_push_row_ids(lua_State *L, size_t n);
/* For a loop over rows in C: now and then, checks whether the script must stop. */
static inline void roux_lua_check_row(lua_State *L, size_t row)
{
    if (row % ROUX_BATCH_ROWS == 0)
        roux_lua_check_monitor(L);
}

/* What the values take in memory. */
size_t roux_column_bytes(const RouxColumn *column, size_t n_rows);

/* These push a column, and return it. */

/* The given rows of `source`, with NULL for ROUX_NO_ROW; without `rows`, the first `n`. */
RouxColumn *roux_column_push_rows(lua_State *L, const RouxColumn *source, const RouxRowId *rows,
                                  size_t n);
const RouxColumn *roux_column_push_cast(lua_State *L, const RouxColumn *source, size_t n,
                                        const RouxField *field);
/* Items 1 to `n` of the table at `list`, as the field's type. */
const RouxColumn *roux_column_push_list(lua_State *L, int list, size_t n, const RouxField *field);

/* The type for such a list. `former`, which may be NULL, is the field that the values came from:
 * where Lua has no such type, it is kept as long as it changes no value. */
RouxField roux_column_infer(lua_State *L, int list, size_t n, const char *name,
                            const RouxField *former);

/* To make a column value by value: the first pushes a box, and the second replaces that box, which
 * must be on top of the stack, with the column. */
RouxColumnBuilder *roux_column_begin(lua_State *L, RouxType type);
RouxColumn *roux_column_end(lua_State *L);

#endif
