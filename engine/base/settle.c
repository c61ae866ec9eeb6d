/* Giving a stream of rows one type a column: the casting reader, and typing by all the values. */
#include "base/builder.h"
#include "base/reader.h"
#include "base/spool.h"
#include "base/type.h"
#include "base/value.h"

typedef struct {
    RouxReader reader;
    RouxReader *source;
    RouxBuilder *converted; /* fills only the columns whose type differs */
    RouxColumn *columns;
    RouxBatch batch;
    GString *scratch;
    size_t rows_read;
} CastReader;

static bool cast_column(CastReader *self, const RouxBatch *in, size_t index, RouxError **err)
{
    const RouxField *field = &self->reader.schema->fields[index];
    for (size_t row = 0; row < in->n_rows; row++) {
        RouxValue value = roux_column_value(&in->columns[index], row);
        if (!roux_value_cast(&value, field->type, self->scratch, &value, err)) {
            roux_error_hint(err, "Correct the value, or give the column a type that holds it.");
            return roux_error_wrap(err, "column \"%s\", row %zu", field->name,
                                   self->rows_read + row + 1);
        }
        roux_append_value(&self->converted->columns[index], &value);
    }
    return true;
}

static RouxRead cast_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    CastReader *self = (CastReader *)reader;
    const RouxSchema *schema = reader->schema;
    const RouxBatch *in;
    RouxRead read = roux_reader_next(self->source, &in, err);
    if (read != ROUX_READ_BATCH)
        return read;
    roux_builder_reset(self->converted);
    for (size_t i = 0; i < schema->n_fields; i++)
        if (!roux_type_equal(in->columns[i].type, schema->fields[i].type) &&
            !cast_column(self, in, i, err))
            return ROUX_READ_FAILED;
    const RouxBatch *converted = roux_builder_finish(self->converted, err);
    if (!converted)
        return ROUX_READ_FAILED;
    for (size_t i = 0; i < schema->n_fields; i++)
        self->columns[i] = (self->converted->columns[i].n_rows ? converted : in)->columns[i];
    self->rows_read += in->n_rows;
    self->batch = (RouxBatch){schema, in->n_rows, self->columns};
    *batch = &self->batch;
    return ROUX_READ_BATCH;
}

static void cast_close(RouxReader *reader)
{
    CastReader *self = (CastReader *)reader;
    roux_reader_close(self->source);
    roux_builder_free(self->converted);
    g_string_free(self->scratch, true);
    g_free(self->columns);
    g_free(self);
}

RouxReader *roux_reader_cast_take(RouxReader *source, const RouxSchema *schema)
{
    if (!source)
        return NULL;
    g_assert(source->schema->n_fields >= schema->n_fields);
    CastReader *self = g_new0(CastReader, 1);
    self->source = source;
    self->converted = roux_builder_new(schema);
    self->columns = g_new0(RouxColumn, schema->n_fields);
    self->scratch = g_string_new(NULL);
    self->reader = (RouxReader){self->converted->schema, false, cast_next, cast_close};
    return &self->reader;
}

/* What the values of one column have been so far. */
typedef struct {
    bool has_value;
    bool has_long_integer; /* one that a double would change */
    RouxType type;
} Evidence;

typedef struct {
    RouxSpool *spool;
    Evidence *columns;
} Survey;

static void survey_column(Evidence *evidence, const RouxColumn *column, size_t n_rows)
{
    size_t row = 0;
    while (row < n_rows && !roux_column_has_value(column, row))
        row++;
    if (row == n_rows)
        return;
    evidence->type =
        evidence->has_value ? roux_type_widen(evidence->type, column->type) : column->type;
    evidence->has_value = true;
    for (; column->type.kind == ROUX_INTEGER && row < n_rows; row++)
        if (column->i64[row] > INT64_C(1) << 53 || column->i64[row] < -(INT64_C(1) << 53))
            evidence->has_long_integer = true;
}

static bool survey_batch(void *data, const RouxBatch *batch, RouxError **err)
{
    Survey *survey = data;
    for (size_t i = 0; i < batch->schema->n_fields; i++)
        survey_column(&survey->columns[i], &batch->columns[i], batch->n_rows);
    return roux_spool_add(survey->spool, batch, err);
}

/* Reads `source` into a spool, and gives `schema` the types that its values need. */
static RouxReader *spool_and_type(RouxReader *source, RouxSchema *schema, RouxError **err)
{
    g_autoptr(RouxSpool) spool = roux_spool_new(schema);
    g_autofree Evidence *columns = g_new0(Evidence, schema->n_fields);
    if (!roux_reader_drain(source, survey_batch, &(Survey){spool, columns}, err))
        return NULL;
    for (size_t i = 0; i < schema->n_fields; i++) {
        bool lossy = columns[i].type.kind == ROUX_DOUBLE && columns[i].has_long_integer;
        if (columns[i].has_value)
            schema->fields[i].type = lossy ? roux_type(ROUX_TEXT) : columns[i].type;
    }
    return roux_spool_read_take(g_steal_pointer(&spool));
}

static bool declares_all(const RouxSchema *schema, const RouxSchema *declared)
{
    for (size_t i = 0; i < schema->n_fields; i++)
        if (!declared || roux_schema_find(declared, schema->fields[i].name) < 0)
            return false;
    return true;
}

RouxReader *roux_reader_settle_take(RouxReader *source, const RouxSchema *declared, RouxError **err)
{
    if (!source || (!source->unsettled && !declared))
        return source;
    g_autoptr(RouxReader) rows = source;
    g_autoptr(RouxSchema) found = roux_schema_declare(rows->schema, declared, err);
    if (!found)
        return NULL;
    if (rows->unsettled && !declares_all(found, declared)) {
        g_autoptr(RouxReader) surveyed = g_steal_pointer(&rows);
        rows = spool_and_type(surveyed, found, err);
    }
    g_autoptr(RouxSchema) schema = roux_schema_declare(found, declared, NULL);
    return roux_reader_cast_take(g_steal_pointer(&rows), schema);
}
