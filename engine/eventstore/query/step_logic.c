#include <string.h>

#include "eventstore/query/binder.h"

/* A step here has the binder's array of ones as its state. */
static const uint8_t *validity(const RouxQueryStep *step, const RouxQueryStep *argument)
{
    return argument->valid ? argument->valid : step->state;
}

static RouxQueryStep *logic_step(RouxBinder *binder, RouxForm form, RouxStepRun run,
                                 const RouxExpr *expr, RouxQueryStep **args, size_t n_args)
{
    RouxQueryStep *step = roux_step_new(binder, form, run, args, n_args);
    step->expr = expr;
    step->state = binder->all_valid;
    return step;
}

static void run_not(RouxQueryStep *step, const RouxPass *pass)
{
    for (size_t i = 0; i < pass->n; i++)
        step->words[i] = step->args[0]->words[i] ^ 1;
    if (step->valid)
        memcpy(step->valid, step->args[0]->valid, pass->n);
}

static void run_connective(RouxQueryStep *step, const RouxPass *pass)
{
    int64_t decisive = step->expr->op == ROUX_OP_OR;
    for (size_t i = 0; i < pass->n; i++)
        step->words[i] = !decisive;
    if (step->valid)
        memset(step->valid, 1, pass->n);
    for (size_t i = 0; i < step->n_args; i++)
        roux_kernel_connect(pass->n, decisive, step->args[i]->words, validity(step, step->args[i]),
                            step->words, step->valid);
}

RouxQueryStep *roux_step_logic(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args,
                               size_t n_args)
{
    RouxQueryStep **truths = roux_binder_alloc(binder, n_args, sizeof(RouxQueryStep *));
    bool has_nulls = false;
    for (size_t i = 0; i < n_args; i++) {
        if (!(truths[i] = roux_step_as_truths(binder, args[i])))
            return NULL;
        has_nulls |= truths[i]->valid != NULL;
    }
    RouxQueryStep *step =
        logic_step(binder, ROUX_FORM_INTEGERS, expr->op == ROUX_OP_NOT ? run_not : run_connective,
                   expr, truths, n_args);
    if (has_nulls)
        roux_step_allow_nulls(binder, step);
    return roux_step_set_range(step, ROUX_DATUM_BOOLEAN, 0, 1, 1);
}

static bool is_condition(const RouxExpr *choice, size_t index)
{
    return choice->op == ROUX_OP_CASE && index % 2 == 0 && index + 1 < choice->n_args;
}

/* From the last to the first, so that the earliest that applies is the one that stays. */
static void run_choice(RouxQueryStep *step, const RouxPass *pass)
{
    uint8_t unwanted[ROUX_CHUNK_ROWS], *valid = step->valid ? step->valid : unwanted;
    const RouxQueryStep *last = step->args[step->n_args - 1];
    bool is_case = step->expr->op == ROUX_OP_CASE;
    memcpy(step->words, last->words, pass->n * sizeof *step->words);
    memcpy(valid, validity(step, last), pass->n);
    for (size_t end = step->n_args - 1; end > 0; end -= 1 + is_case) {
        const RouxQueryStep *value = step->args[end - 1], *test = step->args[end - 1 - is_case];
        roux_kernel_blend(pass->n, is_case ? test->words : NULL, validity(step, test), value->words,
                          validity(step, value), step->words, valid);
    }
}

/* False unless all the values are of one kind. */
static bool describe_choice(RouxBinder *binder, RouxQueryStep *step)
{
    bool some_are_null = false, all_are_null = true;
    step->min = INT64_MAX;
    step->max = INT64_MIN;
    for (size_t i = 0; i < step->n_args; i++) {
        const RouxQueryStep *value = step->args[i];
        if (is_condition(step->expr, i))
            continue;
        if (step->kind && value->kind && step->kind != value->kind)
            return false;
        roux_step_set_range(step, MAX(step->kind, value->kind), MIN(step->min, value->min),
                            MAX(step->max, value->max), 1);
        step->is_rounded |= value->is_rounded;
        some_are_null |= value->valid != NULL;
        all_are_null &= value->valid != NULL;
    }
    if (step->expr->op == ROUX_OP_CASE ? some_are_null : all_are_null)
        roux_step_allow_nulls(binder, step);
    return true;
}

RouxQueryStep *roux_step_choice(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args,
                                size_t n_args, bool loose)
{
    bool is_real = true;
    for (size_t i = 0; !loose && i < n_args; i++)
        is_real = is_real && (is_condition(expr, i) || roux_step_is_real(args[i]));
    RouxQueryStep **parts = roux_binder_alloc(binder, n_args, sizeof(RouxQueryStep *));
    for (size_t i = 0; i < n_args; i++) {
        parts[i] = is_condition(expr, i) ? roux_step_as_truths(binder, args[i])
                   : is_real             ? roux_step_as_doubles(binder, args[i])
                                         : roux_step_as_integers(binder, args[i]);
        if (!parts[i])
            return NULL;
    }
    RouxQueryStep *step = logic_step(binder, is_real ? ROUX_FORM_DOUBLES : ROUX_FORM_INTEGERS,
                                     run_choice, expr, parts, n_args);
    return describe_choice(binder, step) ? step : NULL;
}
