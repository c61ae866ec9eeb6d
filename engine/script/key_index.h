/* Finds the rows that agree in some columns, for grouping and joining. NULL agrees with NULL. */
#ifndef ROUX_SCRIPT_KEY_INDEX_H
#define ROUX_SCRIPT_KEY_INDEX_H

#include "script/column.h"

typedef struct RouxKeyIndex RouxKeyIndex;

/* Pushes an index of rows of the `keys`, which it borrows. Rows with one key form a chain, in
 * their order. */
const RouxKeyIndex *roux_key_index_push(lua_State *L, const RouxColumn *keys, size_t n_keys,
                                        size_t n_rows);

/* The first row with the key that `probe`, columns of the same types, has at `row`; or
 * ROUX_NO_ROW. */
RouxRowId roux_key_index_find(const RouxKeyIndex *index, const RouxColumn *probe, size_t row);
/* The next row of the chain, or ROUX_NO_ROW. */
RouxRowId roux_key_index_next(const RouxKeyIndex *index, RouxRowId row);
/* The rows of the chain from `row` on; 0 for ROUX_NO_ROW. */
size_t roux_key_index_count(const RouxKeyIndex *index, RouxRowId row);

#endif
