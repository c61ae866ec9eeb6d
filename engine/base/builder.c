#include "base/builder.h"

#include "base/value.h"

enum { FIRST_ROWS = 64, FIRST_BYTES = 256 };

RouxBuilder *roux_builder_new(const RouxSchema *schema)
{
    RouxBuilder *builder = g_new0(RouxBuilder, 1);
    builder->schema = roux_schema_copy(schema);
    builder->columns = g_new0(RouxColumnBuilder, schema->n_fields);
    builder->views = g_new0(RouxColumn, schema->n_fields);
    for (size_t i = 0; i < schema->n_fields; i++)
        builder->columns[i].type = schema->fields[i].type;
    return builder;
}

void roux_builder_free(RouxBuilder *builder)
{
    if (!builder)
        return;
    for (size_t i = 0; i < builder->schema->n_fields; i++) {
        RouxColumnBuilder *column = &builder->columns[i];
        g_free(column->valid);
        g_free(column->fixed);
        g_free(column->offsets);
        g_free(column->bytes);
    }
    g_free(builder->columns);
    g_free(builder->views);
    roux_schema_free(builder->schema);
    g_free(builder);
}

void roux_builder_reset(RouxBuilder *builder)
{
    for (size_t i = 0; i < builder->schema->n_fields; i++) {
        RouxColumnBuilder *column = &builder->columns[i];
        if (column->n_nulls)
            memset(column->valid, 0xFF, (column->n_rows + 7) / 8);
        column->n_rows = column->n_nulls = column->n_bytes = 0;
        column->overflowed = false;
    }
}

size_t roux_builder_rows(const RouxBuilder *builder)
{
    return builder->schema->n_fields ? builder->columns[0].n_rows : 0;
}

size_t roux_builder_bytes(const RouxBuilder *builder)
{
    size_t n_bytes = 0;
    for (size_t i = 0; i < builder->schema->n_fields; i++)
        n_bytes += builder->columns[i].n_bytes + builder->columns[i].n_rows * sizeof(int64_t);
    return n_bytes;
}

bool roux_builder_is_full(const RouxBuilder *builder)
{
    return roux_builder_rows(builder) >= ROUX_BATCH_ROWS ||
           roux_builder_bytes(builder) >= ROUX_BATCH_BYTES;
}

const RouxBatch *roux_builder_finish(RouxBuilder *builder, RouxError **err)
{
    static const int32_t no_offsets[1] = {0};
    for (size_t i = 0; i < builder->schema->n_fields; i++) {
        const RouxColumnBuilder *column = &builder->columns[i];
        if (column->overflowed) {
            roux_error_set(err, ROUX_ERROR_LIMIT,
                           "column \"%s\" does not fit in memory, or passes the limit of 2 GB",
                           builder->schema->fields[i].name);
            roux_error_hint(err, "Stream the rows, or leave them in the database.");
            return NULL;
        }
        RouxColumn *view = &builder->views[i];
        *view = (RouxColumn){.type = column->type, .valid = column->n_nulls ? column->valid : NULL};
        if (roux_kind_has_bytes(column->type.kind)) {
            view->text.offsets = column->offsets ? column->offsets : no_offsets;
            view->text.bytes = column->bytes ? column->bytes : "";
        } else {
            view->i64 = column->fixed;
        }
    }
    builder->batch = (RouxBatch){builder->schema, roux_builder_rows(builder), builder->views};
    return &builder->batch;
}

/* The rows must all have values. */
static void append_run(RouxColumnBuilder *to, const RouxColumn *from, size_t first, size_t n)
{
    if (!n || !roux_column_reserve(to, to->n_rows + n))
        return;
    if (roux_kind_has_bytes(to->type.kind)) {
        const int32_t *offsets = from->text.offsets + first;
        size_t n_bytes = (size_t)(offsets[n] - offsets[0]);
        if (!roux_column_grow(to, n_bytes))
            return;
        memcpy(to->bytes + to->n_bytes, from->text.bytes + offsets[0], n_bytes);
        for (size_t i = 1; i <= n; i++)
            to->offsets[to->n_rows + i] = (int32_t)to->n_bytes + (offsets[i] - offsets[0]);
        to->n_bytes += n_bytes;
    } else {
        memcpy(to->fixed + to->n_rows, from->i64 + first, n * sizeof *to->fixed);
    }
    to->n_rows += n;
}

void roux_builder_append_rows(RouxBuilder *builder, const RouxBatch *batch, size_t first, size_t n)
{
    for (size_t i = 0; i < builder->schema->n_fields; i++) {
        const RouxColumn *from = &batch->columns[i];
        size_t start = first;
        for (size_t row = first; from->valid && row < first + n; row++) {
            if (roux_column_has_value(from, row))
                continue;
            append_run(&builder->columns[i], from, start, row - start);
            roux_append_null(&builder->columns[i]);
            start = row + 1;
        }
        append_run(&builder->columns[i], from, start, first + n - start);
    }
}

void roux_builder_append_batch(RouxBuilder *builder, const RouxBatch *batch)
{
    roux_builder_append_rows(builder, batch, 0, batch->n_rows);
}

/* Leaves the buffer as it was, and `*fits` false, if there is no room. */
static void *resize(void *buffer, size_t n_bytes, bool *fits)
{
    void *resized = g_try_realloc(buffer, n_bytes);
    *fits = *fits && resized;
    return resized ? resized : buffer;
}

/* Both value buffers are kept, since a column of NULLs may yet change its type; the pages of the
 * unused one are never touched. */
static bool grow_rows(RouxColumnBuilder *column)
{
    size_t old = column->row_capacity, capacity = MAX(2 * old, FIRST_ROWS);
    bool fits = true;
    column->valid = resize(column->valid, capacity / 8, &fits);
    column->fixed = resize(column->fixed, capacity * sizeof *column->fixed, &fits);
    column->offsets = resize(column->offsets, (capacity + 1) * sizeof *column->offsets, &fits);
    if (fits) {
        memset(column->valid + old / 8, 0xFF, (capacity - old) / 8);
        column->offsets[0] = 0;
        column->row_capacity = capacity;
    }
    return fits;
}

static bool grow_bytes(RouxColumnBuilder *column, size_t needed)
{
    if (needed >= INT32_MAX)
        return false;
    size_t capacity = MAX(MAX(2 * column->byte_capacity, FIRST_BYTES), needed + 1);
    capacity = MIN(capacity, INT32_MAX);
    bool fits = true;
    column->bytes = resize(column->bytes, capacity, &fits);
    if (fits)
        column->byte_capacity = capacity;
    return fits;
}

bool roux_column_reserve(RouxColumnBuilder *column, size_t n_rows)
{
    while (!column->overflowed && column->row_capacity < n_rows)
        column->overflowed = !grow_rows(column);
    return !column->overflowed;
}

bool roux_column_grow(RouxColumnBuilder *column, size_t n_bytes)
{
    size_t needed = column->n_bytes + n_bytes;
    bool fits = !column->overflowed &&
                (column->n_rows < column->row_capacity || grow_rows(column)) &&
                (needed < column->byte_capacity || grow_bytes(column, needed));
    column->overflowed = !fits;
    return fits;
}

void roux_append_null(RouxColumnBuilder *column)
{
    if (column->n_rows == column->row_capacity && !roux_column_grow(column, 0))
        return;
    size_t row = column->n_rows++;
    column->valid[row / 8] &= (uint8_t) ~(1U << row % 8);
    column->fixed[row] = 0;
    column->offsets[row + 1] = (int32_t)column->n_bytes;
    column->n_nulls++;
}

void roux_append_value(RouxColumnBuilder *column, const RouxValue *value)
{
    if (value->is_null)
        roux_append_null(column);
    else if (roux_kind_has_bytes(column->type.kind))
        roux_append_bytes(column, value->text.bytes, value->text.length);
    else if (column->type.kind == ROUX_DOUBLE)
        roux_append_f64(column, value->f64);
    else
        roux_append_i64(column, value->i64);
}

bool roux_builder_add_row(RouxBuilder *builder, const RouxValue *values, RouxError **err)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    RouxValue fitted;
    for (size_t i = 0; i < builder->schema->n_fields; i++)
        if (!roux_value_check(&values[i], err) ||
            !roux_value_cast(&values[i], builder->columns[i].type, scratch, &fitted, err))
            return roux_error_wrap(err, "column \"%s\"", builder->schema->fields[i].name);
    for (size_t i = 0; i < builder->schema->n_fields; i++) {
        roux_value_cast(&values[i], builder->columns[i].type, scratch, &fitted, NULL);
        roux_append_value(&builder->columns[i], &fitted);
    }
    return true;
}
