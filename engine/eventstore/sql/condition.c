#include "eventstore/sql/condition.h"

#include "eventstore/sql/lower.h"
#include "eventstore/sql/parser.h"

struct RouxEventCondition {
    RouxTree *tree;
    const RouxExpr *expr;
};

RouxEventCondition *roux_event_condition_parse(const char *text, const RouxEventTable *table,
                                               const RouxUdf *const *udfs, int64_t now_us,
                                               RouxMonitor *monitor, RouxError **err)
{
    g_autoptr(RouxTree) tree = roux_tree_new(text, err);
    if (!tree)
        return NULL;
    RouxEventHost host = {
        .udfs = udfs, .monitor = monitor, .now_us = now_us, .refuses_typos = true};
    RouxParser parser = roux_parser_start(tree, &host);
    RouxScope scope = {.select = roux_tree_relation(tree, ROUX_RELATION_SELECT)};
    parser.scope = &scope;
    roux_scope_add_item(&parser, roux_relation_of_table(&parser, table),
                        table ? table->name : NULL);
    const RouxToken *start = parser.at;
    const RouxTerm *term = roux_parse_row_expression(&parser, "a condition");
    if (term->traits & ROUX_NEEDS_SQLITE)
        roux_parser_fail(&parser, start, NULL, "a row value or a collation cannot be used here");
    if (!roux_parser_finish(&parser, err))
        return NULL;
    if (table)
        roux_tree_give_notices(tree, monitor);
    RouxEventCondition *condition = g_new(RouxEventCondition, 1);
    condition->expr = roux_lower_term(&(RouxLowerer){.tree = tree}, term);
    condition->tree = g_steal_pointer(&tree);
    return condition;
}

void roux_event_condition_free(RouxEventCondition *condition)
{
    if (condition)
        roux_tree_free(condition->tree);
    g_free(condition);
}

const RouxExpr *roux_event_condition_expr(const RouxEventCondition *condition)
{
    return condition->expr;
}
