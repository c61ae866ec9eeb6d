/* The inside of a builder, for filling it a column at a time. Appending never fails: a lack of room
 * is remembered, and reported by roux_builder_finish, by when the columns must be of one length. */
#ifndef ROUX_BASE_BUILDER_H
#define ROUX_BASE_BUILDER_H

#include <string.h>

#include "base/base.h"
#include "roux/builder.h"

/* Where a streamed batch is cut. */
enum { ROUX_BATCH_ROWS = 4096, ROUX_BATCH_BYTES = 1 << 20 };

typedef struct {
    RouxType type; /* may be changed while the column holds only NULLs */
    size_t n_rows, n_nulls, row_capacity;
    uint8_t *valid;
    int64_t *fixed; /* a double is held by its bits */
    int32_t *offsets;
    char *bytes;
    size_t n_bytes, byte_capacity;
    bool overflowed;
} RouxColumnBuilder;

struct RouxBuilder {
    RouxSchema *schema;
    RouxColumnBuilder *columns;
    RouxColumn *views;
    RouxBatch batch;
};
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxBuilder, roux_builder_free)

size_t roux_builder_bytes(const RouxBuilder *builder);
/* The batch's columns must be of the builder's types. */
void roux_builder_append_rows(RouxBuilder *builder, const RouxBatch *batch, size_t first, size_t n);

/* Room for that many rows in all, so that `fixed` can be written in place. */
bool roux_column_reserve(RouxColumnBuilder *column, size_t n_rows);
/* Room for one more row with `n_bytes` of text. For the functions below. */
bool roux_column_grow(RouxColumnBuilder *column, size_t n_bytes);

void roux_append_null(RouxColumnBuilder *column);
/* The value must be NULL or of the column's type. */
void roux_append_value(RouxColumnBuilder *column, const RouxValue *value);

static inline void roux_append_i64(RouxColumnBuilder *column, int64_t value)
{
    if (column->n_rows < column->row_capacity || roux_column_grow(column, 0))
        column->fixed[column->n_rows++] = value;
}

static inline void roux_append_f64(RouxColumnBuilder *column, double value)
{
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    roux_append_i64(column, bits);
}

static inline void roux_append_bytes(RouxColumnBuilder *column, const char *bytes, size_t length)
{
    bool fits =
        column->n_rows < column->row_capacity && column->n_bytes + length < column->byte_capacity;
    if (!fits && !roux_column_grow(column, length))
        return;
    if (length)
        memcpy(column->bytes + column->n_bytes, bytes, length);
    column->n_bytes += length;
    column->offsets[++column->n_rows] = (int32_t)column->n_bytes;
}

#endif
