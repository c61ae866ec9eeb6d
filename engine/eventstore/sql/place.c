#include "eventstore/sql/place.h"

static bool is_false(const RouxTerm *term)
{
    return roux_term_is_constant(term, ROUX_KINDS(BOOLEAN) | ROUX_KINDS(INTEGER)) &&
           !term->value.i64;
}

/* Groups can be filtered by their keys before they are made. */
static bool takes_filter(const RouxFromItem *item, const RouxTerm *condition, bool is_alone)
{
    const RouxRelation *relation = item->relation;
    if (item->is_nullable || (condition->item ? condition->item != item : !is_alone) ||
        condition->traits & (ROUX_NEEDS_SQLITE | ROUX_READS_SEVERAL | ROUX_READS_AGGREGATE))
        return false;
    bool is_volatile = condition->traits & ROUX_IS_VOLATILE;
    if (relation->placement == ROUX_RUNS_FOLDED)
        return is_alone || !is_volatile;
    return relation->placement == ROUX_RUNS_IN_ENGINE && relation->keys->len && !relation->limit &&
           !is_volatile;
}

static void distribute(RouxRelation *select, const RouxTerm *condition, size_t first, size_t end,
                       GPtrArray *left_over)
{
    if (condition->kind == ROUX_TERM_OPERATION && condition->op == ROUX_OP_AND) {
        for (size_t i = 0; i < condition->n_args; i++)
            distribute(select, condition->args[i], first, end, left_over);
        return;
    }
    GPtrArray *taker = left_over;
    for (size_t i = first; i < end; i++) {
        RouxFromItem *item = select->items->pdata[i];
        if (takes_filter(item, condition, select->items->len == 1))
            taker = item->filters;
    }
    g_ptr_array_add(taker, (RouxTerm *)condition);
}

const RouxTerm *roux_push_down(RouxParser *p, const RouxTerm *condition, size_t first, size_t end)
{
    g_autoptr(GPtrArray) left_over = g_ptr_array_new();
    distribute(p->scope->select, condition, first, end, left_over);
    return left_over->len ? roux_term_junction(p, ROUX_OP_AND, left_over) : NULL;
}

/* The terms that a SELECT works out after it has grouped, if it groups. */
static GPtrArray *list_results(const RouxRelation *select)
{
    GPtrArray *terms = roux_relation_terms(select);
    for (size_t i = 0; i < select->order->len; i++)
        g_ptr_array_add(terms, (RouxTerm *)g_array_index(select->order, RouxOrdering, i).term);
    if (select->having)
        g_ptr_array_add(terms, (RouxTerm *)select->having);
    return terms;
}

static void find_aggregates(const RouxTerm *term, GPtrArray *aggregates, GHashTable *seen)
{
    if (!(term->traits & ROUX_HAS_AGGREGATE) || !g_hash_table_add(seen, (RouxTerm *)term))
        return;
    if (term->kind == ROUX_TERM_AGGREGATE)
        g_ptr_array_add(aggregates, (RouxTerm *)term);
    for (size_t i = 0; i < term->n_args; i++)
        find_aggregates(term->args[i], aggregates, seen);
}

static unsigned traits_of_all(const GPtrArray *terms)
{
    unsigned traits = 0;
    for (size_t i = 0; i < terms->len; i++)
        traits |= ((const RouxTerm *)terms->pdata[i])->traits;
    return traits;
}

/* Whether a group has one value for it. */
static bool follows_from(const RouxTerm *term, GPtrArray *keys)
{
    if (term->kind == ROUX_TERM_AGGREGATE || g_ptr_array_find(keys, term, NULL))
        return true;
    for (size_t i = 0; i < term->n_args; i++)
        if (!follows_from(term->args[i], keys))
            return false;
    return term->kind != ROUX_TERM_COLUMN;
}

static bool all_follow_from(const GPtrArray *terms, GPtrArray *keys)
{
    for (size_t i = 0; i < terms->len; i++)
        if (!follows_from(terms->pdata[i], keys))
            return false;
    return true;
}

static bool is_count(const RouxTerm *term)
{
    return !term || roux_term_is_constant(term, ROUX_KINDS(INTEGER));
}

/* DISTINCT is GROUP BY all the columns. */
static void group_by_columns(RouxRelation *select, const GPtrArray *results)
{
    for (size_t i = 0; i < select->columns->len; i++)
        g_ptr_array_add(select->keys, results->pdata[i]);
    if (traits_of_all(select->keys) & ROUX_NEEDS_SQLITE || !all_follow_from(results, select->keys))
        g_ptr_array_set_size(select->keys, 0);
    else
        select->is_distinct = false;
}

static RouxPlacement place_over_events(RouxRelation *select, const GPtrArray *results)
{
    if (select->is_distinct && !roux_relation_is_grouped(select))
        group_by_columns(select, results);
    unsigned traits = traits_of_all(results);
    bool is_whole = !(traits & ROUX_NEEDS_SQLITE) && !select->is_distinct &&
                    is_count(select->limit) && is_count(select->offset);
    if (!roux_relation_is_grouped(select)) {
        if (!is_whole)
            return ROUX_RUNS_IN_SQLITE;
        return select->limit || traits & ROUX_IS_VOLATILE ? ROUX_RUNS_IN_ENGINE : ROUX_RUNS_FOLDED;
    }
    if ((traits_of_all(select->keys) | traits_of_all(select->aggregates)) & ROUX_NEEDS_SQLITE ||
        !all_follow_from(results, select->keys) || !all_follow_from(select->captured, select->keys))
        return ROUX_RUNS_IN_SQLITE;
    return is_whole ? ROUX_RUNS_IN_ENGINE : ROUX_RUNS_IN_BOTH;
}

static bool has_false(const RouxRelation *select)
{
    const RouxFromItem *item = select->items->len == 1 ? select->items->pdata[0] : NULL;
    for (size_t i = 0; item && i < item->filters->len; i++)
        if (is_false(item->filters->pdata[i]))
            return true;
    return select->where && is_false(select->where);
}

void roux_place_select(RouxRelation *select)
{
    g_autoptr(GPtrArray) results = list_results(select);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < results->len; i++)
        find_aggregates(results->pdata[i], select->aggregates, seen);
    bool always_has_row = select->aggregates->len && !select->keys->len;
    select->is_void =
        (select->limit && is_false(select->limit)) || (!always_has_row && has_false(select));

    const RouxRelation *beneath =
        select->items->len == 1 ? ((RouxFromItem *)select->items->pdata[0])->relation : NULL;
    if (!beneath || beneath->placement != ROUX_RUNS_FOLDED || select->where ||
        select->is_correlated)
        return;
    select->placement = place_over_events(select, results);
    select->table = beneath->table;
    if (select->placement >= ROUX_RUNS_IN_ENGINE && !roux_relation_is_grouped(select) &&
        !select->order->len)
        select->order = beneath->order;
}
