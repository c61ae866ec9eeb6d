#include "eventstore/query/scalar.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "base/calendar.h"
#include "base/text.h"
#include "eventstore/query/scalar_udf.h"

static void prepared_free(void *data)
{
    RouxPrepared *prepared = data;
    if (prepared->object)
        prepared->release(prepared->object);
    g_free(prepared);
}

RouxScalars roux_scalars_new(void)
{
    return (RouxScalars){.texts = g_string_chunk_new(4096),
                         .errors = g_ptr_array_new_with_free_func((GDestroyNotify)roux_error_free),
                         .stack = g_array_new(false, true, sizeof(RouxDatum)),
                         .scratch = g_string_new(NULL),
                         .prepared = g_hash_table_new_full(NULL, NULL, NULL, prepared_free)};
}

void roux_scalars_clear(RouxScalars *self)
{
    g_hash_table_unref(self->prepared);
    sqlite3_close(self->sqlite);
    g_string_free(self->scratch, true);
    g_array_unref(self->stack);
    g_ptr_array_unref(self->errors);
    g_string_chunk_free(self->texts);
}

void roux_scalars_reset(RouxScalars *self)
{
    g_string_chunk_clear(self->texts);
    g_ptr_array_set_size(self->errors, 0);
}

RouxPrepared *roux_scalars_prepared(RouxScalars *self, const void *key)
{
    RouxPrepared *prepared = g_hash_table_lookup(self->prepared, key);
    if (!prepared)
        g_hash_table_insert(self->prepared, (void *)key, prepared = g_new0(RouxPrepared, 1));
    return prepared;
}

/* Conversions */

static RouxDatum keep_scratch(RouxScalars *self, RouxDatumKind kind)
{
    return roux_datum_keep(roux_datum_bytes(kind, self->scratch->str, self->scratch->len),
                           self->texts);
}

RouxDatum roux_scalar_fault(RouxScalars *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(self->scratch, format, arguments);
    va_end(arguments);
    return keep_scratch(self, ROUX_DATUM_FAULT);
}

bool roux_scalar_raise(RouxDatum fault, RouxError **err)
{
    g_assert(!roux_datum_is_put_off(fault));
    if (!fault.length)
        return roux_error_take(err, roux_error_copy(fault.error));
    return roux_error_set(err, ROUX_ERROR_SQL, "%.*s", (int)fault.length, fault.bytes);
}

RouxDatum roux_scalar_text(RouxScalars *self, RouxDatum datum)
{
    if (datum.kind == ROUX_DATUM_TEXT)
        return datum;
    roux_datum_print(g_string_truncate(self->scratch, 0), datum);
    return keep_scratch(self, ROUX_DATUM_TEXT);
}

RouxDatum roux_scalar_number(RouxDatum datum)
{
    switch (datum.kind) {
    case ROUX_DATUM_BOOLEAN:
        return roux_datum_i64(ROUX_DATUM_INTEGER, datum.i64);
    case ROUX_DATUM_INTERVAL:
        return roux_datum_f64((double)datum.i64 / ROUX_US_PER_SECOND);
    case ROUX_DATUM_TEXT:
        return roux_datum_parse_number(datum);
    case ROUX_DATUM_TIME:
    case ROUX_DATUM_LIST:
        return (RouxDatum){0};
    default:
        return datum;
    }
}

static RouxDatum boolean(bool value)
{
    return roux_datum_i64(ROUX_DATUM_BOOLEAN, value);
}

RouxDatum roux_scalar_truth(RouxDatum datum)
{
    if (datum.kind <= ROUX_DATUM_BOOLEAN || datum.kind == ROUX_DATUM_FAULT)
        return datum;
    if (datum.kind != ROUX_DATUM_TIME)
        datum = roux_scalar_number(datum);
    return boolean(datum.kind == ROUX_DATUM_DOUBLE ? datum.f64 != 0 : datum.i64 != 0);
}

RouxDatum roux_scalar_align(RouxScalars *self, RouxDatum datum, RouxDatumKind other)
{
    if (datum.kind == ROUX_DATUM_INTERVAL && other != ROUX_DATUM_INTERVAL)
        datum = roux_scalar_number(datum);
    if (other != ROUX_DATUM_TIME || datum.kind == ROUX_DATUM_NULL || datum.kind == ROUX_DATUM_FAULT)
        return datum;
    RouxDatum time = {.kind = ROUX_DATUM_TIME};
    if (roux_datum_to_time(datum, &time.i64))
        return time;
    RouxDatum text = roux_scalar_text(self, datum);
    g_autofree char *shown = roux_excerpt(text.bytes, text.length);
    return roux_scalar_fault(self, "\"%s\" is compared with a time, but is not one", shown);
}

/* Comparisons */

bool roux_scalar_holds(RouxOp comparison, int order)
{
    switch (comparison) {
    case ROUX_OP_NOT_EQUAL:
        return order != 0;
    case ROUX_OP_LESS:
        return order < 0;
    case ROUX_OP_AT_MOST:
        return order <= 0;
    case ROUX_OP_GREATER:
        return order > 0;
    case ROUX_OP_AT_LEAST:
        return order >= 0;
    default:
        return order == 0;
    }
}

static RouxDatum compare(RouxScalars *self, RouxOp op, RouxDatum a, RouxDatum b)
{
    if (a.kind == ROUX_DATUM_NULL || b.kind == ROUX_DATUM_NULL)
        return op == ROUX_OP_IS ? boolean(a.kind == b.kind) : (RouxDatum){0};
    if (a.kind != b.kind) {
        RouxDatumKind first_kind = a.kind;
        a = roux_scalar_align(self, a, b.kind);
        b = roux_scalar_align(self, b, first_kind);
    }
    if (a.kind == ROUX_DATUM_FAULT || b.kind == ROUX_DATUM_FAULT)
        return a.kind == ROUX_DATUM_FAULT ? a : b;
    return boolean(roux_scalar_holds(op, roux_datum_compare(a, b)));
}

/* The items of an IN in order, if all are plain constants; otherwise none. */
static const GArray *sorted_items(RouxScalars *self, const RouxExpr *in)
{
    RouxPrepared *prepared = roux_scalars_prepared(self, in);
    if (prepared->object)
        return prepared->object;
    GArray *items = g_array_new(false, false, sizeof(RouxDatum));
    for (size_t i = 1; i < in->n_args; i++) {
        RouxDatumKind kind = in->args[i]->value.kind;
        if (in->args[i]->op == ROUX_OP_CONSTANT && kind != ROUX_DATUM_TIME &&
            kind < ROUX_DATUM_INTERVAL)
            g_array_append_val(items, in->args[i]->value);
    }
    if (items->len + 1 < in->n_args)
        g_array_set_size(items, 0);
    g_array_sort(items, roux_datum_compare_at);
    *prepared = (RouxPrepared){items, (GDestroyNotify)g_array_unref};
    return items;
}

size_t roux_scalar_arity(RouxScalars *self, const RouxExpr *expr)
{
    return expr->op == ROUX_OP_IN && sorted_items(self, expr)->len ? 1 : expr->n_args;
}

static RouxDatum is_among(RouxScalars *self, const RouxExpr *expr, const RouxDatum *args)
{
    const GArray *sorted = sorted_items(self, expr);
    const RouxDatum *items = sorted->len ? (const void *)sorted->data : args + 1;
    RouxDatumKind kind = args->kind;
    if (sorted->len && kind && kind != ROUX_DATUM_TIME && kind != ROUX_DATUM_INTERVAL) {
        bool found = bsearch(args, items, sorted->len, sizeof *items, roux_datum_compare_at);
        return found || items->kind != ROUX_DATUM_NULL ? boolean(found) : (RouxDatum){0};
    }
    RouxDatum result = boolean(false);
    for (size_t i = 0; i + 1 < expr->n_args; i++) {
        RouxDatum equal = compare(self, ROUX_OP_EQUAL, args[0], items[i]);
        if (equal.kind == ROUX_DATUM_NULL)
            result = equal;
        else if (equal.kind == ROUX_DATUM_FAULT || equal.i64)
            return equal;
    }
    return result;
}

/* Lists */

static bool holds_item(RouxDatum list, RouxDatum item)
{
    if (list.kind != ROUX_DATUM_LIST || item.kind != ROUX_DATUM_TEXT)
        return list.kind != ROUX_DATUM_NULL && roux_datum_compare(list, item) == 0;
    for (RouxDatum held; roux_datum_next_item(&list, &held);)
        if (held.length == item.length &&
            (!held.length || memcmp(held.bytes, item.bytes, item.length) == 0))
            return true;
    return false;
}

/* A list with anything but texts in it is stored as JSON, and SQLite holds every list so. NULL if
 * the value is no such text. */
static json_t *read_json_list(RouxDatum text)
{
    bool may_be_list = text.kind == ROUX_DATUM_TEXT && text.length && *text.bytes == '[';
    return may_be_list ? json_loadb(text.bytes, text.length, JSON_ALLOW_NUL, NULL) : NULL;
}

static bool json_holds_item(const json_t *list, RouxDatum item)
{
    for (size_t i = 0; item.kind != ROUX_DATUM_NULL && i < json_array_size(list); i++)
        if (roux_datum_compare(roux_datum_of_json(json_array_get(list, i)), item) == 0)
            return true;
    return false;
}

static RouxDatum has_items(const RouxExpr *expr, const RouxDatum *args)
{
    bool wants_any = expr->op == ROUX_OP_HAS_ANY;
    g_autoptr(json_t) json = read_json_list(args[0]);
    for (size_t i = 1; i < expr->n_args; i++)
        if ((holds_item(args[0], args[i]) || json_holds_item(json, args[i])) == wants_any)
            return boolean(wants_any);
    return boolean(!wants_any);
}

/* Logic. These pass over the faults in arguments that do not decide. */

static RouxDatum connect(const RouxExpr *expr, const RouxDatum *args)
{
    bool decisive = expr->op == ROUX_OP_OR;
    RouxDatum result = boolean(!decisive);
    for (size_t i = 0; i < expr->n_args; i++) {
        RouxDatum truth = roux_scalar_truth(args[i]);
        if (truth.kind != ROUX_DATUM_BOOLEAN)
            result = result.kind == ROUX_DATUM_FAULT ? result : truth;
        else if (truth.i64 == decisive)
            return truth;
    }
    return result;
}

static RouxDatum choose(const RouxExpr *expr, const RouxDatum *args)
{
    for (size_t i = 0; i + 1 < expr->n_args; i += 2) {
        RouxDatum truth = roux_scalar_truth(args[i]);
        if (truth.kind == ROUX_DATUM_FAULT)
            return truth;
        if (truth.i64)
            return args[i + 1];
    }
    return args[expr->n_args - 1];
}

static RouxDatum first_value(const RouxExpr *expr, const RouxDatum *args)
{
    for (size_t i = 0; i < expr->n_args; i++)
        if (args[i].kind != ROUX_DATUM_NULL)
            return args[i];
    return (RouxDatum){0};
}

static RouxDatum negate(RouxDatum datum)
{
    RouxDatum truth = roux_scalar_truth(datum);
    return truth.kind == ROUX_DATUM_BOOLEAN ? boolean(!truth.i64) : truth;
}

static RouxDatum apply_strict(RouxScalars *self, const RouxExpr *expr, const RouxDatum *args)
{
    for (size_t i = 0, n = roux_scalar_arity(self, expr); i < n; i++)
        if (args[i].kind == ROUX_DATUM_FAULT)
            return args[i];
    switch (expr->op) {
    case ROUX_OP_IN:
        return is_among(self, expr, args);
    case ROUX_OP_LIKE:
        return roux_scalar_like(self, args);
    case ROUX_OP_REGEXP:
        return roux_scalar_regexp(self, expr, args);
    case ROUX_OP_HAS_ANY:
    case ROUX_OP_HAS_ALL:
        return has_items(expr, args);
    case ROUX_OP_SQLITE:
        return roux_scalar_sqlite(self, expr, args);
    case ROUX_OP_UDF:
        return roux_scalar_udf_ahead(self, expr->udf, args);
    default:
        return roux_op_compares(expr->op)
                   ? compare(self, expr->op, args[0], args[1])
                   : roux_scalar_arithmetic(self, expr->op, args[0], args[1]);
    }
}

RouxDatum roux_scalar_apply(RouxScalars *self, const RouxExpr *expr, const RouxDatum *args)
{
    switch (expr->op) {
    case ROUX_OP_AND:
    case ROUX_OP_OR:
        return connect(expr, args);
    case ROUX_OP_NOT:
        return negate(args[0]);
    case ROUX_OP_CASE:
        return choose(expr, args);
    case ROUX_OP_COALESCE:
        return first_value(expr, args);
    default:
        return apply_strict(self, expr, args);
    }
}

/* The next argument that matters, now that the one at `index` is known; SIZE_MAX if none does. */
static size_t next_argument(const RouxExpr *expr, size_t index, RouxDatum value)
{
    switch (expr->op) {
    case ROUX_OP_AND:
    case ROUX_OP_OR:
        value = roux_scalar_truth(value);
        return value.kind == ROUX_DATUM_BOOLEAN && value.i64 == (expr->op == ROUX_OP_OR)
                   ? SIZE_MAX
                   : index + 1;
    case ROUX_OP_CASE:
        if (index % 2 || value.kind == ROUX_DATUM_FAULT)
            return SIZE_MAX;
        return roux_scalar_truth(value).i64 ? index + 1 : index + 2;
    case ROUX_OP_COALESCE:
        return value.kind == ROUX_DATUM_NULL ? index + 1 : SIZE_MAX;
    default:
        return value.kind == ROUX_DATUM_FAULT ? SIZE_MAX : index + 1;
    }
}

RouxDatum roux_scalar_evaluate(RouxScalars *self, const RouxExpr *expr,
                               RouxDatum (*value_of)(void *data, const RouxExpr *arg), void *data)
{
    size_t first = self->stack->len, n = roux_scalar_arity(self, expr);
    g_array_set_size(self->stack, (guint)(first + MAX(n, 1)));
    for (size_t i = 0; i < n;) {
        RouxDatum value = value_of(data, expr->args[i]); /* which may move the stack */
        g_array_index(self->stack, RouxDatum, first + i) = value;
        i = next_argument(expr, i, value);
    }
    const RouxDatum *args = &g_array_index(self->stack, RouxDatum, first);
    RouxDatum result = expr->op == ROUX_OP_UDF ? roux_scalar_udf(self, expr->udf, args)
                                               : roux_scalar_apply(self, expr, args);
    g_array_set_size(self->stack, (guint)first);
    return result;
}
