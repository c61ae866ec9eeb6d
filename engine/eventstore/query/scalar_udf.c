/* Users' functions, for single values and for columns of numbers. */
#include "eventstore/query/scalar_udf.h"

#include <math.h>

#include "base/calendar.h"
#include "base/value.h"
#include "udf/caller.h"

/* One function on one thread, however many expressions call it. */
typedef struct {
    RouxCaller *caller;
    RouxBuilder *results;
    bool has_failed;
} Instance;

static void instance_free(void *data)
{
    Instance *instance = data;
    roux_caller_free(instance->caller);
    roux_builder_free(instance->results);
    g_free(instance);
}

static Instance *instance_of(RouxScalars *self, const RouxUdf *udf)
{
    RouxPrepared *prepared = roux_scalars_prepared(self, udf);
    if (!prepared->object) {
        g_autoptr(RouxSchema) schema = roux_schema_new();
        roux_schema_add(schema, udf->name, udf->returns);
        Instance *instance = g_new(Instance, 1);
        *instance = (Instance){roux_caller_new(udf), roux_builder_new(schema), false};
        *prepared = (RouxPrepared){instance, instance_free};
    }
    return prepared->object;
}

static RouxDatum fail_take(RouxScalars *self, Instance *instance, RouxError *error)
{
    instance->has_failed = true;
    g_ptr_array_add(self->errors, error);
    return (RouxDatum){ROUX_DATUM_FAULT, .error = error};
}

/* Conversions */

RouxKind roux_udf_argument_kind(RouxDatumKind kind, RouxKind wanted)
{
    /* As text, a time has no zone, just as when SQLite makes the call. */
    if (kind == ROUX_DATUM_TIME)
        return wanted == ROUX_TIMESTAMPTZ ? wanted : ROUX_TIMESTAMP;
    if (kind == ROUX_DATUM_DOUBLE)
        return ROUX_DOUBLE;
    return kind == ROUX_DATUM_BOOLEAN && wanted == ROUX_BOOLEAN ? wanted : ROUX_INTEGER;
}

static RouxValue to_argument(RouxScalars *self, RouxDatum datum, RouxType wanted)
{
    if (datum.kind == ROUX_DATUM_NULL)
        return roux_value_null(wanted);
    if (datum.kind == ROUX_DATUM_DOUBLE || datum.kind == ROUX_DATUM_INTERVAL)
        return roux_value_double(roux_scalar_number(datum).f64);
    if (!roux_datum_has_bytes(datum))
        return roux_value_i64(roux_udf_argument_kind(datum.kind, wanted.kind), datum.i64);
    datum = roux_scalar_text(self, datum);
    return roux_value_text(datum.bytes, datum.length);
}

static RouxDatum bytes_of(RouxValue value)
{
    return roux_datum_bytes(ROUX_DATUM_TEXT, value.text.bytes, value.text.length);
}

static double decimal_to_double(RouxValue decimal)
{
    return roux_datum_real(roux_scalar_number(bytes_of(decimal)));
}

/* Events have no NaN, and hold a decimal as a double. */
static inline bool can_hold(RouxScalars *self, RouxValue value)
{
    if (value.is_null || value.type.kind != ROUX_DECIMAL)
        return value.is_null || value.type.kind != ROUX_DOUBLE || !isnan(value.f64);
    RouxValue held = roux_value_double(decimal_to_double(value)), back;
    return roux_value_cast(&held, value.type, self->scratch, &back, NULL) &&
           roux_value_compare(&back, &value) == 0;
}

static inline RouxDatum from_result(RouxScalars *self, RouxValue value)
{
    if (value.is_null)
        return (RouxDatum){0};
    switch (value.type.kind) {
    case ROUX_BOOLEAN:
        return roux_datum_i64(ROUX_DATUM_BOOLEAN, value.i64);
    case ROUX_INTEGER:
        return roux_datum_i64(ROUX_DATUM_INTEGER, value.i64);
    case ROUX_DOUBLE:
        return roux_datum_f64(value.f64);
    case ROUX_DECIMAL:
        return roux_datum_f64(decimal_to_double(value));
    case ROUX_DATE:
        return roux_datum_i64(ROUX_DATUM_TIME, value.i64 * ROUX_US_PER_DAY);
    case ROUX_TIMESTAMP:
    case ROUX_TIMESTAMPTZ:
        return roux_datum_i64(ROUX_DATUM_TIME, value.i64);
    default:
        return roux_datum_keep(bytes_of(value), self->texts);
    }
}

/* One row */

static bool refuse_result(const RouxUdf *udf, const RouxValue *args, RouxValue result,
                          RouxError **err)
{
    g_autofree char *shown = roux_value_excerpt(&result);
    roux_error_set(err, ROUX_ERROR_DATA, "it returned %s, which events cannot hold", shown);
    roux_error_hint(err, "%s",
                    result.type.kind == ROUX_DECIMAL
                        ? "A decimal becomes a double here. Round it, or return it as text."
                        : "Leave out such rows, or have the function return NULL.");
    return roux_udf_name_call(udf, args, err);
}

RouxDatum roux_scalar_udf(RouxScalars *self, const RouxUdf *udf, const RouxDatum *args)
{
    RouxValue values[ROUX_UDF_MAX_ARGS], result;
    for (size_t i = 0; i < udf->n_args; i++) {
        if (args[i].kind == ROUX_DATUM_FAULT)
            return args[i];
        values[i] = to_argument(self, args[i], udf->args[i]);
    }
    Instance *instance = instance_of(self, udf);
    RouxError *error = NULL;
    bool has_result = roux_caller_call(instance->caller, values, &result, self->monitor, &error) &&
                      (can_hold(self, result) || refuse_result(udf, values, result, &error));
    return has_result ? from_result(self, result) : fail_take(self, instance, error);
}

RouxDatum roux_scalar_udf_ahead(RouxScalars *self, const RouxUdf *udf, const RouxDatum *args)
{
    return instance_of(self, udf)->has_failed ? ROUX_PUT_OFF : roux_scalar_udf(self, udf, args);
}

/* Many rows */

static bool stop_at_fault(void *slot, G_GNUC_UNUSED size_t row, RouxError *error)
{
    return roux_error_take(slot, error);
}

/* Gives how many rows have a result, or a fault. */
static size_t run_until_fault(RouxScalars *self, Instance *instance, const RouxColumn *args,
                              size_t n_rows, RouxDatum *results)
{
    RouxError *error = NULL;
    RouxCalls calls = {args, n_rows, self->monitor, stop_at_fault, &error};
    roux_builder_reset(instance->results);
    roux_caller_run(instance->caller, &calls, instance->results->columns);
    const RouxBatch *done = roux_builder_finish(instance->results, error ? NULL : &error);
    size_t n_done = done ? done->n_rows : 0;
    for (size_t row = 0; row < n_done; row++) {
        RouxValue result = roux_column_value(done->columns, row);
        results[row] = can_hold(self, result) ? from_result(self, result) : ROUX_PUT_OFF;
    }
    if (error)
        results[n_done++] = fail_take(self, instance, error);
    return n_done;
}

void roux_scalar_udf_rows_ahead(RouxScalars *self, const RouxUdf *udf, const RouxColumn *args,
                                size_t n_rows, RouxDatum *results)
{
    Instance *instance = instance_of(self, udf);
    size_t row = instance->has_failed ? 0 : run_until_fault(self, instance, args, n_rows, results);
    while (row < n_rows)
        results[row++] = ROUX_PUT_OFF;
}
