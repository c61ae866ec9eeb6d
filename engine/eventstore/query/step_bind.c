#include <string.h>

#include "eventstore/query/binder.h"

/* An entry of a table costs as much as a few rows do one at a time. */
enum { ROWS_PER_ENTRY = 4, FEW_ENTRIES = 64 };

static bool is_constant(const RouxQueryStep *step)
{
    return step->form == ROUX_FORM_CONSTANT;
}

static RouxDatum *constant_arguments(RouxBinder *binder, RouxQueryStep *const *args, size_t n_args)
{
    RouxDatum *values = roux_binder_alloc(binder, n_args, sizeof *values);
    for (size_t i = 0; i < n_args; i++)
        values[i] = args[i]->value;
    return values;
}

/* The codes that all its arguments but the constants are tables over; NULL if there are none. */
static RouxQueryStep *shared_coder(RouxQueryStep *const *args, size_t n_args)
{
    RouxQueryStep *coder = NULL;
    for (size_t i = 0; i < n_args; i++) {
        if (is_constant(args[i]))
            continue;
        if (args[i]->form != ROUX_FORM_TABLE || (coder && coder != args[i]->coder))
            return NULL;
        coder = args[i]->coder;
    }
    return coder;
}

/* The search for one id among a block's many. */
static bool tabulate_equal_texts(const RouxExpr *expr, RouxQueryStep *const *args, RouxDatum *table)
{
    if (expr->op != ROUX_OP_EQUAL || args[0]->kind != ROUX_DATUM_TEXT ||
        args[1]->value.kind != ROUX_DATUM_TEXT)
        return false;
    RouxDatum wanted = args[1]->value;
    for (uint32_t code = 0; code < args[0]->coder->n_codes; code++) {
        RouxDatum text = args[0]->table[code];
        bool is_equal =
            text.length == wanted.length &&
            (!text.length || (text.bytes[text.length - 1] == wanted.bytes[text.length - 1] &&
                              memcmp(text.bytes, wanted.bytes, text.length) == 0));
        table[code] = text.kind ? roux_datum_i64(ROUX_DATUM_BOOLEAN, is_equal) : text;
    }
    return true;
}

static RouxQueryStep *tabulate_shared(RouxBinder *binder, const RouxExpr *expr,
                                      RouxQueryStep *const *args, size_t n_args,
                                      RouxQueryStep *coder)
{
    RouxDatum *values = constant_arguments(binder, args, n_args);
    RouxDatum *table = roux_binder_alloc(binder, coder->n_codes, sizeof *table);
    if (tabulate_equal_texts(expr, args, table))
        return roux_step_table(binder, coder, table);
    for (uint32_t code = 0; code < coder->n_codes; code++) {
        for (size_t i = 0; i < n_args; i++)
            if (!is_constant(args[i]))
                values[i] = args[i]->table[code];
        table[code] = roux_scalar_apply(binder->scalars, expr, values);
    }
    return roux_step_table(binder, coder, table);
}

static RouxQueryStep *tabulate_combinations(RouxBinder *binder, const RouxExpr *expr,
                                            RouxQueryStep *const *args, size_t n_args)
{
    RouxQueryStep **coders = roux_binder_alloc(binder, n_args, sizeof(RouxQueryStep *));
    size_t most = MAX(binder->block->n_rows / ROWS_PER_ENTRY, FEW_ENTRIES);
    RouxQueryStep *coder = roux_steps_as_codes(binder, args, n_args, most, coders);
    if (!coder)
        return NULL;
    RouxDatum *values = constant_arguments(binder, args, n_args);
    RouxDatum *table = roux_binder_alloc(binder, coder->n_codes, sizeof *table);
    for (uint32_t code = 0; code < coder->n_codes; code++) {
        for (uint32_t i = (uint32_t)n_args, rest = code; i-- > 0; rest /= coders[i]->n_codes)
            values[i] = roux_step_entry(args[i], rest % coders[i]->n_codes);
        table[code] = roux_scalar_apply(binder->scalars, expr, values);
    }
    return roux_step_table(binder, coder, table);
}

static void run_by_row(RouxQueryStep *step, const RouxPass *pass)
{
    RouxDatum *values = step->state;
    for (size_t row = 0; row < pass->n; row++) {
        for (size_t i = 0; i < step->n_args; i++)
            if (step->args[i]->data)
                values[i] = step->args[i]->data[row];
        step->data[row] = roux_scalar_apply(pass->scalars, step->expr, values);
    }
}

/* It keeps its arguments as they were too, for roux_step_as_doubles to look at. */
static RouxQueryStep *by_row(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args,
                             size_t n_args)
{
    RouxQueryStep *step = roux_step_new(binder, ROUX_FORM_DATA, run_by_row, args, n_args);
    step->expr = expr;
    step->state = constant_arguments(binder, args, n_args);
    step->operands = args;
    for (size_t i = 0; i < n_args; i++)
        if (!is_constant(args[i]))
            step->args[i] = roux_step_as_data(binder, args[i]);
    return step;
}

RouxQueryStep *roux_step_by_kernel(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args,
                                   size_t n_args, bool loose)
{
    if (expr->op >= ROUX_OP_ADD && expr->op <= ROUX_OP_BUCKET)
        return roux_step_arithmetic(binder, expr, args, loose);
    if (expr->op == ROUX_OP_CASE || expr->op == ROUX_OP_COALESCE)
        return roux_step_choice(binder, expr, args, n_args, loose);
    if (expr->math)
        return roux_step_math(binder, expr, args[0], loose);
    if (!loose && (roux_op_compares(expr->op) || expr->op == ROUX_OP_IN))
        return roux_step_comparison(binder, expr, args);
    if (!loose && expr->op >= ROUX_OP_AND && expr->op <= ROUX_OP_NOT)
        return roux_step_logic(binder, expr, args, n_args);
    if (!loose && expr->op == ROUX_OP_UDF)
        return roux_step_udf(binder, expr, args);
    return NULL;
}

RouxQueryStep *roux_step_apply(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args,
                               size_t n_args)
{
    if (expr->is_volatile)
        return by_row(binder, expr, args, n_args);
    size_t n_constants = 0;
    for (size_t i = 0; i < n_args; i++)
        n_constants += is_constant(args[i]);
    if (n_constants == n_args)
        return roux_step_constant(
            binder,
            roux_scalar_apply(binder->scalars, expr, constant_arguments(binder, args, n_args)));
    RouxQueryStep *coder = shared_coder(args, n_args);
    RouxQueryStep *step = coder ? tabulate_shared(binder, expr, args, n_args, coder)
                                : roux_step_by_kernel(binder, expr, args, n_args, false);
    if (!step)
        step = tabulate_combinations(binder, expr, args, n_args);
    return step ? step : by_row(binder, expr, args, n_args);
}

RouxQueryStep *roux_step_bind_part(RouxBinder *binder, const RouxExpr *expr)
{
    if (expr->op == ROUX_OP_CONSTANT)
        return roux_step_constant(binder, expr->value);
    if (expr->op == ROUX_OP_FIELD)
        return roux_step_field(binder, expr->name);
    RouxQueryStep *step = g_hash_table_lookup(binder->steps, expr);
    if (step)
        return step;
    size_t n_args = roux_scalar_arity(binder->scalars, expr);
    RouxQueryStep **args = roux_binder_alloc(binder, n_args, sizeof(RouxQueryStep *));
    for (size_t i = 0; i < n_args; i++)
        args[i] = roux_step_bind_part(binder, expr->args[i]);
    binder->has_bound_udf |= expr->op == ROUX_OP_UDF;
    step = roux_step_apply(binder, expr, args, n_args);
    g_hash_table_insert(binder->steps, (RouxExpr *)expr, step);
    return step;
}

RouxQueryStep *roux_step_bind(RouxBinder *binder, const RouxExpr *expr)
{
    RouxQueryStep *step = roux_step_bind_part(binder, expr);
    return binder->has_bound_udf ? roux_step_settled(binder, expr, step) : step;
}
