#include "eventstore/sql/lower.h"

static const RouxExpr *lower(RouxLowerer *self, const RouxTerm *term, const RouxRelation *groups);

static RouxExpr *new_expr(RouxLowerer *self, RouxOp op, size_t n_args)
{
    RouxExpr *expr = ROUX_TREE_NEW(self->tree, RouxExpr, 1);
    *expr = (RouxExpr){op, n_args, .args = ROUX_TREE_NEW(self->tree, const RouxExpr *, n_args)};
    return expr;
}

static const RouxExpr *constant(RouxLowerer *self, RouxDatum value)
{
    RouxExpr *expr = new_expr(self, ROUX_OP_CONSTANT, 0);
    expr->value = value;
    return expr;
}

static RouxMath math_of(const RouxTerm *call)
{
    static const struct {
        const char *form;
        RouxMath math;
    } known[] = {{"abs(?)", ROUX_MATH_ABS},      {"floor(?)", ROUX_MATH_FLOOR},
                 {"ceil(?)", ROUX_MATH_CEILING}, {"ceiling(?)", ROUX_MATH_CEILING},
                 {"round(?)", ROUX_MATH_ROUND},  {"sqrt(?)", ROUX_MATH_SQRT},
                 {"ln(?)", ROUX_MATH_LN}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_equal(call->form, known[i].form))
            return known[i].math;
    return ROUX_MATH_NONE;
}

/* Calls within calls go to SQLite as one, since only there is a blob or JSON more than text. */
static bool fuses(const RouxTerm *arg, const RouxRelation *groups)
{
    enum { MAX_SIZE = 12 }; /* SQLite's parser has a small stack */
    return arg->kind == ROUX_TERM_OPERATION && arg->op == ROUX_OP_SQLITE &&
           arg->kinds != ROUX_KINDS(TIME) && arg->size < MAX_SIZE && !math_of(arg) &&
           !(groups && g_ptr_array_find(groups->keys, arg, NULL));
}

static void write_call(GString *sql, GPtrArray *args, const RouxTerm *term,
                       const RouxRelation *groups)
{
    const RouxTerm *const *arg = term->args;
    for (const char *at = term->engine_form ? term->engine_form : term->form; *at; at++) {
        if (*at != '?') {
            g_string_append_c(sql, *at);
        } else if (!math_of(term) && fuses(*arg, groups)) {
            write_call(g_string_append_c(sql, '('), args, *arg++, groups);
            g_string_append_c(sql, ')');
        } else {
            g_ptr_array_add(args, (RouxTerm *)*arg++);
            g_string_append_printf(sql, "?%u", args->len);
        }
    }
}

static const RouxExpr *lower_call(RouxLowerer *self, const RouxTerm *term,
                                  const RouxRelation *groups)
{
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    GString *sql = g_string_new(NULL);
    write_call(sql, args, term, groups);
    RouxExpr *expr = new_expr(self, ROUX_OP_SQLITE, args->len);
    for (size_t i = 0; i < args->len; i++)
        expr->args[i] = lower(self, args->pdata[i], groups);
    expr->name = roux_tree_own(self->tree, g_string_free(sql, false), g_free);
    expr->math = math_of(term);
    expr->is_volatile = term->traits & ROUX_IS_VOLATILE;
    if (term->kinds == ROUX_KINDS(BOOLEAN))
        expr->gives = ROUX_DATUM_BOOLEAN;
    else if (term->kinds == ROUX_KINDS(TIME))
        expr->gives = ROUX_DATUM_TIME;
    return expr;
}

static const RouxExpr *lower_operation(RouxLowerer *self, const RouxTerm *term,
                                       const RouxRelation *groups)
{
    if (term->op == ROUX_OP_SQLITE)
        return lower_call(self, term, groups);
    RouxExpr *expr = new_expr(self, term->op, term->n_args);
    expr->udf = term->udf;
    for (size_t i = 0; i < term->n_args; i++)
        expr->args[i] = lower(self, term->args[i], groups);
    return expr;
}

/* It is not correlated, so its result stands in for it. */
static const RouxExpr *lower_subquery(RouxLowerer *self, const RouxTerm *term,
                                      const RouxRelation *groups)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    if (!self->error)
        self->run_subquery(self->data, term->relation, term->kind == ROUX_TERM_IN, values,
                           &self->error);
    if (term->kind == ROUX_TERM_SCALAR)
        return values->len ? lower(self, values->pdata[0], NULL) : constant(self, (RouxDatum){0});
    if (term->kind == ROUX_TERM_EXISTS || !values->len)
        return constant(self, roux_datum_i64(ROUX_DATUM_BOOLEAN, values->len > 0));
    RouxExpr *in = new_expr(self, ROUX_OP_IN, values->len + 1);
    RouxExpr *items = ROUX_TREE_NEW(self->tree, RouxExpr, values->len);
    in->args[0] = lower(self, term->args[0], groups);
    for (size_t i = 0; i < values->len; i++) {
        items[i].value = ((const RouxTerm *)values->pdata[i])->value;
        in->args[i + 1] = &items[i];
    }
    return in;
}

static const RouxExpr *lower_anew(RouxLowerer *self, const RouxTerm *term,
                                  const RouxRelation *groups)
{
    switch (term->kind) {
    case ROUX_TERM_CONSTANT:
        return constant(self, term->value);
    case ROUX_TERM_FIELD: {
        RouxExpr *field = new_expr(self, ROUX_OP_FIELD, 0);
        field->name = term->value.bytes;
        return field;
    }
    case ROUX_TERM_COLUMN:
        return lower(self, roux_relation_column(term->item->relation, term->column)->term, NULL);
    case ROUX_TERM_VENEER:
        return lower(self, term->args[0], groups);
    case ROUX_TERM_OPERATION:
        return lower_operation(self, term, groups);
    case ROUX_TERM_SCALAR:
    case ROUX_TERM_EXISTS:
    case ROUX_TERM_IN:
        return lower_subquery(self, term, groups);
    default:
        g_assert_not_reached();
    }
}

/* With `groups`, the expression is over that relation's keys and aggregates. */
static const RouxExpr *lower(RouxLowerer *self, const RouxTerm *term, const RouxRelation *groups)
{
    guint index;
    bool is_key = groups && g_ptr_array_find(groups->keys, term, &index);
    if (is_key || (groups && term->kind == ROUX_TERM_AGGREGATE &&
                   g_ptr_array_find(groups->aggregates, term, &index))) {
        RouxExpr *expr = new_expr(self, is_key ? ROUX_OP_KEY : ROUX_OP_AGGREGATE, 0);
        expr->index = index;
        return expr;
    }
    if (groups && term->n_args)
        return lower_anew(self, term, groups);
    if (!self->exprs)
        self->exprs = roux_tree_own(self->tree, g_hash_table_new(NULL, NULL),
                                    (GDestroyNotify)g_hash_table_unref);
    const RouxExpr *expr = g_hash_table_lookup(self->exprs, term);
    if (!expr) {
        expr = lower_anew(self, term, NULL);
        g_hash_table_insert(self->exprs, (RouxTerm *)term, (RouxExpr *)expr);
    }
    return expr;
}

const RouxExpr *roux_lower_term(RouxLowerer *self, const RouxTerm *term)
{
    return term ? lower(self, term, NULL) : NULL;
}

static const RouxExpr **lower_all(RouxLowerer *self, const GPtrArray *terms,
                                  const RouxRelation *groups)
{
    const RouxExpr **exprs = ROUX_TREE_NEW(self->tree, const RouxExpr *, terms->len);
    for (size_t i = 0; i < terms->len; i++)
        exprs[i] = lower(self, terms->pdata[i], groups);
    return exprs;
}

/* Conditions come from the outermost SELECT inwards. Those that call a udf are to go last, and the
 * other way round, so that it is not given the rows that a view leaves out. */
static void add_conditions(RouxLowerer *self, const GPtrArray *conditions, GPtrArray *plain,
                           GPtrArray *with_udfs)
{
    int place = 0;
    for (size_t i = 0; conditions && i < conditions->len; i++) {
        if (roux_expr_calls_udf(lower(self, conditions->pdata[i], NULL)))
            g_ptr_array_insert(with_udfs, place++, conditions->pdata[i]);
        else
            g_ptr_array_add(plain, conditions->pdata[i]);
    }
}

static const RouxExpr *lower_filter(RouxLowerer *self, const RouxRelation *relation,
                                    const GPtrArray *more)
{
    g_autoptr(GPtrArray) terms = g_ptr_array_new(), with_udfs = g_ptr_array_new();
    add_conditions(self, more, terms, with_udfs);
    while (relation->kind == ROUX_RELATION_SELECT) {
        const RouxFromItem *item = relation->items->pdata[0];
        add_conditions(self, item->filters, terms, with_udfs);
        relation = item->relation;
    }
    g_ptr_array_extend(terms, with_udfs, NULL, NULL);
    if (terms->len < 2)
        return terms->len ? lower(self, terms->pdata[0], NULL) : NULL;
    RouxExpr *all = new_expr(self, ROUX_OP_AND, terms->len);
    all->args = lower_all(self, terms, NULL);
    return all;
}

static const RouxAggregate *lower_aggregates(RouxLowerer *self, const GPtrArray *terms)
{
    RouxAggregate *aggregates = ROUX_TREE_NEW(self->tree, RouxAggregate, terms->len);
    for (size_t i = 0; i < terms->len; i++) {
        const RouxTerm *term = terms->pdata[i];
        aggregates[i] = (RouxAggregate){
            term->aggregate.kind, roux_lower_term(self, term->aggregate.argument),
            roux_lower_term(self, term->aggregate.filter), term->aggregate.fraction};
    }
    return aggregates;
}

static void lower_ending(RouxLowerer *self, const RouxRelation *relation,
                         const RouxRelation *groups, RouxEventPlan *plan)
{
    RouxSortKey *sort_keys = ROUX_TREE_NEW(self->tree, RouxSortKey, relation->order->len);
    for (size_t i = 0; i < relation->order->len; i++) {
        RouxOrdering key = g_array_index(relation->order, RouxOrdering, i);
        sort_keys[i] =
            (RouxSortKey){lower(self, key.term, groups), key.descending, key.nulls_first};
    }
    plan->n_sort_keys = relation->order->len;
    plan->sort_keys = sort_keys;
    plan->having = relation->having ? lower(self, relation->having, groups) : NULL;
    plan->limit = relation->limit ? MAX(relation->limit->value.i64, -1) : -1;
    plan->offset = relation->offset ? MAX(relation->offset->value.i64, 0) : 0;
}

const RouxEventPlan *roux_lower_plan(RouxLowerer *self, const RouxRelation *relation,
                                     const GPtrArray *outputs, const GPtrArray *filters,
                                     RouxError **err)
{
    const RouxRelation *groups = roux_relation_is_grouped(relation) ? relation : NULL;
    RouxEventPlan *plan = ROUX_TREE_NEW(self->tree, RouxEventPlan, 1);
    plan->filter = lower_filter(self, relation, filters);
    plan->n_keys = relation->keys->len;
    plan->keys = lower_all(self, relation->keys, NULL);
    plan->n_aggregates = relation->aggregates->len;
    plan->aggregates = lower_aggregates(self, relation->aggregates);
    plan->n_outputs = outputs->len;
    plan->outputs = lower_all(self, outputs, groups);
    plan->limit = -1;
    if (relation->placement != ROUX_RUNS_IN_BOTH)
        lower_ending(self, relation, groups, plan);
    if (!self->error)
        return plan;
    roux_error_take(err, g_steal_pointer(&self->error));
    return NULL;
}
