#include "eventstore/archive/samples.h"

#include "eventstore/archive/summary.h"

static const RouxExpr null = {.op = ROUX_OP_CONSTANT};
static const RouxExpr unseen = {.op = ROUX_OP_FIELD, .name = ROUX_UNSEEN_FIELD};

static RouxExpr *new_expr(RouxTree *tree, RouxExpr model)
{
    RouxExpr *expr = ROUX_TREE_NEW(tree, RouxExpr, 1);
    *expr = model;
    expr->args = ROUX_TREE_NEW(tree, const RouxExpr *, model.n_args);
    for (size_t i = 0; i < model.n_args; i++)
        expr->args[i] = model.args[i];
    return expr;
}

#define OPERATION(tree, op, ...)                                                                   \
    new_expr(tree, (RouxExpr){op, G_N_ELEMENTS(((const RouxExpr *[]){__VA_ARGS__})),               \
                              .args = (const RouxExpr *[]){__VA_ARGS__}})

/* `totals` has what takes the place of each aggregate, or NULL. */
static const RouxExpr *rewrite(RouxTree *tree, const RouxExpr *expr, const RouxExpr **totals)
{
    if (expr && expr->op == ROUX_OP_AGGREGATE && totals[expr->index])
        return totals[expr->index];
    if (!expr || !expr->n_args)
        return expr;
    RouxExpr *copy = new_expr(tree, *expr);
    for (size_t i = 0; i < expr->n_args; i++)
        copy->args[i] = rewrite(tree, expr->args[i], totals);
    return copy;
}

static RouxAggregate sum_of_unseen(RouxTree *tree, const RouxAggregate *samples)
{
    const RouxExpr *argument = samples->argument;
    const RouxExpr *lacks = argument ? OPERATION(tree, ROUX_OP_IS, argument, &null) : NULL;
    return (RouxAggregate){ROUX_AGGREGATE_SUM,
                           lacks ? OPERATION(tree, ROUX_OP_CASE, lacks, &null, &unseen) : &unseen,
                           .filter = samples->filter};
}

static const RouxExpr *total_of(RouxTree *tree, size_t samples, size_t sum)
{
    const RouxExpr *seen = new_expr(tree, (RouxExpr){ROUX_OP_AGGREGATE, .index = samples});
    const RouxExpr *more = new_expr(tree, (RouxExpr){ROUX_OP_AGGREGATE, .index = sum});
    RouxExpr *total = OPERATION(tree, ROUX_OP_SQLITE, seen, more);
    total->name = "?1 + CAST(round(coalesce(?2, 0)) AS INTEGER)";
    return total;
}

const RouxEventPlan *roux_plan_count_unseen(RouxTree *tree, const RouxEventPlan *plan)
{
    RouxEventPlan *copy = ROUX_TREE_NEW(tree, RouxEventPlan, 1);
    RouxAggregate *aggregates = ROUX_TREE_NEW(tree, RouxAggregate, 2 * plan->n_aggregates);
    g_autofree const RouxExpr **totals = g_new0(const RouxExpr *, plan->n_aggregates + 1);
    *copy = *plan;
    for (size_t i = 0; i < plan->n_aggregates; i++) {
        aggregates[i] = plan->aggregates[i];
        if (aggregates[i].kind == ROUX_AGGREGATE_SAMPLES) {
            totals[i] = total_of(tree, i, copy->n_aggregates);
            aggregates[copy->n_aggregates++] = sum_of_unseen(tree, &aggregates[i]);
        }
    }
    const RouxExpr **outputs = ROUX_TREE_NEW(tree, const RouxExpr *, plan->n_outputs);
    for (size_t i = 0; i < plan->n_outputs; i++)
        outputs[i] = rewrite(tree, plan->outputs[i], totals);
    RouxSortKey *sort_keys = ROUX_TREE_NEW(tree, RouxSortKey, plan->n_sort_keys);
    for (size_t i = 0; i < plan->n_sort_keys; i++) {
        sort_keys[i] = plan->sort_keys[i];
        sort_keys[i].expr = rewrite(tree, sort_keys[i].expr, totals);
    }
    copy->aggregates = aggregates;
    copy->outputs = outputs;
    copy->sort_keys = sort_keys;
    copy->having = rewrite(tree, plan->having, totals);
    return copy;
}
