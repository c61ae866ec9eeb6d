/* A projection worked out in C. */
#include "base/builder.h"
#include "base/reader.h"
#include "base/spool.h"
#include "base/value.h"
#include "recipes/prepare/projection.h"

typedef struct {
    GString *applied, *converted;
    GString **operands;
} Scratch;

/* Works out one row at a time. */
typedef struct {
    const RouxProjection *projection;
    const RouxSchema *input;
    GArray *computed;   /* size_t: the operations that are no mere copies */
    RouxValue *results; /* one for each operation */
    Scratch *scratches; /* likewise */
    RouxValue *operands;
    GPtrArray *owned; /* GString */
} Worker;

static GString *new_scratch(Worker *worker)
{
    GString *scratch = g_string_new(NULL);
    g_ptr_array_add(worker->owned, scratch);
    return scratch;
}

static Worker worker_make(const RouxProjection *projection, const RouxSchema *input)
{
    size_t n = projection->operations->len, most_operands = 1;
    Worker worker = {
        projection,
        input,
        .computed = g_array_new(false, false, sizeof(size_t)),
        .results = g_new(RouxValue, n),
        .scratches = g_new0(Scratch, n),
        .owned = g_ptr_array_new_with_free_func(roux_string_free),
    };
    for (size_t i = 0; i < n; i++) {
        const RouxOperation *operation = projection->operations->pdata[i];
        size_t n_operands = operation->operands->len;
        if (roux_operation_copies(operation, input))
            continue;
        g_array_append_val(worker.computed, i);
        worker.scratches[i].applied = new_scratch(&worker);
        worker.scratches[i].converted = new_scratch(&worker);
        worker.scratches[i].operands = g_new(GString *, n_operands);
        for (size_t j = 0; j < n_operands; j++)
            worker.scratches[i].operands[j] = new_scratch(&worker);
        most_operands = MAX(most_operands, n_operands);
    }
    worker.operands = g_new(RouxValue, most_operands);
    return worker;
}

static void worker_clear(Worker *worker)
{
    for (size_t i = 0; i < worker->projection->operations->len; i++)
        g_free(worker->scratches[i].operands);
    g_array_unref(worker->computed);
    g_ptr_array_unref(worker->owned);
    g_free(worker->results);
    g_free(worker->scratches);
    g_free(worker->operands);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Worker, worker_clear)

static bool convert(RouxValue *value, RouxType type, GString *scratch, RouxError **err)
{
    if (value->type.kind == ROUX_TEXT && type.kind != ROUX_TEXT && value->text.length == 0)
        value->is_null = true;
    return roux_value_cast(value, type, scratch, value, err);
}

static bool operate(Worker *worker, size_t index, const RouxBatch *in, size_t row, RouxError **err)
{
    const RouxOperation *operation = worker->projection->operations->pdata[index];
    const Scratch *scratch = &worker->scratches[index];
    RouxValue *operands = worker->operands, *result = &worker->results[index];
    for (size_t i = 0; i < operation->operands->len; i++) {
        operands[i] = roux_column_value(&in->columns[roux_operation_operand(operation, i)], row);
        if (!convert(&operands[i], operation->operand_type, scratch->operands[i], err))
            return false;
    }
    *result = operands[0];
    const RouxOperator *op = operation->op;
    if (op && (op->takes_null || !result->is_null) &&
        !op->apply(operation, operands, g_string_truncate(scratch->applied, 0), result, err))
        return false;
    return convert(result, operation->field.type, scratch->converted, err);
}

static bool work_out(Worker *worker, const RouxBatch *in, size_t row, RouxError **err)
{
    for (size_t i = 0; i < worker->computed->len; i++) {
        size_t index = g_array_index(worker->computed, size_t, i);
        if (operate(worker, index, in, row, err))
            continue;
        size_t operand = roux_operation_operand(worker->projection->operations->pdata[index], 0);
        return roux_error_wrap(err, "column \"%s\"", worker->input->fields[operand].name);
    }
    return true;
}

/* Trying */

static bool reject_batch(void *data, const RouxBatch *in, RouxError **err)
{
    Worker *worker = data;
    const RouxProjection *projection = worker->projection;
    for (size_t row = 0; row < in->n_rows; row++) {
        g_autoptr(RouxError) error = NULL;
        if (!work_out(worker, in, row, &error) &&
            !roux_pipeline_reject(projection->pipeline, projection->step, in, row, error, err))
            return false;
    }
    return true;
}

RouxTrial roux_projection_try(const RouxProjection *self, RouxReader *rows, RouxError **err)
{
    g_auto(Worker) worker = worker_make(self, self->pipeline->schema);
    g_autoptr(RouxSpool) failed = roux_spool_new(rows->schema);
    int64_t n_rejected = self->pipeline->n_rejected;
    const RouxBatch *in;
    RouxRead read;
    while ((read = roux_reader_next(rows, &in, err)) == ROUX_READ_BATCH) {
        for (size_t row = 0; row < in->n_rows; row++) {
            g_autoptr(RouxError) error = NULL;
            if (work_out(&worker, in, row, &error))
                return ROUX_TRIAL_SOME_PASS;
            if (!roux_pipeline_tolerate(self->pipeline, n_rejected++, in, row, error, err))
                return ROUX_TRIAL_FAILED;
        }
        if (!roux_spool_add(failed, in, err))
            return ROUX_TRIAL_FAILED;
    }
    if (read == ROUX_READ_FAILED)
        return ROUX_TRIAL_FAILED;
    if (n_rejected == self->pipeline->n_rejected)
        return ROUX_TRIAL_NO_ROWS;
    g_autoptr(RouxReader) again = roux_spool_read_take(g_steal_pointer(&failed));
    return roux_reader_drain(again, reject_batch, &worker, err) ? ROUX_TRIAL_ALL_REJECTED
                                                                : ROUX_TRIAL_FAILED;
}

/* Streaming */

typedef struct {
    RouxReader reader;
    RouxReader *source;
    RouxProjection *projection;
    Worker worker;
    RouxBuilder *builder; /* fills the copied columns only when a batch loses rows */
    GArray *kept;         /* size_t: rows of the source's batch */
    RouxColumn *columns;
    RouxBatch batch;
} ProjectingReader;

static bool compute_batch(ProjectingReader *self, const RouxBatch *in, RouxError **err)
{
    Worker *worker = &self->worker;
    RouxPipeline *pipeline = self->projection->pipeline;
    const RouxStep *step = self->projection->step;
    roux_builder_reset(self->builder);
    g_array_set_size(self->kept, 0);
    for (size_t row = 0; row < in->n_rows; row++) {
        g_autoptr(RouxError) error = NULL;
        if (!work_out(worker, in, row, &error)) {
            if (!roux_pipeline_reject(pipeline, step, in, row, error, err))
                return roux_pipeline_blame(pipeline, step, err);
            continue;
        }
        g_array_append_val(self->kept, row);
        for (size_t i = 0; i < worker->computed->len; i++) {
            size_t index = g_array_index(worker->computed, size_t, i);
            roux_append_value(&self->builder->columns[index], &worker->results[index]);
        }
    }
    return true;
}

/* The column of `in` that a column of the result copies; NULL if it is computed. */
static const RouxColumn *copied_column(const ProjectingReader *self, const RouxBatch *in,
                                       size_t index)
{
    const GPtrArray *operations = self->projection->operations;
    if (index >= operations->len) /* a trace */
        return &in->columns[in->schema->n_fields - (self->reader.schema->n_fields - index)];
    const RouxOperation *operation = operations->pdata[index];
    return roux_operation_copies(operation, in->schema)
               ? &in->columns[roux_operation_operand(operation, 0)]
               : NULL;
}

static bool assemble_batch(ProjectingReader *self, const RouxBatch *in, RouxError **err)
{
    size_t n_columns = self->reader.schema->n_fields, n_rows = self->kept->len;
    for (size_t i = 0; n_rows < in->n_rows && i < n_columns; i++) {
        const RouxColumn *copied = copied_column(self, in, i);
        for (size_t row = 0; copied && row < n_rows; row++) {
            RouxValue value = roux_column_value(copied, g_array_index(self->kept, size_t, row));
            roux_append_value(&self->builder->columns[i], &value);
        }
    }
    const RouxBatch *built = roux_builder_finish(self->builder, err);
    for (size_t i = 0; built && i < n_columns; i++) {
        const RouxColumn *copied = n_rows == in->n_rows ? copied_column(self, in, i) : NULL;
        self->columns[i] = copied ? *copied : built->columns[i];
    }
    self->batch = (RouxBatch){self->reader.schema, n_rows, self->columns};
    return built != NULL;
}

static RouxRead projecting_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    ProjectingReader *self = (ProjectingReader *)reader;
    const RouxBatch *in;
    do {
        RouxRead read = roux_reader_next(self->source, &in, err);
        if (read != ROUX_READ_BATCH)
            return read;
        if (!compute_batch(self, in, err))
            return ROUX_READ_FAILED;
    } while (self->kept->len == 0);
    *batch = &self->batch;
    return assemble_batch(self, in, err) ? ROUX_READ_BATCH : ROUX_READ_FAILED;
}

static void projecting_close(RouxReader *reader)
{
    ProjectingReader *self = (ProjectingReader *)reader;
    worker_clear(&self->worker);
    roux_projection_free(self->projection);
    roux_reader_close(self->source);
    roux_builder_free(self->builder);
    g_array_unref(self->kept);
    g_free(self->columns);
    g_free(self);
}

RouxReader *roux_projection_stream_take(RouxProjection *projection, RouxReader *rows)
{
    g_autoptr(RouxSchema) columns = roux_projection_schema(projection);
    g_autoptr(RouxSchema) whole = roux_pipeline_whole_schema(projection->pipeline, columns);
    RouxBuilder *builder = roux_builder_new(whole);
    ProjectingReader *self = g_new(ProjectingReader, 1);
    *self = (ProjectingReader){
        .reader = {builder->schema, false, projecting_next, projecting_close},
        .source = rows,
        .projection = projection,
        .worker = worker_make(projection, rows->schema),
        .builder = builder,
        .kept = g_array_new(false, false, sizeof(size_t)),
        .columns = g_new(RouxColumn, whole->n_fields),
    };
    return &self->reader;
}
