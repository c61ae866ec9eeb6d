#include <string.h>

#include "base/calendar.h"
#include "eventstore/query/binder.h"

enum { FEW_ITEMS = 16 };

/* A result is NULL where either argument is. */
static void combine_validity(RouxQueryStep *step, const RouxPass *pass)
{
    const uint8_t *a = step->args[0]->valid, *b = step->args[step->n_args - 1]->valid;
    if (a && b && a != b)
        roux_kernel_both(pass->n, a, b, step->valid);
    else if (a || b)
        memcpy(step->valid, a ? a : b, pass->n);
    else if (step->valid)
        memset(step->valid, 1, pass->n);
}

static RouxQueryStep *strict_step(RouxBinder *binder, RouxForm form, RouxStepRun run,
                                  const RouxExpr *expr, RouxQueryStep **args, size_t n_args)
{
    RouxQueryStep *step = roux_step_new(binder, form, run, args, n_args);
    step->expr = expr;
    if (form == ROUX_FORM_DOUBLES || args[0]->valid || args[n_args - 1]->valid)
        roux_step_allow_nulls(binder, step);
    return step;
}

static void run_integers(RouxQueryStep *step, const RouxPass *pass)
{
    combine_validity(step, pass);
    roux_kernel_integers(step->expr->op, pass->n, step->args[0]->words, step->args[1]->words,
                         step->words);
}

/* Arithmetic */

static bool is_plain(const RouxQueryStep *whole)
{
    return whole->kind <= ROUX_DATUM_INTEGER;
}

static bool is_time_in_range(int64_t min, int64_t max)
{
    return roux_date_of(min) >= ROUX_MIN_DAY && roux_date_of(max) <= ROUX_MAX_DAY;
}

/* The least and greatest results lie at the corners. False if one overflows. */
static bool find_range(RouxOp op, const RouxQueryStep *a, const RouxQueryStep *b, int64_t *min,
                       int64_t *max)
{
    *min = INT64_MAX;
    *max = INT64_MIN;
    for (int corner = 0; corner < 4; corner++) {
        int64_t x = corner & 1 ? a->max : a->min, y = corner & 2 ? b->max : b->min, result;
        if (op == ROUX_OP_ADD        ? __builtin_add_overflow(x, y, &result)
            : op == ROUX_OP_SUBTRACT ? __builtin_sub_overflow(x, y, &result)
                                     : __builtin_mul_overflow(x, y, &result))
            return false;
        *min = MIN(*min, result);
        *max = MAX(*max, result);
    }
    return true;
}

static uint64_t find_stride(RouxOp op, const RouxQueryStep *a, const RouxQueryStep *b)
{
    if (a->min == a->max && b->min != b->max)
        return find_stride(op, b, a);
    if (b->min != b->max || a->min == a->max)
        return 1;
    return op == ROUX_OP_MULTIPLY && b->min > 0 ? a->stride * (uint64_t)b->min
           : op == ROUX_OP_MULTIPLY             ? 1
                                                : a->stride;
}

static RouxQueryStep *add_or_multiply(RouxBinder *binder, const RouxExpr *expr,
                                      RouxQueryStep **sides)
{
    const RouxQueryStep *a = sides[0], *b = sides[1];
    bool is_shift = a->kind == ROUX_DATUM_TIME && b->kind == ROUX_DATUM_INTERVAL &&
                    expr->op != ROUX_OP_MULTIPLY;
    int64_t min, max;
    if ((!is_shift && !(is_plain(a) && is_plain(b))) || !find_range(expr->op, a, b, &min, &max) ||
        (is_shift && !is_time_in_range(min, max)))
        return NULL;
    return roux_step_set_range(
        strict_step(binder, ROUX_FORM_INTEGERS, run_integers, expr, sides, 2),
        is_shift ? ROUX_DATUM_TIME : ROUX_DATUM_INTEGER, min, max, find_stride(expr->op, a, b));
}

typedef struct {
    int64_t width, floor; /* the second is the bucket of the least value */
} Division;

static void run_division(RouxQueryStep *step, const RouxPass *pass)
{
    const RouxQueryStep *whole = step->args[0];
    const Division *division = step->state;
    uint64_t width = (uint64_t)division->width, floor = (uint64_t)division->floor;
    uint64_t *out = (uint64_t *)step->words;
    size_t n = pass->n;
    combine_validity(step, pass);
    roux_kernel_quotients(n, whole->words, division->floor, (uint64_t)whole->max - floor, width,
                          step->words);
    if (step->expr->op == ROUX_OP_DIVIDE) {
        for (size_t i = 0, first = floor / width; i < n; i++)
            out[i] += first;
        return;
    }
    for (size_t i = 0; i < n; i++)
        out[i] = floor + out[i] * width;
    for (size_t i = 0; step->expr->op == ROUX_OP_REMAINDER && i < n; i++)
        out[i] = (uint64_t)whole->words[i] - out[i];
}

/* By a constant above zero. Rounding down is rounding towards zero only if nothing is negative. */
static RouxQueryStep *divide(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep *whole,
                             RouxDatum by)
{
    bool is_bucket = expr->op == ROUX_OP_BUCKET;
    bool fits = whole->kind == ROUX_DATUM_TIME ? is_bucket && by.kind == ROUX_DATUM_INTERVAL
                                               : is_plain(whole) && by.kind == ROUX_DATUM_INTEGER;
    if (!fits || by.i64 <= 0 || (!is_bucket && whole->min < 0))
        return NULL;
    RouxDatumKind kind = MAX(whole->kind, ROUX_DATUM_INTEGER);
    RouxDatum min = roux_scalar_arithmetic(binder->scalars, ROUX_OP_BUCKET,
                                           roux_datum_i64(kind, whole->min), by);
    RouxDatum max = roux_scalar_arithmetic(binder->scalars, ROUX_OP_BUCKET,
                                           roux_datum_i64(kind, whole->max), by);
    if (min.kind != kind || max.kind != kind)
        return NULL;
    RouxQueryStep *step = strict_step(binder, ROUX_FORM_INTEGERS, run_division, expr, &whole, 1);
    *(Division *)(step->state = roux_binder_alloc(binder, 1, sizeof(Division))) =
        (Division){by.i64, min.i64};
    step->unrounded = is_bucket ? whole : NULL;
    if (is_bucket)
        return roux_step_set_range(step, kind, min.i64, max.i64, (uint64_t)by.i64);
    return expr->op == ROUX_OP_DIVIDE
               ? roux_step_set_range(step, kind, min.i64 / by.i64, max.i64 / by.i64, 1)
               : roux_step_set_range(step, kind, 0, by.i64 - 1, 1);
}

static void run_doubles(RouxQueryStep *step, const RouxPass *pass)
{
    combine_validity(step, pass);
    roux_kernel_doubles(step->expr->op, pass->n, step->args[0]->reals, step->args[1]->reals,
                        step->reals, step->valid);
}

static bool is_positive_constant(const RouxQueryStep *step)
{
    return step->form == ROUX_FORM_CONSTANT &&
           roux_datum_compare(step->value, roux_datum_i64(ROUX_DATUM_INTEGER, 0)) > 0;
}

/* `has_integers`: two of them may meet, and must then give what they would as integers. */
static RouxQueryStep *on_doubles(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args,
                                 bool has_integers)
{
    RouxOp op = expr->op;
    if (op == ROUX_OP_BUCKET ? !is_positive_constant(args[1])
                             : op > (has_integers ? ROUX_OP_MULTIPLY : ROUX_OP_DIVIDE))
        return NULL;
    RouxQueryStep *sides[] = {roux_step_as_doubles(binder, args[0]),
                              roux_step_as_doubles(binder, args[1])};
    if (!sides[0] || !sides[1])
        return NULL;
    int64_t min = 0, max = 0, most = ROUX_MAX_EXACT_DOUBLE / 4;
    if (has_integers && (sides[0]->is_rounded || sides[1]->is_rounded ||
                         !find_range(op == ROUX_OP_BUCKET ? ROUX_OP_SUBTRACT : op, sides[0],
                                     sides[1], &min, &max) ||
                         min < -most || max > most))
        return NULL;
    return roux_step_set_range(strict_step(binder, ROUX_FORM_DOUBLES, run_doubles, expr, sides, 2),
                               ROUX_DATUM_DOUBLE, min,
                               op == ROUX_OP_BUCKET && has_integers ? sides[0]->max : max, 1);
}

RouxQueryStep *roux_step_arithmetic(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args,
                                    bool loose)
{
    bool is_real = roux_step_is_real(args[0]) || roux_step_is_real(args[1]);
    if (is_real || loose)
        return on_doubles(binder, expr, args, !is_real);
    RouxQueryStep *sides[] = {roux_step_as_integers(binder, args[0]), NULL};
    if (sides[0] && expr->op >= ROUX_OP_DIVIDE)
        return args[1]->form == ROUX_FORM_CONSTANT ? divide(binder, expr, sides[0], args[1]->value)
                                                   : NULL;
    sides[1] = sides[0] ? roux_step_as_integers(binder, args[1]) : NULL;
    return sides[1] ? add_or_multiply(binder, expr, sides) : NULL;
}

/* Comparisons */

static RouxQueryStep *truth_step(RouxBinder *binder, RouxStepRun run, const RouxExpr *expr,
                                 RouxQueryStep **args, size_t n_args)
{
    return roux_step_set_range(strict_step(binder, ROUX_FORM_INTEGERS, run, expr, args, n_args),
                               ROUX_DATUM_BOOLEAN, 0, 1, 1);
}

static void run_compare_doubles(RouxQueryStep *step, const RouxPass *pass)
{
    combine_validity(step, pass);
    roux_kernel_compare_doubles(step->expr->op, pass->n, step->args[0]->reals, step->args[1]->reals,
                                step->words);
}

static void run_is_null(RouxQueryStep *step, const RouxPass *pass)
{
    const uint8_t *valid = step->args[0]->valid;
    for (size_t i = 0; i < pass->n; i++)
        step->words[i] = !valid[i];
}

static RouxQueryStep *test_for_null(RouxBinder *binder, RouxQueryStep **args)
{
    bool is_test = args[1]->form == ROUX_FORM_CONSTANT && args[1]->value.kind == ROUX_DATUM_NULL;
    RouxQueryStep *number = !is_test         ? NULL
                            : args[0]->words ? args[0]
                                             : roux_step_as_doubles(binder, args[0]);
    if (!number)
        return NULL;
    if (!number->valid)
        return roux_step_constant(binder, roux_datum_i64(ROUX_DATUM_BOOLEAN, false));
    return roux_step_set_range(roux_step_new(binder, ROUX_FORM_INTEGERS, run_is_null, &number, 1),
                               ROUX_DATUM_BOOLEAN, 0, 1, 1);
}

static void run_in(RouxQueryStep *step, const RouxPass *pass)
{
    combine_validity(step, pass);
    memset(step->words, 0, pass->n * sizeof *step->words);
    for (size_t i = 1; i < step->expr->n_args; i++)
        roux_kernel_mark_equal(pass->n, step->args[0]->words, step->expr->args[i]->value.i64,
                               step->words);
}

static RouxQueryStep *test_for_items(RouxBinder *binder, const RouxExpr *in, RouxQueryStep *left)
{
    bool fits = left->form == ROUX_FORM_INTEGERS && is_plain(left) && in->n_args > 1 &&
                in->n_args <= FEW_ITEMS + 1;
    for (size_t i = 1; fits && i < in->n_args; i++)
        fits = in->args[i]->op == ROUX_OP_CONSTANT && in->args[i]->value.kind == ROUX_DATUM_INTEGER;
    return fits ? truth_step(binder, run_in, in, &left, 1) : NULL;
}

static RouxQueryStep *aligned(RouxBinder *binder, RouxQueryStep *step, const RouxQueryStep *other)
{
    return step->form == ROUX_FORM_CONSTANT && other->kind == ROUX_DATUM_TIME
               ? roux_step_constant(binder,
                                    roux_scalar_align(binder->scalars, step->value, other->kind))
               : step;
}

/* A column's codes rise with its values, so a filter need not work the values out. */
static RouxQueryStep *note_true_codes(RouxQueryStep *truths, const RouxQueryStep *constant)
{
    const RouxQueryStep *column = truths->args[0];
    RouxOp op = truths->expr->op;
    if (!column->coder || constant->form != ROUX_FORM_CONSTANT || !constant->value.kind ||
        op == ROUX_OP_NOT_EQUAL)
        return truths;
    __int128 above = (__int128)constant->value.i64 - column->min, stride = column->stride;
    __int128 n_codes = ((__int128)column->max - column->min) / stride + 1;
    uint32_t n_less = (uint32_t)(above <= 0 ? 0 : MIN((above + stride - 1) / stride, n_codes));
    uint32_t n_at_most = (uint32_t)(above < 0 ? 0 : MIN(above / stride + 1, n_codes));
    uint32_t end = op == ROUX_OP_LESS         ? n_less
                   : roux_scalar_holds(op, 1) ? (uint32_t)n_codes
                                              : n_at_most;
    truths->first_true = op == ROUX_OP_GREATER ? n_at_most : roux_scalar_holds(op, -1) ? 0 : n_less;
    truths->n_true = end - truths->first_true;
    truths->tested = column->coder;
    return truths;
}

RouxQueryStep *roux_step_comparison(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args)
{
    if (expr->op == ROUX_OP_IN)
        return test_for_items(binder, expr, args[0]);
    if (expr->op == ROUX_OP_IS)
        return test_for_null(binder, args);
    RouxQueryStep *a = aligned(binder, args[0], args[1]), *b = aligned(binder, args[1], args[0]);
    RouxQueryStep *sides[] = {roux_step_as_integers(binder, a), roux_step_as_integers(binder, b)};
    if (sides[0] && sides[1] &&
        (sides[0]->kind == sides[1]->kind || (is_plain(sides[0]) && is_plain(sides[1]))))
        return note_true_codes(truth_step(binder, run_integers, expr, sides, 2), b);
    sides[0] = roux_step_as_doubles(binder, a);
    sides[1] = roux_step_as_doubles(binder, b);
    if (!sides[0] || !sides[1] || sides[0]->is_rounded || sides[1]->is_rounded)
        return NULL;
    return truth_step(binder, run_compare_doubles, expr, sides, 2);
}
