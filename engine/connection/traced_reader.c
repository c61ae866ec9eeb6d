#include "connection/traced_reader.h"

#include "base/builder.h"

typedef struct {
    RouxReader reader;
    RouxReader *source;
    RouxBuilder *rows;
    const char *origin;
    int64_t n_rows;
} TracedReader;

static RouxRead traced_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    TracedReader *self = (TracedReader *)reader;
    const RouxBatch *in;
    RouxRead read = roux_reader_next(self->source, &in, err);
    if (read != ROUX_READ_BATCH)
        return read;
    size_t n_columns = self->source->schema->n_fields;
    roux_builder_reset(self->rows);
    for (size_t row = 0; row < in->n_rows; row++) {
        for (size_t i = 0; i < n_columns; i++) {
            RouxValue value = roux_column_value(&in->columns[i], row);
            roux_append_value(&self->rows->columns[i], &value);
        }
        roux_append_bytes(&self->rows->columns[n_columns], self->origin, strlen(self->origin));
        roux_append_i64(&self->rows->columns[n_columns + 1], ++self->n_rows);
    }
    *batch = roux_builder_finish(self->rows, err);
    return *batch ? ROUX_READ_BATCH : ROUX_READ_FAILED;
}

static void traced_close(RouxReader *reader)
{
    TracedReader *self = (TracedReader *)reader;
    roux_reader_close(self->source);
    roux_builder_free(self->rows);
    g_free(self);
}

RouxReader *roux_traced_reader_take(RouxReader *source, const char *origin)
{
    if (!source)
        return NULL;
    g_autoptr(RouxSchema) schema = roux_schema_copy(source->schema);
    roux_schema_add(schema, "file", roux_type(ROUX_TEXT));
    roux_schema_add(schema, "line", roux_type(ROUX_INTEGER));
    RouxBuilder *rows = roux_builder_new(schema);
    TracedReader *self = g_new(TracedReader, 1);
    *self =
        (TracedReader){{rows->schema, false, traced_next, traced_close}, source, rows, origin, 0};
    return &self->reader;
}
