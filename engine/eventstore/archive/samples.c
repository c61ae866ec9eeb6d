#include "eventstore/archive/samples.h"

#include "eventstore/archive/summary.h"

static const RouxExpr null = {.op = ROUX_OP_CONSTANT};
static const RouxExpr unseen = {.op = ROUX_OP_FIELD, .name = ROUX_UNSEEN_FIELD};

/* `totals` has what takes the place of each aggregate, or NULL. */
static const RouxExpr *rewrite(GPtrArray *memory, const RouxExpr *expr, const RouxExpr **totals)
{
    if (expr && expr->op == ROUX_OP_AGGREGATE && totals[expr->index])
        return totals[expr->index];
    if (!expr || !expr->n_args)
        return expr;
    RouxExpr *copy = roux_expr_new(memory, *expr);
    for (size_t i = 0; i < expr->n_args; i++)
        copy->args[i] = rewrite(memory, expr->args[i], totals);
    return copy;
}

static RouxAggregate sum_of_unseen(GPtrArray *memory, const RouxAggregate *samples)
{
    const RouxExpr *argument = samples->argument;
    const RouxExpr *lacks = argument ? ROUX_OPERATION(memory, ROUX_OP_IS, argument, &null) : NULL;
    return (RouxAggregate){ROUX_AGGREGATE_SUM,
                           lacks ? ROUX_OPERATION(memory, ROUX_OP_CASE, lacks, &null, &unseen)
                                 : &unseen,
                           .filter = samples->filter};
}

static const RouxExpr *total_of(GPtrArray *memory, size_t samples, size_t sum)
{
    const RouxExpr *seen = roux_expr_new(memory, (RouxExpr){ROUX_OP_AGGREGATE, .index = samples});
    const RouxExpr *more = roux_expr_new(memory, (RouxExpr){ROUX_OP_AGGREGATE, .index = sum});
    RouxExpr *total = ROUX_OPERATION(memory, ROUX_OP_SQLITE, seen, more);
    total->name = "?1 + CAST(round(coalesce(?2, 0)) AS INTEGER)";
    return total;
}

const RouxEventPlan *roux_plan_count_unseen(GPtrArray *memory, const RouxEventPlan *plan)
{
    RouxEventPlan *copy = roux_memory_add(memory, 1, sizeof(RouxEventPlan));
    RouxAggregate *aggregates =
        roux_memory_add(memory, 2 * plan->n_aggregates, sizeof(RouxAggregate));
    g_autofree const RouxExpr **totals = g_new0(const RouxExpr *, plan->n_aggregates + 1);
    *copy = *plan;
    for (size_t i = 0; i < plan->n_aggregates; i++) {
        aggregates[i] = plan->aggregates[i];
        if (aggregates[i].kind == ROUX_AGGREGATE_SAMPLES) {
            totals[i] = total_of(memory, i, copy->n_aggregates);
            aggregates[copy->n_aggregates++] = sum_of_unseen(memory, &aggregates[i]);
        }
    }
    const RouxExpr **outputs = roux_memory_add(memory, plan->n_outputs, sizeof(const RouxExpr *));
    for (size_t i = 0; i < plan->n_outputs; i++)
        outputs[i] = rewrite(memory, plan->outputs[i], totals);
    RouxSortKey *sort_keys = roux_memory_add(memory, plan->n_sort_keys, sizeof(RouxSortKey));
    for (size_t i = 0; i < plan->n_sort_keys; i++) {
        sort_keys[i] = plan->sort_keys[i];
        sort_keys[i].expr = rewrite(memory, sort_keys[i].expr, totals);
    }
    copy->aggregates = aggregates;
    copy->outputs = outputs;
    copy->sort_keys = sort_keys;
    copy->having = rewrite(memory, plan->having, totals);
    return copy;
}
