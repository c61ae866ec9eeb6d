#include "eventstore/query/expr.h"

bool roux_expr_calls_udf(const RouxExpr *expr)
{
    for (size_t i = 0; i < expr->n_args; i++)
        if (roux_expr_calls_udf(expr->args[i]))
            return true;
    return expr->op == ROUX_OP_UDF;
}
