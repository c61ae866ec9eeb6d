#include "eventstore/query/expr.h"

void *roux_memory_add(GPtrArray *memory, size_t n, size_t size)
{
    void *items = g_malloc0_n(n, size);
    if (items)
        g_ptr_array_add(memory, items);
    return items;
}

RouxExpr *roux_expr_new(GPtrArray *memory, RouxExpr model)
{
    RouxExpr *expr = roux_memory_add(memory, 1, sizeof *expr);
    *expr = model;
    expr->args = roux_memory_add(memory, model.n_args, sizeof(RouxExpr *));
    for (size_t i = 0; i < model.n_args; i++)
        expr->args[i] = model.args[i];
    return expr;
}

bool roux_expr_calls_udf(const RouxExpr *expr)
{
    for (size_t i = 0; i < expr->n_args; i++)
        if (roux_expr_calls_udf(expr->args[i]))
            return true;
    return expr->op == ROUX_OP_UDF;
}
