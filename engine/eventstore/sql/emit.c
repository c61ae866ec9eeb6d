/* A relation is rN, an item tN and a column cN, so no name of the user's can be mistaken. Each
 * relation in a FROM becomes a CTE. They are written last first, so that by a relation's turn it is
 * known which of its columns are read. */
#include "eventstore/sql/emit.h"

#include <math.h>

#include "sql/quote.h"

enum { MAX_SQL_MB = 16 };

/* A SELECT that is being written, whose groups come from an inlet. */
typedef struct Groups Groups;
struct Groups {
    const Groups *outer;
    const RouxRelation *select;
};

typedef struct {
    RouxTree *tree;
    RouxEmitted *emitted;
    GString *sql;
    GHashTable *wanted; /* by relation that is to be a CTE: a bool for each column */
    GPtrArray *waiting; /* those not written yet */
    const RouxRelation *select;
    const Groups *groups;
} Emitter;

static void emit_term(Emitter *self, const RouxTerm *term);
static void emit_query(Emitter *self, const RouxRelation *relation, const bool *wanted);

static bool is_too_long(const Emitter *self)
{
    return self->sql->len > (size_t)MAX_SQL_MB << 20;
}

/* Inlets */

static const void *inlet_key(const RouxRelation *relation, const RouxFromItem *item)
{
    return item && item->filters->len ? (const void *)item : relation;
}

RouxInlet *roux_emitted_inlet(const RouxEmitted *emitted, const RouxRelation *relation,
                              const RouxFromItem *item)
{
    return g_hash_table_lookup(emitted->inlet_of, inlet_key(relation, item));
}

/* The same, made if need be. */
static RouxInlet *inlet_for(Emitter *self, const RouxRelation *relation, const RouxFromItem *item)
{
    RouxInlet *inlet = roux_emitted_inlet(self->emitted, relation, item);
    if (inlet)
        return inlet;
    inlet = ROUX_TREE_NEW(self->tree, RouxInlet, 1);
    *inlet =
        (RouxInlet){roux_tree_format(self->tree, "_roux_events_%u", ++self->tree->n_ids), relation,
                    item ? item->filters : NULL, .outputs = roux_tree_list(self->tree),
                    .indexes = roux_tree_list(self->tree)};
    g_hash_table_insert(self->emitted->inlet_of, (void *)inlet_key(relation, item), inlet);
    g_ptr_array_add(self->emitted->inlets, inlet);
    return inlet;
}

static void emit_inlet(Emitter *self, const RouxRelation *relation, const RouxFromItem *item)
{
    RouxInlet *inlet = inlet_for(self, relation, item);
    inlet->n_uses++;
    g_string_append(self->sql, inlet->name);
}

/* Raw events, if inner joins let them come first. NULL if there is no item. */
static const RouxFromItem *outermost_item(const RouxRelation *select)
{
    for (size_t i = 0; i < select->items->len; i++) {
        const RouxFromItem *item = select->items->pdata[i];
        if (item->is_nullable)
            break;
        if (item->relation->placement == ROUX_RUNS_FOLDED)
            return item;
    }
    return select->items->len ? select->items->pdata[0] : NULL;
}

/* Finds those that the outermost loops read. */
static void let_stream(const RouxEmitted *emitted, const RouxRelation *relation,
                       const RouxFromItem *item, GHashTable *seen)
{
    RouxInlet *inlet = roux_emitted_inlet(emitted, relation, item);
    if (inlet)
        inlet->streams = inlet->n_uses == 1;
    if (inlet || relation->is_recursive || !g_hash_table_add(seen, (RouxRelation *)relation))
        return;
    for (size_t i = 0; relation->kind == ROUX_RELATION_COMPOUND && i < relation->parts->len; i++)
        let_stream(emitted, relation->parts->pdata[i], NULL, seen);
    const RouxFromItem *first = outermost_item(relation);
    if (first)
        let_stream(emitted, first->relation, first, seen);
}

static guint inlet_column(RouxInlet *inlet, const RouxTerm *term)
{
    guint index = inlet->outputs->len;
    if (!g_ptr_array_find(inlet->outputs, term, &index))
        g_ptr_array_add(inlet->outputs, (RouxTerm *)term);
    return index;
}

static bool *wanted_of(Emitter *self, const RouxRelation *relation)
{
    bool *wanted = g_hash_table_lookup(self->wanted, relation);
    if (!wanted) {
        wanted = g_new0(bool, relation->columns->len);
        g_hash_table_insert(self->wanted, (RouxRelation *)relation, wanted);
        g_ptr_array_add(self->waiting, (RouxRelation *)relation);
    }
    return wanted;
}

/* Indexes. SQLite makes its own for a join, but not for a correlated subquery. */

/* Appends the inlet's columns that a condition compares, for equality or else for order, with what
 * comes from elsewhere. */
static void list_sought(GString *columns, RouxInlet *inlet, const RouxFromItem *item,
                        const RouxTerm *condition, bool for_equality)
{
    RouxOp op = condition->kind == ROUX_TERM_OPERATION ? condition->op : ROUX_OP_SQLITE;
    for (size_t i = 0; op == ROUX_OP_AND && i < condition->n_args; i++)
        list_sought(columns, inlet, item, condition->args[i], for_equality);
    bool fits = for_equality ? op == ROUX_OP_EQUAL || op == ROUX_OP_IS
                             : op >= ROUX_OP_LESS && op <= ROUX_OP_AT_LEAST;
    for (size_t i = 0; fits && i < 2; i++) {
        const RouxTerm *side = condition->args[i];
        if (side->kind != ROUX_TERM_COLUMN || side->item != item ||
            condition->args[1 - i]->item == item)
            continue;
        const RouxTerm *read = roux_relation_column(item->relation, side->column)->term;
        g_string_append_printf(columns, "%sc%u", columns->len ? ", " : "",
                               inlet_column(inlet, read));
    }
}

static void ask_for_indexes(Emitter *self, const RouxRelation *select)
{
    for (size_t i = 0; i < select->items->len; i++) {
        const RouxFromItem *item = select->items->pdata[i];
        if (item->relation->placement < ROUX_RUNS_IN_ENGINE)
            continue;
        RouxInlet *inlet = inlet_for(self, item->relation, item);
        g_autoptr(GString) columns = g_string_new(NULL);
        list_sought(columns, inlet, item, select->where, true);
        list_sought(columns, inlet, item, select->where, false);
        if (columns->len &&
            !g_ptr_array_find_with_equal_func(inlet->indexes, columns->str, g_str_equal, NULL))
            g_ptr_array_add(inlet->indexes,
                            (char *)roux_tree_format(self->tree, "%s", columns->str));
    }
}

/* Terms */

static void emit_constant(Emitter *self, RouxDatum value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    roux_datum_print(text, value);
    if (value.kind == ROUX_DATUM_NULL)
        g_string_append(self->sql, "NULL");
    else if (value.kind == ROUX_DATUM_BOOLEAN)
        g_string_append_c(self->sql, value.i64 ? '1' : '0');
    else if (value.kind == ROUX_DATUM_TEXT || value.kind == ROUX_DATUM_TIME)
        roux_sql_text(self->sql, &roux_event_syntax, text->str);
    else if (value.kind == ROUX_DATUM_DOUBLE && isinf(value.f64))
        g_string_append(self->sql, value.f64 < 0 ? "-9e999" : "9e999");
    else
        g_string_append(self->sql, text->str);
}

static void emit_column(Emitter *self, const RouxFromItem *item, size_t column)
{
    const RouxRelation *relation = item->relation;
    const RouxResultColumn *read = roux_relation_column(relation, column);
    g_string_append_printf(self->sql, "t%u.", item->id);
    if (relation->kind == ROUX_RELATION_TEMPORARY || relation->kind == ROUX_RELATION_FUNCTION) {
        roux_sql_name(self->sql, &roux_event_syntax, read->name);
        return;
    }
    if (relation->placement >= ROUX_RUNS_IN_ENGINE)
        column = inlet_column(inlet_for(self, relation, item), read->term);
    else if (!relation->is_correlated)
        wanted_of(self, relation)[column] = true;
    g_string_append_printf(self->sql, "c%zu", column);
}

static void emit_cte(Emitter *self, const RouxRelation *relation, const bool *wanted)
{
    g_string_append_printf(self->sql, "r%u(", relation->id);
    for (size_t i = 0; i < relation->columns->len; i++)
        g_string_append_printf(self->sql, "%sc%zu", i ? ", " : "", i);
    g_string_append(self->sql, ") AS (");
    emit_query(self, relation, wanted);
    g_string_append(self->sql, ")");
}

static void emit_item(Emitter *self, const RouxFromItem *item)
{
    const RouxRelation *relation = item->relation;
    if (relation->kind == ROUX_RELATION_TEMPORARY) {
        roux_sql_table(self->sql, &roux_event_syntax, "temp", relation->name);
    } else if (relation->kind == ROUX_RELATION_FUNCTION) {
        emit_term(self, relation->from);
    } else if (relation->placement >= ROUX_RUNS_IN_ENGINE) {
        emit_inlet(self, relation, item);
    } else if (!relation->is_correlated) {
        wanted_of(self, relation);
        g_string_append_printf(self->sql, "r%u", relation->id);
    } else if (relation->is_recursive && g_ptr_array_find(relation->parts, self->select, NULL)) {
        g_string_append_printf(self->sql, "r%u", relation->id);
    } else {
        g_string_append(self->sql, "(WITH ");
        emit_cte(self, relation, NULL);
        g_string_append_printf(self->sql, " SELECT * FROM r%u)", relation->id);
    }
    g_string_append_printf(self->sql, " AS t%u", item->id);
}

/* An aggregate is its own SELECT's, but a subquery may read a key. */
static bool emit_if_grouped(Emitter *self, const RouxTerm *term)
{
    for (const Groups *groups = self->groups; groups; groups = groups->outer) {
        const RouxRelation *select = groups->select;
        bool is_own = select == self->select;
        if ((is_own && term->kind == ROUX_TERM_AGGREGATE) ||
            ((is_own || term->item) && g_ptr_array_find(select->keys, term, NULL))) {
            g_string_append_printf(self->sql, "g%u.c%u", select->id,
                                   inlet_column(inlet_for(self, select, NULL), term));
            return true;
        }
    }
    return false;
}

/* Brackets only where they are needed, as SQLite's parser has a small stack. */
static void emit_form(Emitter *self, const RouxTerm *term)
{
    const RouxTerm *const *arg = term->args;
    for (const char *at = term->form; *at; at++) {
        if (*at != '?') {
            g_string_append_c(self->sql, *at);
            continue;
        }
        RouxBinds inner = (*arg)->binds;
        bool is_loose =
            inner && (inner < term->binds || (inner == term->binds && at != term->form));
        g_string_append(self->sql, is_loose ? "(" : "");
        emit_term(self, *arg++);
        g_string_append(self->sql, is_loose ? ")" : "");
    }
}

static void emit_term(Emitter *self, const RouxTerm *term)
{
    if (is_too_long(self) || (term->kind != ROUX_TERM_CONSTANT && emit_if_grouped(self, term)))
        return;
    if (term->kind == ROUX_TERM_CONSTANT)
        emit_constant(self, term->value);
    else if (term->kind == ROUX_TERM_COLUMN)
        emit_column(self, term->item, term->column);
    else if (term->kind == ROUX_TERM_ITEM)
        emit_item(self, term->item);
    else
        emit_form(self, term);
    if (term->relation) {
        g_string_append_c(self->sql, '(');
        emit_query(self, term->relation, NULL);
        g_string_append_c(self->sql, ')');
    }
}

/* Queries */

static void emit_clause(Emitter *self, const char *keyword, const RouxTerm *term)
{
    if (term) {
        g_string_append(self->sql, keyword);
        emit_term(self, term);
    }
}

/* -1 if it is none of them. */
static long column_of(const RouxRelation *select, const RouxTerm *term)
{
    for (size_t i = 0; select->kind == ROUX_RELATION_SELECT && i < select->columns->len; i++)
        if (roux_relation_column(select, i)->term == term)
            return (long)i;
    return -1;
}

static void emit_ending(Emitter *self, const RouxRelation *relation)
{
    for (size_t i = 0; i < relation->order->len; i++) {
        RouxOrdering key = g_array_index(relation->order, RouxOrdering, i);
        long column = column_of(relation, key.term);
        g_string_append(self->sql, i ? ", " : " ORDER BY ");
        if (column >= 0)
            g_string_append_printf(self->sql, "%ld", column + 1);
        else
            emit_term(self, key.term);
        g_string_append(self->sql, roux_ordering_words(key));
    }
    emit_clause(self, " LIMIT ", relation->limit);
    emit_clause(self, " OFFSET ", relation->offset);
}

static void emit_select_list(Emitter *self, const RouxRelation *select, const bool *wanted)
{
    bool all_matter = !wanted || select->is_distinct || roux_relation_is_grouped(select);
    g_autofree bool *sorts = g_new0(bool, select->columns->len + 1);
    for (size_t i = 0; i < select->order->len; i++)
        sorts[column_of(select, g_array_index(select->order, RouxOrdering, i).term) + 1] = true;
    g_string_append(self->sql, select->is_distinct ? "SELECT DISTINCT " : "SELECT ");
    for (size_t i = 0; i < select->columns->len; i++) {
        g_string_append(self->sql, i ? ", " : "");
        if (all_matter || wanted[i] || sorts[i + 1])
            emit_term(self, roux_relation_column(select, i)->term);
        else
            g_string_append(self->sql, "NULL");
    }
}

static void emit_over_groups(Emitter *self, const RouxRelation *select)
{
    Groups groups = {self->groups, select};
    self->groups = &groups;
    emit_select_list(self, select, NULL);
    g_string_append(self->sql, " FROM ");
    emit_inlet(self, select, NULL);
    g_string_append_printf(self->sql, " AS g%u", select->id);
    emit_clause(self, " WHERE ", select->having);
    emit_ending(self, select);
    self->groups = groups.outer;
}

static void emit_select(Emitter *self, const RouxRelation *select, const bool *wanted)
{
    if (select->aggregate_at && (select->aggregates->len || !select->keys->len))
        g_ptr_array_add(self->emitted->aggregators, (RouxRelation *)select);
    emit_select_list(self, select, wanted);
    emit_clause(self, " FROM ", select->from);
    emit_clause(self, " WHERE ", select->where);
    if (select->is_correlated && select->where)
        ask_for_indexes(self, select);
    for (size_t i = 0; i < select->keys->len; i++) {
        const RouxTerm *key = select->keys->pdata[i];
        if (key->kind == ROUX_TERM_CONSTANT) /* a number would be taken for a position */
            key = roux_tree_constant(self->tree, (RouxDatum){0});
        emit_clause(self, i ? ", " : " GROUP BY ", key);
    }
    emit_clause(self, " HAVING ", select->having);
    emit_ending(self, select);
}

static void emit_from_inlet(Emitter *self, const RouxRelation *select, const bool *wanted)
{
    RouxInlet *inlet = inlet_for(self, select, NULL);
    for (size_t i = 0; i < select->columns->len; i++) {
        g_string_append(self->sql, i ? ", " : "SELECT ");
        if (!wanted || wanted[i])
            g_string_append_printf(self->sql, "c%u",
                                   inlet_column(inlet, roux_relation_column(select, i)->term));
        else
            g_string_append(self->sql, "NULL");
    }
    g_string_append(self->sql, " FROM ");
    emit_inlet(self, select, NULL);
}

static void emit_compound(Emitter *self, const RouxRelation *compound, const bool *wanted)
{
    if (compound->is_recursive || compound->order->len ||
        !roux_compound_keeps_all_rows(compound, 0))
        wanted = NULL;
    for (size_t i = 0; i < compound->parts->len; i++) {
        if (i)
            g_string_append_printf(self->sql, " %s ",
                                   (const char *)compound->operators->pdata[i - 1]);
        emit_query(self, compound->parts->pdata[i], wanted);
    }
    emit_ending(self, compound);
}

/* `wanted` says which columns are read; NULL: all. */
static void emit_query(Emitter *self, const RouxRelation *relation, const bool *wanted)
{
    const RouxRelation *outer = self->select;
    self->select = relation;
    if (relation->kind == ROUX_RELATION_VALUES) {
        for (size_t i = 0; i < relation->parts->len; i++)
            emit_clause(self, i ? ", " : "VALUES ", relation->parts->pdata[i]);
    } else if (relation->kind == ROUX_RELATION_COMPOUND) {
        emit_compound(self, relation, wanted);
    } else if (relation->placement == ROUX_RUNS_IN_SQLITE) {
        emit_select(self, relation, wanted);
    } else if (relation->placement == ROUX_RUNS_IN_BOTH) {
        emit_over_groups(self, relation);
    } else {
        emit_from_inlet(self, relation, wanted);
    }
    self->select = outer;
}

static const RouxRelation *take_last(GPtrArray *relations)
{
    guint last = 0;
    for (guint i = 1; i < relations->len; i++)
        if (((RouxRelation *)relations->pdata[i])->id >
            ((RouxRelation *)relations->pdata[last])->id)
            last = i;
    return g_ptr_array_steal_index_fast(relations, last);
}

const RouxEmitted *roux_emit(RouxTree *tree, const RouxRelation *relation, RouxError **err)
{
    RouxEmitted *emitted = ROUX_TREE_NEW(tree, RouxEmitted, 1);
    *emitted = (RouxEmitted){
        NULL, roux_tree_list(tree),
        roux_tree_own(tree, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref),
        roux_tree_list(tree)};
    g_autoptr(GString) sql = g_string_new(NULL);
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    Emitter self = {tree, emitted, sql, wanted, .waiting = waiting};
    emit_query(&self, relation, NULL);
    size_t query_length = sql->len;
    while (waiting->len) {
        const RouxRelation *next = take_last(waiting);
        g_string_append(sql, sql->len == query_length ? "WITH " : ", ");
        emit_cte(&self, next, wanted_of(&self, next));
    }
    if (is_too_long(&self)) {
        roux_error_set(err, ROUX_ERROR_LIMIT, "written out for SQLite, the query is over %d MB",
                       MAX_SQL_MB);
        return NULL;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    let_stream(emitted, relation, NULL, seen);
    emitted->sql =
        roux_tree_format(tree, "%s %.*s", sql->str + query_length, (int)query_length, sql->str);
    return emitted;
}
