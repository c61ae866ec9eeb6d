/* What the operations on frames share. Nothing outside script/ includes this. */
#ifndef ROUX_SCRIPT_FRAME_OPS_H
#define ROUX_SCRIPT_FRAME_OPS_H

#include "script/column.h"
#include "script/frame.h"

/* In these, `frame` is a position on the stack, counted from the bottom. */

/* Pushes a frame of the given rows, as roux_column_push_rows takes them. */
void roux_frame_push_rows(lua_State *L, int frame, const RouxRowId *rows, size_t n);
void roux_frame_push_column(lua_State *L, int frame, size_t column);
void roux_frame_push_row(lua_State *L, int frame, size_t row);
/* Pushes a frame with the column on top of the stack in place of that of the field's name, or else
 * at the end. */
void roux_frame_push_with(lua_State *L, int frame, const RouxField *field);

/* The column that has this name; raises, suggesting one, if none has. */
size_t roux_frame_find(lua_State *L, const RouxBatch *batch, const char *name);
/* The same for the Lua value at `index`. */
size_t roux_frame_check_column(lua_State *L, const RouxBatch *batch, int index);

/* Some columns of a frame, each at most once. */
typedef struct {
    const RouxBatch *batch;
    size_t n;
    size_t columns[];
} RouxPick;

/* Pushes an empty pick. */
RouxPick *roux_pick_push(lua_State *L, const RouxBatch *batch);
bool roux_pick_has(const RouxPick *pick, size_t column);
void roux_pick_add(lua_State *L, RouxPick *pick, size_t column);
/* Adds the name at `index`, or the names that a table there lists. */
void roux_pick_add_names(lua_State *L, RouxPick *pick, int index);

/* A frame in the making, which takes two places on the stack. */
typedef struct {
    RouxSchema *schema;
    int columns;
} RouxFrameDraft;

RouxFrameDraft roux_frame_draft_push(lua_State *L);
/* Pops a column, which gives the field its type. */
void roux_frame_draft_add(lua_State *L, RouxFrameDraft draft, const RouxField *field);
/* Pushes the frame. */
void roux_frame_draft_finish(lua_State *L, RouxFrameDraft draft, size_t n_rows);

/* The methods. */
int roux_frame_select(lua_State *L);
int roux_frame_head(lua_State *L);
int roux_frame_filter(lua_State *L);
int roux_frame_with_column(lua_State *L);
int roux_frame_apply(lua_State *L);
int roux_frame_sort(lua_State *L);
int roux_frame_group_by(lua_State *L);
int roux_frame_join(lua_State *L);

#endif
