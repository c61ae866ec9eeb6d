#include "udf/caller.h"

#include "base/calendar.h"
#include "base/type.h"
#include "base/value.h"
#include "udf/runner.h"

struct RouxCaller {
    const RouxUdf *udf;
    RouxUdfRunner *runner; /* NULL until the first call */
    GString *scratches[ROUX_UDF_MAX_ARGS];
    RouxBuilder *converted; /* the arguments that came in other types */
    GByteArray *wanted;
};

RouxCaller *roux_caller_new(const RouxUdf *udf)
{
    RouxCaller *self = g_new0(RouxCaller, 1);
    g_autoptr(RouxSchema) schema = roux_schema_new();
    for (size_t i = 0; i < udf->n_args; i++) {
        roux_schema_add(schema, udf->name, udf->args[i]);
        self->scratches[i] = g_string_new(NULL);
    }
    self->udf = udf;
    self->converted = roux_builder_new(schema);
    self->wanted = g_byte_array_new();
    return self;
}

void roux_caller_free(RouxCaller *self)
{
    if (!self)
        return;
    if (self->runner)
        self->runner->close(self->runner);
    for (size_t i = 0; i < self->udf->n_args; i++)
        g_string_free(self->scratches[i], true);
    roux_builder_free(self->converted);
    g_byte_array_unref(self->wanted);
    g_free(self);
}

bool roux_udf_settle_result(RouxValue *result, RouxError **err)
{
    RouxKind kind = result->type.kind;
    if (kind == ROUX_BOOLEAN)
        result->i64 = result->i64 != 0;
    if (!roux_kind_is_time(kind))
        return true;
    int64_t day = kind == ROUX_DATE ? result->i64 : roux_date_of(result->i64);
    return (day >= ROUX_MIN_DAY && day <= ROUX_MAX_DAY) ||
           roux_error_set(err, ROUX_ERROR_DATA,
                          "it returned %" G_GINT64_FORMAT ", which is no %s in the years 1 to 9999",
                          result->i64, roux_type_name(result->type).text);
}

/* One row */

static inline bool has_type(RouxType actual, RouxType type)
{
    return actual.kind == type.kind && (type.kind != ROUX_DECIMAL || roux_type_equal(actual, type));
}

static bool convert(RouxCaller *self, size_t index, const RouxValue *value, RouxValue *typed,
                    RouxError **err)
{
    RouxType type = self->udf->args[index];
    if (value->is_null || (value->type.kind == ROUX_TEXT && type.kind == ROUX_BLOB)) {
        *typed = *value;
        typed->type = type;
        return true;
    }
    return roux_value_cast(value, type, self->scratches[index], typed, err) ||
           roux_error_wrap(err, "argument %zu", index + 1);
}

static bool call_converted(RouxCaller *self, const RouxValue *args, RouxValue *result,
                           RouxMonitor *monitor, RouxError **err)
{
    RouxValue typed[ROUX_UDF_MAX_ARGS];
    for (size_t i = 0; i < self->udf->n_args; i++)
        if (!convert(self, i, &args[i], &typed[i], err))
            return false;
    return self->runner->call(self->runner, typed, result, monitor, err);
}

bool roux_caller_call(RouxCaller *self, const RouxValue *args, RouxValue *result,
                      RouxMonitor *monitor, RouxError **err)
{
    const RouxUdf *udf = self->udf;
    if (!self->runner && !(self->runner = roux_runner_open(udf, monitor, err)))
        return false;
    bool is_typed = true;
    for (size_t i = 0; i < udf->n_args; i++) {
        if (args[i].is_null && !udf->takes_null) {
            *result = roux_value_null(udf->returns);
            return true;
        }
        is_typed &= has_type(args[i].type, udf->args[i]);
    }
    return (is_typed ? self->runner->call(self->runner, args, result, monitor, err)
                     : call_converted(self, args, result, monitor, err)) ||
           roux_udf_name_call(udf, args, err);
}

RouxPlainCall *roux_caller_plain(const RouxCaller *self)
{
    return self->runner ? self->runner->plain : NULL;
}

/* Many rows */

static void read_row(const RouxCaller *self, const RouxCalls *calls, size_t row, RouxValue *args)
{
    for (size_t i = 0; i < self->udf->n_args; i++)
        args[i] = roux_column_value(&calls->args[i], row);
}

/* Hands on the error of the next row, and steps over that. */
static bool pass_fault(const RouxCalls *calls, RouxColumnBuilder *results, RouxError *error)
{
    bool is_of_row = error->code == ROUX_ERROR_DATA;
    if (!calls->take_fault(calls->data, results->n_rows, error) || !is_of_row)
        return false;
    roux_append_null(results);
    return true;
}

static bool run_one(RouxCaller *self, const RouxCalls *calls, RouxColumnBuilder *results)
{
    RouxValue args[ROUX_UDF_MAX_ARGS], result;
    RouxError *error = NULL;
    read_row(self, calls, results->n_rows, args);
    if (!roux_caller_call(self, args, &result, calls->monitor, &error))
        return pass_fault(calls, results, error);
    roux_append_value(results, &result);
    return true;
}

static bool run_stretch(RouxCaller *self, const RouxCalls *calls, const RouxUdfRows *rows,
                        RouxColumnBuilder *results)
{
    while (results->n_rows < rows->end && !results->overflowed) {
        RouxError *error = NULL;
        if (self->runner->run(self->runner, rows, results, calls->monitor, &error))
            continue;
        RouxValue args[ROUX_UDF_MAX_ARGS];
        if (error->code == ROUX_ERROR_DATA) {
            read_row(self, calls, results->n_rows, args);
            roux_udf_name_call(self->udf, args, &error);
        }
        if (!pass_fault(calls, results, error))
            return false;
    }
    return true;
}

static const uint8_t *find_wanted(RouxCaller *self, const RouxCalls *calls)
{
    size_t n_bytes = (calls->n_rows + 7) / 8;
    uint8_t *wanted = NULL;
    for (size_t i = 0; i < self->udf->n_args && !self->udf->takes_null; i++) {
        const uint8_t *valid = calls->args[i].valid;
        if (valid && !wanted)
            wanted = memset(g_byte_array_set_size(self->wanted, n_bytes)->data, 0xFF, n_bytes);
        for (size_t at = 0; valid && at < n_bytes; at++)
            wanted[at] &= valid[at];
    }
    return wanted;
}

/* Fills `typed`, and gives the rows, in order, with a value that is not of its type. */
static GArray *convert_columns(RouxCaller *self, const RouxCalls *calls, RouxColumn *typed,
                               RouxError **err)
{
    size_t differing[ROUX_UDF_MAX_ARGS], n_differing = 0;
    for (size_t i = 0; i < self->udf->n_args; i++) {
        typed[i] = calls->args[i];
        if (!has_type(typed[i].type, self->udf->args[i]))
            differing[n_differing++] = i;
    }
    g_autoptr(GArray) unfit = g_array_new(false, false, sizeof(size_t));
    roux_builder_reset(self->converted);
    for (size_t row = 0; n_differing && row < calls->n_rows; row++) {
        bool fits = true;
        for (size_t i = 0; i < n_differing; i++) {
            RouxValue value = roux_column_value(&calls->args[differing[i]], row), converted;
            fits = fits && convert(self, differing[i], &value, &converted, NULL);
            roux_append_value(&self->converted->columns[differing[i]],
                              fits ? &converted : &(RouxValue){.is_null = true});
        }
        if (!fits)
            g_array_append_val(unfit, row);
    }
    const RouxBatch *converted = roux_builder_finish(self->converted, err);
    for (size_t i = 0; converted && i < n_differing; i++)
        typed[differing[i]] = converted->columns[differing[i]];
    return converted ? g_steal_pointer(&unfit) : NULL;
}

bool roux_caller_run(RouxCaller *self, const RouxCalls *calls, RouxColumnBuilder *results)
{
    RouxError *error = NULL;
    if (!self->runner && !(self->runner = roux_runner_open(self->udf, calls->monitor, &error)))
        return pass_fault(calls, results, error);
    if (!self->runner->run) {
        while (results->n_rows < calls->n_rows && !results->overflowed)
            if (!run_one(self, calls, results))
                return false;
        return true;
    }
    RouxColumn typed[ROUX_UDF_MAX_ARGS];
    g_autoptr(GArray) unfit = convert_columns(self, calls, typed, &error);
    if (!unfit)
        return pass_fault(calls, results, error);
    RouxUdfRows rows = {typed, find_wanted(self, calls), 0};
    for (size_t i = 0; i < unfit->len; i++) {
        rows.end = g_array_index(unfit, size_t, i);
        if (!run_stretch(self, calls, &rows, results) || !run_one(self, calls, results))
            return false;
    }
    rows.end = calls->n_rows;
    return run_stretch(self, calls, &rows, results);
}
