#include <string.h>

#include "eventstore/query/binder.h"

static void run_abs(RouxQueryStep *step, const RouxPass *pass)
{
    const RouxQueryStep *whole = step->args[0];
    for (size_t i = 0; i < pass->n; i++) {
        uint64_t word = (uint64_t)whole->words[i];
        step->words[i] = (int64_t)(whole->words[i] < 0 ? -word : word);
    }
    step->valid = whole->valid;
}

static RouxQueryStep *on_integers(RouxBinder *binder, RouxMath math, RouxQueryStep *whole)
{
    if (math != ROUX_MATH_ABS || whole->min >= 0)
        return whole;
    if (whole->min == INT64_MIN)
        return NULL;
    RouxQueryStep *step = roux_step_new(binder, ROUX_FORM_INTEGERS, run_abs, &whole, 1);
    step->valid = whole->valid;
    return roux_step_set_range(step, whole->kind, 0, MAX(-whole->min, whole->max), 1);
}

static void run_doubles(RouxQueryStep *step, const RouxPass *pass)
{
    const RouxQueryStep *real = step->args[0];
    if (real->valid)
        memcpy(step->valid, real->valid, pass->n);
    else
        memset(step->valid, 1, pass->n);
    roux_kernel_math(step->expr->math, pass->n, real->reals, step->reals, step->valid);
}

RouxQueryStep *roux_step_math(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep *argument,
                              bool loose)
{
    bool keeps_integers = expr->math <= ROUX_MATH_CEILING;
    if (keeps_integers && !loose && !roux_step_is_real(argument)) {
        RouxQueryStep *whole = roux_step_as_integers(binder, argument);
        return whole && whole->kind == ROUX_DATUM_INTEGER ? on_integers(binder, expr->math, whole)
                                                          : NULL;
    }
    RouxQueryStep *real = roux_step_as_doubles(binder, argument);
    if (!real || (keeps_integers && real->is_rounded))
        return NULL;
    RouxQueryStep *step = roux_step_new(binder, ROUX_FORM_DOUBLES, run_doubles, &real, 1);
    step->expr = expr;
    roux_step_allow_nulls(binder, step);
    return keeps_integers
               ? roux_step_set_range(step, step->kind, real->min, MAX(-real->min, real->max), 1)
               : step;
}
