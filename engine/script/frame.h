/* Frames: tables of typed columns, held in C, that scripts read and reshape. A frame never
 * changes; each operation gives a new one. */
#ifndef ROUX_SCRIPT_FRAME_H
#define ROUX_SCRIPT_FRAME_H

#include "script/sandbox.h"

/* roux.frame { columns = …, rows = … }. */
int roux_frame_construct(lua_State *L);
/* Pushes a frame with a copy of the rows. */
void roux_frame_push(lua_State *L, const RouxBatch *batch);
/* Replaces the box on top of the stack, which holds a reader, with a frame of all its rows. The
 * reader may be unsettled. */
void roux_frame_load(lua_State *L);

/* The rows of the frame at `index`, valid while the frame is. For any other value the first gives
 * NULL, and the second raises. */
const RouxBatch *roux_frame_test(lua_State *L, int index);
const RouxBatch *roux_frame_check(lua_State *L, int index);

/* What frame:apply runs. It gives the rows of `args`, which outlives the reader, with the udf's
 * results as one more column at the end. `data` is the sandbox's. */
typedef RouxReader *(*RouxFrameApplier)(void *data, const char *udf, const RouxBatch *args,
                                        RouxError **);
void roux_frame_set_applier(lua_State *L, RouxFrameApplier applier);

#endif
