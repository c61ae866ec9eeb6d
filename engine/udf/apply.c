/* The reader's thread cuts the source's rows into slices, which it queues in a ring. Workers take
 * them in turn, and the reader hands them on in the same order. */
#include "udf/apply.h"

#include "base/monitor.h"
#include "base/plain_locale.h"
#include "base/processors.h"
#include "base/type.h"
#include "udf/caller.h"

enum {
    SLICES_PER_WORKER = 3,
    FIRST_SLICE_ROWS = 8,
    SLICE_US = 5000, /* so that a few rows of a slow function are shared out too */
};

typedef struct {
    size_t row;
    RouxError *error;
} Fault;

typedef struct {
    RouxBuilder *rows, *results;
    GArray *faults; /* Fault, in the order of the rows */
    int64_t elapsed_us;
    bool is_done;
} Slice;

typedef struct {
    RouxReader reader;
    RouxApplication terms;
    RouxReader *source;
    RouxRead source_state;
    RouxError *source_error; /* waits for the slices before it */
    const RouxBatch *uncut;  /* the source's batch, of which `n_cut` rows are in slices */
    size_t n_cut, slice_rows;

    RouxBuilder *kept; /* the rows of a slice that has faults */
    RouxColumn *columns;
    RouxBatch batch;

    RouxMonitor monitor;
    atomic_bool is_closing;
    pthread_t *workers;
    size_t n_workers, max_workers;

    pthread_mutex_t mutex; /* for the counts, and `is_done` */
    pthread_cond_t queued, done;
    Slice *slices;
    size_t n_slices, n_queued, n_taken, n_handed_on;
} Applier;

/* The workers */

typedef struct {
    GArray *faults;
    int64_t most;
} FaultLog;

static bool log_fault(void *data, size_t row, RouxError *error)
{
    const FaultLog *log = data;
    g_array_append_vals(log->faults, &(Fault){row, error}, 1);
    return log->faults->len <= log->most;
}

static void work_out(Applier *self, RouxCaller *caller, Slice *slice)
{
    const RouxBatch *rows = &slice->rows->batch;
    RouxColumn args[ROUX_UDF_MAX_ARGS];
    for (size_t i = 0; i < self->terms.udf->n_args; i++)
        args[i] = rows->columns[self->terms.args[i]];
    FaultLog log = {slice->faults, self->terms.max_faults};
    int64_t start_us = g_get_monotonic_time();
    roux_caller_run(caller, &(RouxCalls){args, rows->n_rows, &self->monitor, log_fault, &log},
                    slice->results->columns);
    slice->elapsed_us = g_get_monotonic_time() - start_us;
}

static void *work(void *data)
{
    ROUX_USE_PLAIN_LOCALE();
    Applier *self = data;
    g_autoptr(RouxCaller) caller = roux_caller_new(self->terms.udf);
    pthread_mutex_lock(&self->mutex);
    while (!self->is_closing) {
        if (self->n_taken == self->n_queued) {
            pthread_cond_wait(&self->queued, &self->mutex);
            continue;
        }
        Slice *slice = &self->slices[self->n_taken++ % self->n_slices];
        pthread_mutex_unlock(&self->mutex);
        work_out(self, caller, slice);
        pthread_mutex_lock(&self->mutex);
        slice->is_done = true;
        pthread_cond_signal(&self->done);
    }
    pthread_mutex_unlock(&self->mutex);
    return NULL;
}

/* The reader */

static bool cut_slice(Applier *self, Slice *slice, RouxError **err)
{
    size_t n_rows = MIN(self->slice_rows, self->uncut->n_rows - self->n_cut);
    roux_builder_reset(slice->rows);
    roux_builder_reset(slice->results);
    g_array_set_size(slice->faults, 0);
    roux_builder_append_rows(slice->rows, self->uncut, self->n_cut, n_rows);
    self->n_cut += n_rows;
    if (self->n_cut == self->uncut->n_rows) {
        self->uncut = NULL;
        self->n_cut = 0;
    }
    if (!roux_builder_finish(slice->rows, err))
        return false;
    slice->rows->batch.n_rows = n_rows; /* which a builder without columns cannot count */
    return true;
}

static bool add_worker(Applier *self, RouxError **err)
{
    if (self->n_workers == self->max_workers)
        return true;
    errno = pthread_create(&self->workers[self->n_workers], NULL, work, self);
    self->n_workers += errno == 0;
    return self->n_workers || roux_error_errno(err, "cannot start a thread");
}

static bool fill_ring(Applier *self, RouxError **err)
{
    while (self->source_state == ROUX_READ_BATCH &&
           self->n_queued - self->n_handed_on < self->n_slices) {
        if (!self->uncut) {
            self->source_state = roux_reader_next(self->source, &self->uncut, &self->source_error);
            continue;
        }
        Slice *slice = &self->slices[self->n_queued % self->n_slices];
        if (!cut_slice(self, slice, err) || !add_worker(self, err))
            return false;
        pthread_mutex_lock(&self->mutex);
        slice->is_done = false;
        self->n_queued++;
        pthread_cond_signal(&self->queued);
        pthread_mutex_unlock(&self->mutex);
    }
    return true;
}

/* It cannot wait for long after the work must stop, since the workers watch the monitor. */
static Slice *await_slice(Applier *self)
{
    Slice *slice = &self->slices[self->n_handed_on++ % self->n_slices];
    pthread_mutex_lock(&self->mutex);
    while (!slice->is_done)
        pthread_cond_wait(&self->done, &self->mutex);
    pthread_mutex_unlock(&self->mutex);
    size_t n_rows = slice->rows->batch.n_rows;
    size_t in_time = n_rows * SLICE_US / ((size_t)slice->elapsed_us + 1);
    size_t in_room = n_rows * ROUX_BATCH_BYTES / (roux_builder_bytes(slice->results) + 1);
    size_t fitting = MIN(in_time, in_room);
    self->slice_rows = CLAMP(MIN(fitting, 2 * self->slice_rows), 1, ROUX_BATCH_ROWS);
    return slice;
}

static bool report_faults(const Applier *self, const Slice *slice, RouxError **err)
{
    const RouxApplication *terms = &self->terms;
    for (size_t i = 0; i < slice->faults->len; i++) {
        Fault fault = g_array_index(slice->faults, Fault, i);
        if (!terms->on_fault)
            return roux_error_take(err, roux_error_copy(fault.error));
        if (!terms->on_fault(terms->data, &slice->rows->batch, fault.row, fault.error, err))
            return false;
    }
    return true;
}

static const RouxBatch *assemble(Applier *self, const Slice *slice, RouxError **err)
{
    const RouxBatch *rows = &slice->rows->batch;
    const RouxBatch *results = roux_builder_finish(slice->results, err);
    if (!results)
        return NULL;
    size_t position = self->terms.position, n_added = !self->terms.replaces;
    for (size_t i = 0; i < rows->schema->n_fields; i++)
        self->columns[i < position ? i : i + n_added] = rows->columns[i];
    self->columns[position] = results->columns[0];
    self->batch = (RouxBatch){self->reader.schema, rows->n_rows, self->columns};
    if (slice->faults->len == 0)
        return &self->batch;

    roux_builder_reset(self->kept);
    for (size_t i = 0, start = 0; i <= slice->faults->len; i++) {
        size_t end =
            i < slice->faults->len ? g_array_index(slice->faults, Fault, i).row : rows->n_rows;
        roux_builder_append_rows(self->kept, &self->batch, start, end - start);
        start = end + 1;
    }
    return roux_builder_finish(self->kept, err);
}

static RouxRead next_batch(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    Applier *self = (Applier *)reader;
    do {
        if (!fill_ring(self, err))
            return ROUX_READ_FAILED;
        if (self->n_handed_on == self->n_queued) {
            if (self->source_error)
                roux_error_take(err, g_steal_pointer(&self->source_error));
            return self->source_state;
        }
        const Slice *slice = await_slice(self);
        if (!report_faults(self, slice, err) || !roux_monitor_check(&self->monitor, err) ||
            !(*batch = assemble(self, slice, err)))
            return ROUX_READ_FAILED;
    } while ((*batch)->n_rows == 0);
    return ROUX_READ_BATCH;
}

static void close_reader(RouxReader *reader)
{
    Applier *self = (Applier *)reader;
    pthread_mutex_lock(&self->mutex);
    self->is_closing = true;
    pthread_cond_broadcast(&self->queued);
    pthread_mutex_unlock(&self->mutex);
    for (size_t i = 0; i < self->n_workers; i++)
        pthread_join(self->workers[i], NULL);
    for (size_t i = 0; i < self->n_slices; i++) {
        roux_builder_free(self->slices[i].rows);
        roux_builder_free(self->slices[i].results);
        g_array_unref(self->slices[i].faults);
    }
    if (self->terms.free_data)
        self->terms.free_data(self->terms.data);
    pthread_cond_destroy(&self->queued);
    pthread_cond_destroy(&self->done);
    pthread_mutex_destroy(&self->mutex);
    roux_reader_close(self->source);
    roux_error_free(self->source_error);
    roux_builder_free(self->kept);
    g_free(self->columns);
    g_free(self->workers);
    g_free(self->slices);
    g_free(self);
}

static RouxSchema *result_schema(const RouxSchema *source, const RouxApplication *terms)
{
    RouxSchema *schema = roux_schema_new();
    for (size_t i = 0; i <= source->n_fields; i++) {
        if (i == terms->position)
            roux_schema_add(schema, terms->name, terms->udf->returns);
        if (i < source->n_fields && !(i == terms->position && terms->replaces))
            roux_schema_add(schema, source->fields[i].name, source->fields[i].type)->inferred =
                source->fields[i].inferred;
    }
    return schema;
}

static void fault_clear(void *fault)
{
    roux_error_free(((Fault *)fault)->error);
}

bool roux_udf_check_column(const RouxUdf *udf, size_t index, const RouxField *column,
                           RouxError **err)
{
    return roux_field_check_convertible(column, udf->args[index], err) ||
           roux_error_wrap(err, "argument %zu of udf \"%s\"", index + 1, udf->name);
}

RouxReader *roux_udf_apply_take(RouxReader *source, const RouxApplication *application)
{
    g_autoptr(RouxSchema) schema = result_schema(source->schema, application);
    RouxBuilder *kept = roux_builder_new(schema);
    size_t max_workers = roux_processor_count(), n_slices = max_workers * SLICES_PER_WORKER;
    Applier *self = g_new(Applier, 1);
    *self = (Applier){
        .reader = {kept->schema, false, next_batch, close_reader},
        .terms = *application,
        .source = source,
        .source_state = ROUX_READ_BATCH,
        .slice_rows = FIRST_SLICE_ROWS,
        .kept = kept,
        .columns = g_new(RouxColumn, schema->n_fields),
        .monitor.interrupted = &self->is_closing,
        .workers = g_new(pthread_t, max_workers),
        .max_workers = max_workers,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .queued = PTHREAD_COND_INITIALIZER,
        .done = PTHREAD_COND_INITIALIZER,
        .slices = g_new(Slice, n_slices),
        .n_slices = n_slices,
    };
    roux_monitor_follow(&self->monitor, application->monitor);
    const RouxSchema result = {1, &schema->fields[application->position]};
    for (size_t i = 0; i < n_slices; i++) {
        self->slices[i] = (Slice){roux_builder_new(source->schema), roux_builder_new(&result),
                                  g_array_new(false, false, sizeof(Fault)), 0, false};
        g_array_set_clear_func(self->slices[i].faults, fault_clear);
    }
    return &self->reader;
}
