/* The FROM clause, and its joins. */
#include "eventstore/sql/parser.h"

#include "eventstore/sql/place.h"

typedef struct {
    const char *form;
    bool is_natural;
    bool keeps_left, keeps_right; /* the rows of that side that have no partner */
    size_t first, middle;         /* where the items of its two sides start */
} Join;

RouxFromItem *roux_scope_add_item(RouxParser *p, const RouxRelation *relation, const char *alias)
{
    RouxFromItem *item = ROUX_TREE_NEW(p->tree, RouxFromItem, 1);
    *item =
        (RouxFromItem){++p->tree->n_ids,
                       alias,
                       relation,
                       roux_tree_list(p->tree),
                       .merged = ROUX_TREE_NEW(p->tree, const RouxTerm *, relation->columns->len),
                       .is_hidden = ROUX_TREE_NEW(p->tree, bool, relation->columns->len)};
    g_ptr_array_add(p->scope->select->items, item);
    return item;
}

static const RouxTerm *parse_nested(RouxParser *p)
{
    if (!roux_parser_descend(p))
        return roux_term_null(p);
    const RouxTerm *inner = roux_parse_from(p);
    roux_parser_expect(p, ")");
    p->nesting--;
    if (inner->kind != ROUX_TERM_ITEM)
        return roux_term_new(p, (RouxTerm){ROUX_TERM_SYNTAX, .form = "(?)", ROUX_ARGS(inner)});
    const char *alias = roux_parse_alias(p);
    inner->item->alias = alias ? alias : inner->item->alias;
    return inner;
}

static const RouxTerm *parse_item(RouxParser *p)
{
    const RouxRelation *relation;
    const char *name = NULL;
    if (!roux_parser_accept(p, "(")) {
        relation = roux_parse_table(p, &name);
    } else if (roux_token_starts_query(p->at)) {
        p->scope->is_blind = true;
        relation = roux_parse_query(p);
        p->scope->is_blind = false;
        roux_parser_expect(p, ")");
    } else {
        return parse_nested(p);
    }
    const char *alias = roux_parse_alias(p);
    RouxFromItem *item = roux_scope_add_item(p, relation, alias ? alias : name);
    return roux_term_new(p, (RouxTerm){ROUX_TERM_ITEM, .item = item});
}

static bool parse_join_operator(RouxParser *p, Join *join)
{
    const RouxToken *start = p->at;
    join->form = "? JOIN ? ON ?";
    if (roux_parser_accept(p, ","))
        return true;
    join->is_natural = roux_parser_accept(p, "natural");
    if (roux_parser_sees(p, "left right full")) {
        join->keeps_left = !roux_parser_sees(p, "right");
        join->keeps_right = !roux_parser_sees(p, "left");
        join->form =
            roux_tree_format(p->tree, "? %.*s JOIN ? ON ?", (int)p->at->length, p->at->text);
        p->at++;
        roux_parser_accept(p, "outer");
    } else if (!roux_parser_accept(p, "inner")) {
        roux_parser_accept(p, "cross");
    }
    if (p->at == start)
        return roux_parser_accept(p, "join");
    roux_parser_expect(p, "join");
    return true;
}

/* A column that a bare name can mean. */
typedef struct {
    RouxFromItem *item; /* NULL: there is none */
    size_t column;
} Place;

static Place find_among(const GPtrArray *items, size_t first, size_t end, const char *name)
{
    for (size_t i = first; i < end; i++) {
        RouxFromItem *item = items->pdata[i];
        long column = roux_relation_find(item->relation, name);
        if (column >= 0 && !item->is_hidden[column])
            return (Place){item, (size_t)column};
    }
    return (Place){0};
}

/* Makes the two sides' columns of that name one, and adds their equality. False if one lacks it. */
static bool merge(RouxParser *p, const Join *join, const char *name, GPtrArray *equalities)
{
    const GPtrArray *items = p->scope->select->items;
    Place left = find_among(items, join->first, join->middle, name);
    Place right = find_among(items, join->middle, items->len, name);
    if (!left.item || !right.item)
        return false;
    const RouxTerm *a = roux_term_bare_column(p, left.item, left.column);
    const RouxTerm *b = roux_term_bare_column(p, right.item, right.column);
    g_ptr_array_add(equalities, (RouxTerm *)roux_term_compare(p, ROUX_OP_EQUAL, a, b));
    right.item->is_hidden[right.column] = true;
    if (join->keeps_right) {
        g_autoptr(GPtrArray) either = g_ptr_array_new();
        g_ptr_array_add(either, (RouxTerm *)a);
        g_ptr_array_add(either, (RouxTerm *)b);
        left.item->merged[left.column] = roux_term_coalesce(p, either);
    }
    return true;
}

/* NULL if there is none. */
static const RouxTerm *parse_constraint(RouxParser *p, const Join *join)
{
    if (!join->is_natural && roux_parser_accept(p, "on"))
        return roux_parse_row_expression(p, "ON");
    g_autoptr(GPtrArray) equalities = g_ptr_array_new();
    const GPtrArray *items = p->scope->select->items;
    for (size_t i = join->middle; join->is_natural && i < items->len; i++) {
        const RouxRelation *relation = ((RouxFromItem *)items->pdata[i])->relation;
        for (size_t j = 0; j < relation->columns->len; j++)
            merge(p, join, roux_relation_column(relation, j)->name, equalities);
    }
    if (!join->is_natural && roux_parser_accept(p, "using (")) {
        do {
            const char *name = roux_parse_name(p);
            if (!merge(p, join, name, equalities))
                roux_parser_fail(p, p->at - 1, NULL, "column %s is not on both sides of the join",
                                 name);
        } while (roux_parser_accept(p, ","));
        roux_parser_expect(p, ")");
    }
    return equalities->len ? roux_term_junction(p, ROUX_OP_AND, equalities) : NULL;
}

static const RouxTerm *parse_join(RouxParser *p, const Join *join, const RouxTerm *left)
{
    const RouxTerm *right = parse_item(p);
    const RouxTerm *on = parse_constraint(p, join);
    const GPtrArray *items = p->scope->select->items;
    /* A side that is kept whole must not be filtered. */
    size_t first = join->keeps_left ? join->middle : join->first;
    size_t end = join->keeps_right ? join->middle : items->len;
    on = on ? roux_push_down(p, on, first, end) : NULL;
    for (size_t i = join->first; i < items->len; i++)
        ((RouxFromItem *)items->pdata[i])->is_nullable |=
            i < join->middle ? join->keeps_right : join->keeps_left;
    on = on ? on : roux_term_i64(p, ROUX_DATUM_BOOLEAN, true);
    return roux_term_new(
        p, (RouxTerm){ROUX_TERM_SYNTAX, .form = join->form, ROUX_ARGS(left, right, on)});
}

const RouxTerm *roux_parse_from(RouxParser *p)
{
    const GPtrArray *items = p->scope->select->items;
    size_t first = items->len;
    const RouxTerm *from = parse_item(p);
    for (;;) {
        Join join = {.first = first, .middle = items->len};
        if (!parse_join_operator(p, &join))
            return from;
        from = parse_join(p, &join, from);
    }
}
