/* The expressions come first, each after its arguments, and are then named by their numbers from 1.
 * So those that are shared stay shared, and none can hold itself. */
#include "eventstore/query/plan_wire.h"

#include <string.h>

#include "eventstore/query/wire.h"

enum {
    MAX_LIST = 4096,     /* of keys, aggregates or outputs */
    MAX_PARTS = 1 << 22, /* of an expression, counting each use of one that is shared */
};

/* Saving */

typedef struct {
    GString *exprs, *rest;
    GHashTable *numbers;
    bool calls_udf;
} Saver;

static size_t number_of(Saver *self, const RouxExpr *expr)
{
    size_t known = expr ? GPOINTER_TO_SIZE(g_hash_table_lookup(self->numbers, expr)) : 0;
    if (known || !expr)
        return known;
    for (size_t i = 0; i < expr->n_args; i++)
        number_of(self, expr->args[i]);
    GString *out = self->exprs;
    self->calls_udf |= expr->op == ROUX_OP_UDF;
    roux_wire_put(out, expr->op);
    roux_wire_put(out, expr->n_args);
    for (size_t i = 0; i < expr->n_args; i++)
        roux_wire_put(out, number_of(self, expr->args[i]));
    if (expr->op == ROUX_OP_CONSTANT)
        roux_wire_put_datum(out, expr->value);
    if (expr->op == ROUX_OP_FIELD || expr->op == ROUX_OP_SQLITE)
        roux_wire_put_bytes(out, expr->name, strlen(expr->name) + 1);
    if (expr->op == ROUX_OP_SQLITE) {
        roux_wire_put(out, expr->is_volatile);
        roux_wire_put(out, expr->gives);
        roux_wire_put(out, expr->math);
    }
    size_t number = g_hash_table_size(self->numbers) + 1;
    g_hash_table_insert(self->numbers, (RouxExpr *)expr, GSIZE_TO_POINTER(number));
    return number;
}

static void put_expr(Saver *self, const RouxExpr *expr)
{
    roux_wire_put(self->rest, number_of(self, expr));
}

static void put_exprs(Saver *self, const RouxExpr *const *exprs, size_t n)
{
    roux_wire_put(self->rest, n);
    for (size_t i = 0; i < n; i++)
        put_expr(self, exprs[i]);
}

/* Any leaf may have all the rows that an OFFSET passes over. */
static void put_listing(Saver *self, const RouxEventPlan *plan)
{
    put_exprs(self, plan->outputs, plan->n_outputs);
    roux_wire_put(self->rest, plan->n_sort_keys);
    for (size_t i = 0; i < plan->n_sort_keys; i++) {
        put_expr(self, plan->sort_keys[i].expr);
        roux_wire_put(self->rest, plan->sort_keys[i].descending);
        roux_wire_put(self->rest, plan->sort_keys[i].nulls_first);
    }
    uint64_t n_wanted = (uint64_t)plan->limit + (uint64_t)plan->offset;
    roux_wire_put(self->rest, plan->limit < 0 || n_wanted > INT64_MAX ? 0 : n_wanted);
}

bool roux_plan_save(const RouxEventPlan *plan, GString *out, RouxError **err)
{
    g_autoptr(GString) exprs = g_string_new(NULL), rest = g_string_new(NULL);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    Saver self = {exprs, rest, numbers, false};
    put_expr(&self, plan->filter);
    put_exprs(&self, plan->keys, plan->n_keys);
    roux_wire_put(rest, plan->n_aggregates);
    for (size_t i = 0; i < plan->n_aggregates; i++) {
        roux_wire_put(rest, plan->aggregates[i].kind);
        put_expr(&self, plan->aggregates[i].argument);
        put_expr(&self, plan->aggregates[i].filter);
    }
    if (!plan->n_keys && !plan->n_aggregates)
        put_listing(&self, plan);
    if (self.calls_udf) {
        roux_error_set(err, ROUX_ERROR_USAGE, "a udf cannot run on leaves");
        return roux_error_hint(err, "Call it on the result of a GROUP BY or an aggregate.");
    }
    roux_wire_put(out, ROUX_WIRE_VERSION);
    roux_wire_put(out, g_hash_table_size(numbers));
    g_string_append_len(out, exprs->str, (gssize)exprs->len);
    g_string_append_len(out, rest->str, (gssize)rest->len);
    return true;
}

/* Loading */

typedef struct {
    RouxExpr expr;
    size_t depth, n_parts;
} Node;

typedef struct {
    RouxWire in;
    GPtrArray *memory;
    Node *nodes; /* by number */
    size_t n_nodes;
} Loader;

static const Node *get_node(Loader *self)
{
    size_t number = roux_wire_get(&self->in, self->n_nodes);
    roux_wire_expect(&self->in, number > 0);
    return &self->nodes[number];
}

static const RouxExpr *get_optional(Loader *self)
{
    size_t number = roux_wire_get(&self->in, self->n_nodes);
    return number ? &self->nodes[number].expr : NULL;
}

static bool has_fitting_arguments(const RouxExpr *expr)
{
    switch (expr->op) {
    case ROUX_OP_CONSTANT:
    case ROUX_OP_FIELD:
        return expr->n_args == 0;
    case ROUX_OP_KEY:
    case ROUX_OP_AGGREGATE:
    case ROUX_OP_UDF:
        return false;
    case ROUX_OP_NOT:
        return expr->n_args == 1;
    case ROUX_OP_AND:
    case ROUX_OP_OR:
        return expr->n_args >= 2;
    case ROUX_OP_CASE:
        return expr->n_args % 2 == 1;
    case ROUX_OP_IN:
    case ROUX_OP_COALESCE:
    case ROUX_OP_HAS_ANY:
    case ROUX_OP_HAS_ALL:
        return expr->n_args >= 1;
    case ROUX_OP_SQLITE:
        return !expr->math || expr->n_args == 1;
    default:
        return expr->n_args == 2;
    }
}

static void load_node(Loader *self)
{
    RouxWire *in = &self->in;
    Node node = {.expr.op = (RouxOp)roux_wire_get(in, ROUX_OP_UDF), .depth = 1, .n_parts = 1};
    RouxExpr *expr = &node.expr;
    expr->n_args = roux_wire_get_count(in, MAX_PARTS);
    expr->args = roux_memory_add(self->memory, expr->n_args, sizeof(RouxExpr *));
    for (size_t i = 0; i < expr->n_args; i++) {
        const Node *arg = get_node(self);
        expr->args[i] = &arg->expr;
        node.depth = MAX(node.depth, arg->depth + 1);
        node.n_parts += arg->n_parts;
    }
    if (expr->op == ROUX_OP_CONSTANT)
        expr->value = roux_wire_get_datum(in);
    if (expr->op == ROUX_OP_FIELD || expr->op == ROUX_OP_SQLITE) {
        size_t length;
        expr->name = roux_wire_get_bytes(in, &length);
        roux_wire_expect(in, length && !expr->name[length - 1]);
    }
    if (expr->op == ROUX_OP_SQLITE) {
        expr->is_volatile = roux_wire_get(in, true);
        expr->gives = (RouxDatumKind)roux_wire_get(in, ROUX_DATUM_TIME);
        expr->math = (RouxMath)roux_wire_get(in, ROUX_MATH_LN);
    }
    roux_wire_expect(in, has_fitting_arguments(expr) && node.depth <= ROUX_EXPR_MAX_DEPTH &&
                             node.n_parts <= MAX_PARTS);
    self->nodes[++self->n_nodes] = node;
}

static const RouxExpr **get_exprs(Loader *self, size_t *n)
{
    *n = roux_wire_get_count(&self->in, MAX_LIST);
    const RouxExpr **exprs = roux_memory_add(self->memory, *n, sizeof(RouxExpr *));
    for (size_t i = 0; i < *n; i++)
        exprs[i] = &get_node(self)->expr;
    return exprs;
}

static void load_aggregates(Loader *self, RouxEventPlan *plan)
{
    plan->n_aggregates = roux_wire_get_count(&self->in, MAX_LIST);
    RouxAggregate *aggregates =
        roux_memory_add(self->memory, plan->n_aggregates, sizeof *aggregates);
    for (size_t i = 0; i < plan->n_aggregates; i++) {
        aggregates[i].kind =
            (RouxAggregateKind)roux_wire_get(&self->in, ROUX_AGGREGATE_APPROX_COUNT_DISTINCT);
        aggregates[i].argument = get_optional(self);
        aggregates[i].filter = get_optional(self);
    }
    plan->aggregates = aggregates;
}

static void load_listing(Loader *self, RouxEventPlan *plan)
{
    plan->outputs = get_exprs(self, &plan->n_outputs);
    plan->n_sort_keys = roux_wire_get_count(&self->in, MAX_LIST);
    RouxSortKey *keys = roux_memory_add(self->memory, plan->n_sort_keys, sizeof *keys);
    for (size_t i = 0; i < plan->n_sort_keys; i++) {
        keys[i].expr = &get_node(self)->expr;
        keys[i].descending = roux_wire_get(&self->in, true);
        keys[i].nulls_first = roux_wire_get(&self->in, true);
    }
    plan->sort_keys = keys;
    int64_t n_wanted = (int64_t)roux_wire_get(&self->in, INT64_MAX);
    plan->limit = n_wanted ? n_wanted : -1;
}

RouxLoadedPlan *roux_plan_load(const char *bytes, size_t length, RouxError **err)
{
    g_autoptr(RouxLoadedPlan) loaded = g_new(RouxLoadedPlan, 1);
    *loaded = (RouxLoadedPlan){{.limit = -1}, g_ptr_array_new_with_free_func(g_free)};
    Loader self = {{bytes, length, NULL}, .memory = loaded->memory};
    roux_wire_expect(&self.in, roux_wire_get(&self.in, UINT64_MAX) == ROUX_WIRE_VERSION);
    size_t n_nodes = roux_wire_get_count(&self.in, MAX_PARTS);
    self.nodes = roux_memory_add(self.memory, n_nodes + 1, sizeof *self.nodes);
    while (self.n_nodes < n_nodes && !self.in.error)
        load_node(&self);
    RouxEventPlan *plan = &loaded->plan;
    plan->filter = get_optional(&self);
    plan->keys = get_exprs(&self, &plan->n_keys);
    load_aggregates(&self, plan);
    if (!plan->n_keys && !plan->n_aggregates)
        load_listing(&self, plan);
    return roux_wire_finish(&self.in, err) ? g_steal_pointer(&loaded) : NULL;
}

void roux_loaded_plan_free(RouxLoadedPlan *self)
{
    if (!self)
        return;
    g_ptr_array_unref(self->memory);
    g_free(self);
}
