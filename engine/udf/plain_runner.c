/* An export over plain numbers. The loop around it is compiled with it, so it can be inlined. */
#include "base/value.h"
#include "udf/runner.h"
#include "udf/wasm/instance.h"

typedef struct {
    RouxUdfRunner base;
    const RouxUdf *udf;
    const char *params;
    RouxWasmLoop loop;
    RouxWasmInstance *instance;
    bool results_vary; /* some that the export can return are not of the function's type */

    /* For one row at a time, set up once. */
    RouxPlainCall one;
    RouxWasmJob job;
    RouxValue args[ROUX_UDF_MAX_ARGS];
    const void *words[ROUX_UDF_MAX_ARGS];
} PlainRunner;

/* The loop stopped before a row that it could not pass. */
static bool fail_on_width(const PlainRunner *self, const void *const *args, size_t row,
                          RouxError **err)
{
    size_t at = 0;
    while (at + 1 < self->udf->n_args &&
           (self->params[at] != 'i' || roux_fits_i32(((const int64_t *)args[at])[row])) &&
           (self->params[at] != 'f' || roux_fits_f32(((const double *)args[at])[row])))
        at++;
    bool is_float = roux_wasm_is_float(self->params[at]);
    roux_error_set(err, ROUX_ERROR_DATA, "argument %zu does not fit the export's 32-bit %s", at + 1,
                   is_float ? "float" : "integer");
    return roux_error_hint(err, "Have the function take %s.",
                           is_float ? "a double (f64)" : "an int64_t (i64)");
}

static inline bool call_one(PlainRunner *self, RouxMonitor *monitor, RouxError **err)
{
    self->job.row = 0;
    if (!roux_wasm_run(self->instance, &self->job, monitor, err))
        return false;
    if (self->job.row == 0)
        return fail_on_width(self, self->words, 0, err);
    return !self->results_vary || roux_udf_settle_result(&self->one.result, err);
}

bool roux_plain_call(RouxPlainCall *call, RouxMonitor *monitor, RouxError **err)
{
    PlainRunner *self = (PlainRunner *)((char *)call - offsetof(PlainRunner, one));
    return call_one(self, monitor, err) || roux_udf_name_call(self->udf, self->args, err);
}

static bool call(RouxUdfRunner *runner, const RouxValue *args, RouxValue *result,
                 RouxMonitor *monitor, RouxError **err)
{
    PlainRunner *self = (PlainRunner *)runner;
    for (size_t i = 0; i < self->udf->n_args; i++)
        self->args[i].i64 = args[i].i64;
    if (!call_one(self, monitor, err))
        return false;
    *result = roux_value_i64(self->one.result.type.kind, self->one.result.i64);
    return true;
}

/* The loop has written the values in place. */
static bool accept_results(const PlainRunner *self, const RouxUdfRows *rows, size_t end,
                           RouxColumnBuilder *results, RouxError **err)
{
    if (!rows->wanted && !self->results_vary)
        results->n_rows = end;
    for (size_t row = results->n_rows; row < end; row++) {
        RouxValue value = roux_value_i64(results->type.kind, results->fixed[row]);
        if (!roux_udf_rows_want(rows, row))
            roux_append_null(results);
        else if (!self->results_vary || roux_udf_settle_result(&value, err))
            roux_append_i64(results, value.i64);
        else
            return false;
    }
    return true;
}

static bool run(RouxUdfRunner *runner, const RouxUdfRows *rows, RouxColumnBuilder *results,
                RouxMonitor *monitor, RouxError **err)
{
    PlainRunner *self = (PlainRunner *)runner;
    if (!roux_column_reserve(results, rows->end))
        return true; /* the builder reports it */
    const void *words[ROUX_UDF_MAX_ARGS];
    for (size_t i = 0; i < self->udf->n_args; i++)
        words[i] = rows->args[i].i64;
    RouxWasmJob job = {self->loop,      words, results->fixed, rows->wanted, .row = results->n_rows,
                       .end = rows->end};
    g_autoptr(RouxError) fault = NULL;
    roux_wasm_run(self->instance, &job, monitor, &fault);
    if (!accept_results(self, rows, job.row, results, err))
        return false;
    if (fault)
        return roux_error_take(err, g_steal_pointer(&fault));
    return job.row == job.end || fail_on_width(self, words, job.row, err);
}

static void close_runner(RouxUdfRunner *runner)
{
    roux_wasm_instance_free(((PlainRunner *)runner)->instance);
    g_free(runner);
}

RouxUdfRunner *roux_plain_runner_new(const RouxUdf *udf, const RouxWasmLibrary *library,
                                     const RouxWasmExport *export)
{
    PlainRunner *self = g_new(PlainRunner, 1);
    *self = (PlainRunner){
        .base = {call, run, close_runner, &self->one},
        .udf = udf,
        .params = export->signature->params,
        .loop = roux_wasm_library_loop(library, export),
        .instance = roux_wasm_instance_new(library, udf->memory_mb, udf->timeout_seconds),
        .results_vary = !roux_kind_is_number(udf->returns.kind),
        .one = {self->args, {.type = udf->returns}},
    };
    for (size_t i = 0; i < udf->n_args; i++) {
        self->args[i].type = udf->args[i];
        self->words[i] = &self->args[i].i64;
    }
    self->job = (RouxWasmJob){self->loop, self->words, &self->one.result.i64, .end = 1};
    return &self->base;
}
