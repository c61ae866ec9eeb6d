/* Users' functions: over numbers a chunk at a time, and the calls that were put off. */
#include <string.h>

#include "eventstore/query/binder.h"
#include "eventstore/query/scalar_udf.h"
#include "udf/udf.h"

/* Over numbers */

/* Room for what a column has and a step lacks. */
typedef struct {
    uint8_t valid[ROUX_CHUNK_ROWS / 8];
    int64_t words[ROUX_CHUNK_ROWS];
} Room;

static const uint8_t *pack_flags(const uint8_t *flags, size_t n, Room *room)
{
    memset(room->valid, 0, sizeof room->valid);
    for (size_t i = 0; i < n; i++)
        room->valid[i / 8] |= (uint8_t)((flags[i] != 0) << i % 8);
    return room->valid;
}

/* False if the rows of data are not all numbers or times, of one kind. */
static bool to_column(const RouxQueryStep *arg, size_t n, RouxKind wanted, Room *room,
                      RouxColumn *column)
{
    uint8_t flags[ROUX_CHUNK_ROWS];
    RouxDatumKind kind = arg->kind;
    for (size_t i = 0; arg->data && i < n; i++) {
        RouxDatum value = arg->data[i];
        kind = kind ? kind : value.kind;
        if (value.kind && value.kind != kind)
            return false;
        flags[i] = value.kind != ROUX_DATUM_NULL;
        room->words[i] = value.i64;
    }
    const uint8_t *valid = arg->data ? flags : arg->valid;
    *column = (RouxColumn){roux_type(roux_udf_argument_kind(kind, wanted)),
                           valid ? pack_flags(valid, n, room) : NULL,
                           .i64 = arg->data ? room->words : arg->words};
    return kind <= ROUX_DATUM_TIME;
}

static void run_singly(RouxQueryStep *step, const RouxPass *pass)
{
    RouxDatum values[ROUX_UDF_MAX_ARGS];
    for (size_t row = 0; row < pass->n; row++) {
        for (size_t i = 0; i < step->n_args; i++)
            values[i] = step->args[i]->data ? step->args[i]->data[row]
                                            : roux_step_number_at(step->args[i], row);
        step->data[row] = roux_scalar_apply(pass->scalars, step->expr, values);
    }
}

static void run_batch(RouxQueryStep *step, const RouxPass *pass)
{
    const RouxUdf *udf = step->expr->udf;
    Room *rooms = step->state;
    RouxColumn columns[ROUX_UDF_MAX_ARGS];
    bool fits = true;
    for (size_t i = 0; fits && i < step->n_args; i++)
        fits = to_column(step->args[i], pass->n, udf->args[i].kind, &rooms[i], &columns[i]);
    if (fits)
        roux_scalar_udf_rows_ahead(pass->scalars, udf, columns, pass->n, step->data);
    else
        run_singly(step, pass);
}

/* The same values as integers, doubles or data; NULL for a table or a constant of anything else. */
static RouxQueryStep *as_argument(RouxBinder *binder, RouxQueryStep *step, RouxKind wanted)
{
    bool may_be_real = wanted == ROUX_DOUBLE || roux_step_is_real(step);
    RouxQueryStep *real = may_be_real ? roux_step_as_doubles(binder, step) : NULL;
    if (real && !real->is_rounded)
        return real;
    return step->form == ROUX_FORM_DATA ? step : roux_step_as_integers(binder, step);
}

RouxQueryStep *roux_step_udf(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args)
{
    RouxQueryStep *parts[ROUX_UDF_MAX_ARGS];
    for (size_t i = 0; i < expr->n_args; i++)
        if (!(parts[i] = as_argument(binder, args[i], expr->udf->args[i].kind)))
            return NULL;
    RouxQueryStep *step = roux_step_new(binder, ROUX_FORM_DATA, run_batch, parts, expr->n_args);
    step->expr = expr;
    step->state = roux_binder_alloc(binder, expr->n_args, sizeof(Room));
    return step;
}

/* What was put off */

typedef struct {
    RouxBinder *binder;
    const RouxPass *pass;
    size_t index;
} Row;

/* Where a step has its value for the row; NULL if it has only numbers, which are never put off. */
static RouxDatum *find_slot(RouxQueryStep *step, size_t index)
{
    if (step->form == ROUX_FORM_CONSTANT)
        return &step->value;
    if (step->form == ROUX_FORM_TABLE)
        return (RouxDatum *)&step->table[step->coder->codes[index]];
    return step->form == ROUX_FORM_DATA ? &step->data[index] : NULL;
}

/* The value is left in the step, so an entry of a table is still worked out only once. */
static RouxDatum settle(void *data, const RouxExpr *expr)
{
    const Row *row = data;
    if (expr->op == ROUX_OP_CONSTANT)
        return expr->value;
    RouxQueryStep *step = roux_step_bind_part(row->binder, expr);
    roux_step_run(step, row->pass);
    RouxDatum *slot = find_slot(step, row->index);
    if (!slot)
        return roux_step_number_at(step, row->index);
    if (roux_datum_is_put_off(*slot))
        *slot = roux_scalar_evaluate(row->pass->scalars, expr, settle, data);
    return *slot;
}

/* A fault here is one that the query cannot get past, so no call is made after it. */
static void run_settling(RouxQueryStep *step, const RouxPass *pass)
{
    RouxDatum fault = {0};
    for (size_t i = 0; i < pass->n; i++) {
        RouxDatum value = step->args[0]->data[i];
        if (roux_datum_is_put_off(value))
            value = fault.kind ? fault : settle(&(Row){step->state, pass, i}, step->expr);
        if (value.kind == ROUX_DATUM_FAULT)
            fault = value;
        step->data[i] = value;
    }
}

static bool may_be_put_off(const RouxQueryStep *step)
{
    for (size_t code = 0; step->form == ROUX_FORM_TABLE && code < step->coder->n_codes; code++)
        if (roux_datum_is_put_off(step->table[code]))
            return true;
    return step->form == ROUX_FORM_DATA || roux_datum_is_put_off(step->value);
}

RouxQueryStep *roux_step_settled(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep *step)
{
    if (!may_be_put_off(step) || !roux_expr_calls_udf(expr))
        return step;
    RouxQueryStep *data = roux_step_as_data(binder, step);
    RouxQueryStep *settled = roux_step_new(binder, ROUX_FORM_DATA, run_settling, &data, 1);
    settled->expr = expr;
    settled->state = binder;
    return settled;
}
