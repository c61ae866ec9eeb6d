#include "eventstore/sql/weights.h"

static bool is_sampled(const RouxEmitted *emitted, const RouxRelation *relation,
                       const RouxFromItem *item, GHashTable *seen);

static bool reads_sampled(const RouxEmitted *emitted, const RouxRelation *select, GHashTable *seen)
{
    for (size_t i = 0; i < select->items->len; i++) {
        const RouxFromItem *item = select->items->pdata[i];
        if (is_sampled(emitted, item->relation, item, seen))
            return true;
    }
    return false;
}

static bool is_sampled(const RouxEmitted *emitted, const RouxRelation *relation,
                       const RouxFromItem *item, GHashTable *seen)
{
    if (relation->is_distinct || roux_relation_is_grouped(relation))
        return false;
    if (relation->placement >= ROUX_RUNS_IN_ENGINE) {
        const RouxInlet *inlet = roux_emitted_inlet(emitted, relation, item);
        return inlet && inlet->stats.is_sampled;
    }
    if (!g_hash_table_add(seen, (RouxRelation *)relation))
        return false;
    for (size_t i = 0; relation->kind == ROUX_RELATION_COMPOUND && i < relation->parts->len; i++)
        if (roux_compound_keeps_all_rows(relation, i ? i - 1 : 0) &&
            is_sampled(emitted, relation->parts->pdata[i], NULL, seen))
            return true;
    return relation->is_sampled || reads_sampled(emitted, relation, seen);
}

bool roux_emitted_is_sampled(const RouxEmitted *emitted, const RouxRelation *relation)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return is_sampled(emitted, relation, NULL, seen);
}

/* In a subquery, an aggregate of an outer query's column alone is that query's. */
static bool aggregates_sampled(const RouxEmitted *emitted, const RouxRelation *select,
                               GHashTable *seen)
{
    for (size_t i = 0; i < select->aggregates->len; i++) {
        const RouxFromItem *item = ((const RouxTerm *)select->aggregates->pdata[i])->item;
        if (item && is_sampled(emitted, item->relation, item, seen))
            return true;
    }
    return reads_sampled(emitted, select, seen);
}

static bool refuse_aggregate(const RouxTree *tree, const RouxRelation *select, RouxError **err)
{
    const RouxToken *name = select->aggregate_at;
    bool has_no_weights = roux_token_is(name, "min max samples approx_count_distinct") ||
                          roux_token_is(name + 2, "distinct");
    roux_error_set(err, ROUX_ERROR_SQL, "%.*s() %s", (int)name->length, name->text,
                   has_no_weights ? "is not allowed here, as only a plain SELECT over one event "
                                    "table may aggregate sampled events"
                                  : "cannot weight these sampled events by sample_rate");
    bool filter_is_at_fault =
        select->items->len == 1 && select->where && select->where->traits & ROUX_NEEDS_SQLITE;
    roux_error_hint(err, "%s",
                    filter_is_at_fault
                        ? "Its WHERE has a correlated subquery, a collation or a row value, which "
                          "lose the weights. Use IN (SELECT …), lower() or single values."
                        : "Aggregate in a SELECT that reads only the event table, and has every "
                          "other column in its GROUP BY. Put joins, unions, windows and "
                          "aggregates such as group_concat around that.");
    return roux_error_sql(err, tree->sql, name->text - tree->sql);
}

bool roux_emitted_check_weights(const RouxEmitted *emitted, const RouxTree *tree, RouxError **err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < emitted->aggregators->len; i++) {
        const RouxRelation *select = emitted->aggregators->pdata[i];
        if (aggregates_sampled(emitted, select, seen))
            return refuse_aggregate(tree, select, err);
    }
    return true;
}
