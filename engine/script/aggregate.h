/* The aggregates of frame:group_by. As in SQL they skip NULL, and give NULL for no values. */
#ifndef ROUX_SCRIPT_AGGREGATE_H
#define ROUX_SCRIPT_AGGREGATE_H

#include "script/column.h"

typedef struct {
    size_t n;
    const RouxRowId *rows;   /* group after group */
    const RouxRowId *starts; /* n + 1 positions in `rows` */
} RouxFrameGroups;

/* Pushes a column with a value for each group. `source` is NULL, and `field` too, for a count of
 * rows. Raises on an unknown function, and on one that does not suit the type. */
void roux_aggregate_push(lua_State *L, const char *function, const RouxField *field,
                         const RouxColumn *source, const RouxFrameGroups *groups);

#endif
