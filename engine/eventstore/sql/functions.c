#include "eventstore/sql/functions.h"

#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "base/render.h"
#include "eventstore/query/scalar.h"

/* Values */

static RouxDatum as_stored(RouxDatum datum, GString *scratch)
{
    if (datum.kind == ROUX_DATUM_BOOLEAN || datum.kind == ROUX_DATUM_INTERVAL)
        return roux_scalar_number(datum);
    if (datum.kind != ROUX_DATUM_TIME && datum.kind != ROUX_DATUM_LIST)
        return datum;
    roux_datum_print(g_string_truncate(scratch, 0), datum);
    return roux_datum_bytes(ROUX_DATUM_TEXT, scratch->str, scratch->len);
}

void roux_datum_give(sqlite3_context *context, RouxDatum datum, GString *scratch)
{
    datum = as_stored(datum, scratch);
    if (datum.kind == ROUX_DATUM_INTEGER)
        sqlite3_result_int64(context, datum.i64);
    else if (datum.kind == ROUX_DATUM_DOUBLE)
        sqlite3_result_double(context, datum.f64);
    else if (datum.kind == ROUX_DATUM_TEXT)
        sqlite3_result_text(context, datum.bytes, (int)datum.length, SQLITE_TRANSIENT);
    else if (datum.kind == ROUX_DATUM_FAULT)
        sqlite3_result_error(context, datum.bytes, (int)datum.length);
}

static RouxDatum datum_of(sqlite3_value *value)
{
    switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
        return (RouxDatum){0};
    case SQLITE_INTEGER:
        return roux_datum_i64(ROUX_DATUM_INTEGER, sqlite3_value_int64(value));
    case SQLITE_FLOAT:
        return roux_datum_f64(sqlite3_value_double(value));
    default: {
        const char *text = (const char *)sqlite3_value_text(value);
        return roux_datum_bytes(ROUX_DATUM_TEXT, text ? text : "",
                                (size_t)sqlite3_value_bytes(value));
    }
    }
}

/* Operators, which are the query engine's own. */

typedef struct {
    const char *name;
    RouxOp op;
    RouxDatumKind kinds[2]; /* that the first two arguments stand for; NULL: what they are */
} Operator;

static const Operator operators[] = {
    {"roux_time", ROUX_OP_COALESCE, {ROUX_DATUM_TIME}},
    {"roux_shift", ROUX_OP_ADD, {ROUX_DATUM_TIME, ROUX_DATUM_INTERVAL}},
    {"roux_elapsed", ROUX_OP_SUBTRACT, {ROUX_DATUM_TIME, ROUX_DATUM_TIME}},
    {"roux_time_bucket", ROUX_OP_BUCKET, {ROUX_DATUM_TIME, ROUX_DATUM_INTERVAL}},
    {"roux_bucket", ROUX_OP_BUCKET, {0}},
    {"roux_regexp", ROUX_OP_REGEXP, {0}},
    {"roux_has_any", ROUX_OP_HAS_ANY, {0}},
    {"roux_has_all", ROUX_OP_HAS_ALL, {0}},
};

typedef struct {
    const Operator *spec;
    RouxExpr expr;
    RouxScalars scalars;
} Function;

static void function_free(void *data)
{
    roux_scalars_clear(&((Function *)data)->scalars);
    g_free(data);
}

static RouxDatum read_as(RouxScalars *scalars, RouxDatum datum, RouxDatumKind kind)
{
    if (kind != ROUX_DATUM_INTERVAL)
        return roux_scalar_align(scalars, datum, kind);
    datum = roux_scalar_number(datum);
    double seconds = roux_datum_real(datum);
    double us = CLAMP(seconds * ROUX_US_PER_SECOND, -0x1p62, 0x1p62);
    return datum.kind == ROUX_DATUM_NULL ? datum : roux_datum_i64(kind, llround(us));
}

static void apply(sqlite3_context *context, int n_args, sqlite3_value **values)
{
    Function *self = sqlite3_user_data(context);
    RouxDatum *args = g_newa(RouxDatum, n_args);
    for (int i = 0; i < n_args; i++)
        args[i] = read_as(&self->scalars, datum_of(values[i]), i < 2 ? self->spec->kinds[i] : 0);
    self->expr.n_args = (size_t)n_args;
    roux_datum_give(context, roux_scalar_apply(&self->scalars, &self->expr, args),
                    self->scalars.scratch);
    g_string_chunk_clear(self->scalars.texts);
}

/* NULL for what is no number. A second argument names such values for a notice, which is given once
 * as SQLite keeps what is attached to a constant. */
static void give_number(sqlite3_context *context, int n_args, sqlite3_value **args)
{
    RouxDatum value = datum_of(args[0]), number = roux_scalar_number(value);
    if (number.kind == ROUX_DATUM_INTEGER)
        sqlite3_result_int64(context, number.i64);
    else if (number.kind == ROUX_DATUM_DOUBLE)
        sqlite3_result_double(context, number.f64);
    if (n_args == 1 || !value.kind || number.kind || sqlite3_get_auxdata(context, 1))
        return;
    RouxMonitor **monitor = sqlite3_user_data(context);
    roux_monitor_notice(*monitor, "some %s are not numbers, and left out of an aggregate",
                        (const char *)sqlite3_value_text(args[1]));
    sqlite3_set_auxdata(context, 1, monitor, NULL);
}

/* Aggregates that need all their values. As a window moves on, the oldest leave first. */

typedef struct {
    GArray *values; /* RouxDatum, with the NULLs */
    GStringChunk *texts;
    size_t n_gone;
    double fraction; /* of a percentile */
    bool is_percentile;
} Bag;

static void bag_add(sqlite3_context *context, int n_args, sqlite3_value **args)
{
    Bag *bag = sqlite3_aggregate_context(context, sizeof *bag);
    if (!bag)
        return;
    if (!bag->values)
        *bag = (Bag){g_array_new(false, false, sizeof(RouxDatum)), g_string_chunk_new(256), 0,
                     sqlite3_value_double(args[n_args - 1]), n_args == 2};
    RouxDatum value = datum_of(args[0]);
    value = bag->is_percentile ? roux_scalar_number(value) : roux_datum_keep(value, bag->texts);
    g_array_append_val(bag->values, value);
}

static void bag_remove(sqlite3_context *context, G_GNUC_UNUSED int n_args,
                       G_GNUC_UNUSED sqlite3_value **args)
{
    ((Bag *)sqlite3_aggregate_context(context, 0))->n_gone++;
}

static void print_histogram(GString *json, const RouxDatum *sorted, size_t n)
{
    g_autoptr(GString) key = g_string_new(NULL);
    for (size_t first = 0, end = 0; first < n; first = end) {
        while (end < n && roux_datum_compare_at(&sorted[first], &sorted[end]) == 0)
            end++;
        roux_datum_print(g_string_truncate(key, 0), sorted[first]);
        roux_render_json_text(g_string_append_c(json, first ? ',' : '{'), key->str, key->len);
        g_string_append_printf(json, ":%zu", end - first);
    }
    g_string_append_c(json, '}');
}

static void bag_give(sqlite3_context *context)
{
    const Bag *bag = sqlite3_aggregate_context(context, 0);
    if (!bag || !bag->values)
        return;
    g_autofree RouxDatum *sorted = g_new(RouxDatum, bag->values->len);
    size_t n = 0;
    for (size_t i = bag->n_gone; i < bag->values->len; i++) {
        sorted[n] = g_array_index(bag->values, RouxDatum, i);
        n += sorted[n].kind != ROUX_DATUM_NULL;
    }
    if (!n)
        return;
    qsort(sorted, n, sizeof *sorted, roux_datum_compare_at);
    g_autoptr(GString) text = g_string_new(NULL);
    if (bag->is_percentile) {
        size_t rank = (size_t)ceil(bag->fraction * (double)n * (1 - 1e-12));
        roux_datum_give(context, sorted[MAX(rank, 1) - 1], text);
    } else {
        print_histogram(text, sorted, n);
        roux_datum_give(context, roux_datum_bytes(ROUX_DATUM_TEXT, text->str, text->len), text);
    }
}

static void bag_finish(sqlite3_context *context)
{
    bag_give(context);
    Bag *bag = sqlite3_aggregate_context(context, 0);
    if (bag && bag->values) {
        g_array_unref(bag->values);
        g_string_chunk_free(bag->texts);
    }
}

void roux_event_functions_register(sqlite3 *db, RouxMonitor **monitor)
{
    enum { FLAGS = SQLITE_UTF8 | SQLITE_DETERMINISTIC };
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        Function *function = g_new(Function, 1);
        *function = (Function){&operators[i], {.op = operators[i].op}, roux_scalars_new()};
        sqlite3_create_function_v2(db, operators[i].name, -1, FLAGS, function, apply, NULL, NULL,
                                   function_free);
    }
    sqlite3_create_function(db, "roux_number", -1, FLAGS, monitor, give_number, NULL, NULL);
    sqlite3_create_window_function(db, "roux_percentile", 2, FLAGS, NULL, bag_add, bag_finish,
                                   bag_give, bag_remove, NULL);
    sqlite3_create_window_function(db, "roux_histogram", 1, FLAGS, NULL, bag_add, bag_finish,
                                   bag_give, bag_remove, NULL);
}
