/* The clauses of a query. FROM is read before the select list, whose names it gives a meaning. */
#include "eventstore/sql/parser.h"

#include <string.h>

#include "eventstore/sql/place.h"
#include "eventstore/store/draft.h"

enum { MAX_COLUMNS = ROUX_MAX_EVENT_FIELDS };

#define COMPOUND_WORDS "union intersect except"

static bool ends_select(const RouxToken *token)
{
    return token->kind == ROUX_TOKEN_END || roux_token_is(token, ") ; " COMPOUND_WORDS);
}

/* The token after that keyword of this SELECT; NULL if it has none. */
static const RouxToken *find_clause(const RouxToken *at, const char *keyword)
{
    for (; !ends_select(at) || roux_token_is(at - 1, "."); at = roux_token_after(at)) {
        if (at->kind == ROUX_TOKEN_END)
            break;
        bool is_name = roux_token_is(at - 1, ".") || roux_token_is(at - 1, "distinct") ||
                       (roux_token_is(at, "window") &&
                        !(roux_token_is_name(at + 1) && roux_token_is(at + 2, "as")));
        if (roux_token_is(at, keyword) && !is_name)
            return at + 1;
    }
    return NULL;
}

static void parse_result_column(RouxParser *p, RouxRelation *select)
{
    const RouxToken *start = p->at;
    if (roux_parser_accept(p, "*")) {
        roux_scope_expand_star(p, NULL);
        return;
    }
    const RouxToken *after_name = start + 1;
    if (roux_token_is_name(roux_parser_peek(p)) && roux_token_skip(&after_name, ". *")) {
        p->at = after_name;
        roux_scope_expand_star(p, start);
        return;
    }
    const RouxTerm *term = roux_parse_expression(p);
    roux_term_refuse_months(p, term);
    const RouxToken *last = p->at - 1;
    const char *name = p->name_start == start && p->name_end == p->at ? p->name : NULL;
    const char *alias = roux_parse_alias(p);
    if (!alias && !name && !p->error)
        name = roux_tree_format(p->tree, "%.*s", (int)(last->text + last->length - start->text),
                                start->text);
    RouxResultColumn column = {alias ? alias : name ? name : "", term->kinds, .term = term};
    g_array_append_val(select->columns, column);
}

static void parse_list_and_from(RouxParser *p, RouxRelation *select)
{
    const RouxToken *list = p->at, *from = find_clause(list, "from"), *rest = NULL;
    p->scope->windows = find_clause(list, "window");
    if (from) {
        p->at = from;
        select->from = roux_parse_from(p);
        rest = p->at;
        p->at = list;
    }
    do {
        parse_result_column(p, select);
        if (select->columns->len > MAX_COLUMNS)
            roux_parser_fail(p, p->at - 1, NULL, "a query may have at most %d columns",
                             MAX_COLUMNS);
    } while (roux_parser_accept(p, ","));
    if (from && p->at + 1 != from)
        roux_parser_unexpected(p, "\",\" or FROM");
    p->at = from ? rest : p->at;
    p->scope->sees_aliases = true;
}

long roux_parse_column_number(RouxParser *p, const RouxRelation *relation, bool takes_name)
{
    const RouxToken *token = roux_parser_peek(p);
    bool is_number =
        token->kind == ROUX_TOKEN_NUMBER && strspn(token->text, G_CSET_DIGITS) >= token->length;
    if ((!is_number && !(takes_name && roux_token_is_name(token))) ||
        !(ends_select(token + 1) ||
          roux_token_is(token + 1, ", asc desc nulls collate having window order limit")))
        return -1;
    g_autofree char *name = is_number ? NULL : roux_token_unquote(token);
    long index = name ? roux_relation_find(relation, name)
                      : (long)MIN(g_ascii_strtoull(token->text, NULL, 10), G_MAXINT) - 1;
    if (is_number && (index < 0 || index >= relation->columns->len)) {
        roux_parser_fail(p, token, NULL, "there is no column %.*s, as the query has %u",
                         (int)token->length, token->text, relation->columns->len);
        return -1;
    }
    p->at += index >= 0;
    return index;
}

static const RouxTerm *parse_sort_key(RouxParser *p, const RouxRelation *relation)
{
    long index = roux_parse_column_number(p, relation, true);
    if (index < 0 && relation->kind != ROUX_RELATION_SELECT)
        return roux_parser_fail(p, p->at, "Give the name or the number of a column.",
                                "a compound query is ordered only by its columns");
    if (index < 0)
        return roux_parse_group_expression(p);
    const RouxTerm *term = relation->kind == ROUX_RELATION_SELECT
                               ? roux_relation_column(relation, (size_t)index)->term
                               : roux_term_i64(p, ROUX_DATUM_INTEGER, index + 1);
    return roux_parser_accept(p, "collate") ? roux_parse_collation(p, term) : term;
}

RouxOrdering roux_parse_direction(RouxParser *p, const RouxTerm *term)
{
    bool descending = !roux_parser_accept(p, "asc") && roux_parser_accept(p, "desc");
    bool nulls_first = roux_parser_accept(p, "nulls first") ||
                       (!roux_parser_accept(p, "nulls last") && !descending);
    return (RouxOrdering){term, descending, nulls_first};
}

static const RouxTerm *parse_count(RouxParser *p, const char *clause)
{
    const RouxToken *start = p->at;
    const RouxTerm *count = roux_parse_row_expression(p, clause);
    return count->item ? roux_parser_fail(p, start, NULL, "a column cannot be used in %s", clause)
                       : count;
}

static void parse_order_and_limit(RouxParser *p, RouxRelation *relation)
{
    for (bool more = roux_parser_accept(p, "order by"); more; more = roux_parser_accept(p, ",")) {
        RouxOrdering ordering = roux_parse_direction(p, parse_sort_key(p, relation));
        if (relation->kind != ROUX_RELATION_SELECT || ordering.term->kind != ROUX_TERM_CONSTANT)
            g_array_append_val(relation->order, ordering);
    }
    if (!roux_parser_accept(p, "limit"))
        return;
    relation->limit = parse_count(p, "LIMIT");
    if (roux_parser_accept(p, "offset")) {
        relation->offset = parse_count(p, "OFFSET");
    } else if (roux_parser_accept(p, ",")) {
        relation->offset = relation->limit;
        relation->limit = parse_count(p, "LIMIT");
    }
}

static void parse_grouping(RouxParser *p, RouxRelation *select)
{
    if (roux_parser_accept(p, "group by"))
        roux_parse_group_keys(p, select);
    const RouxToken *start = p->at;
    if (!roux_parser_accept(p, "having"))
        return;
    select->having = roux_parse_group_expression(p);
    roux_parser_forbid(p, start + 1, select->having, ROUX_HAS_WINDOW, "HAVING");
    if (!select->keys->len && !select->aggregate_at)
        roux_parser_fail(p, start, "To filter rows, use WHERE.",
                         "HAVING needs GROUP BY or an aggregate");
}

/* Each was read where it is used. */
static void skip_windows(RouxParser *p)
{
    for (bool more = roux_parser_accept(p, "window"); more; more = roux_parser_accept(p, ",")) {
        roux_parse_name(p);
        roux_parser_expect(p, "as");
        if (roux_parser_peek(p)->to_close)
            p->at = roux_token_after(p->at);
    }
}

static void parse_select(RouxParser *p, RouxRelation *select, bool is_first_part)
{
    select->is_distinct = roux_parse_quantifier(p);
    if (select->is_distinct && roux_parser_sees(p, "on"))
        roux_parser_fail(p, p->at,
                         "Number the rows with row_number() OVER (PARTITION BY … ORDER BY …) in a "
                         "subquery, and keep those with 1.",
                         "DISTINCT ON is not supported");
    parse_list_and_from(p, select);
    if (roux_parser_accept(p, "where"))
        select->where =
            roux_push_down(p, roux_parse_row_expression(p, "WHERE"), 0, select->items->len);
    parse_grouping(p, select);
    skip_windows(p);
    if (is_first_part && !roux_parser_sees(p, COMPOUND_WORDS))
        parse_order_and_limit(p, select);
    if (!p->error)
        roux_place_select(select);
}

static void parse_row(RouxParser *p, RouxRelation *values)
{
    const RouxToken *start = p->at;
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    roux_parser_expect(p, "(");
    do
        g_ptr_array_add(terms, (RouxTerm *)roux_parse_row_expression(p, "VALUES"));
    while (roux_parser_accept(p, ","));
    roux_parser_expect(p, ")");
    for (size_t i = 0; !values->parts->len && i < terms->len; i++) {
        RouxResultColumn column = {.name = roux_tree_format(p->tree, "column%zu", i + 1)};
        g_array_append_val(values->columns, column);
    }
    if (terms->len != values->columns->len)
        roux_parser_fail(p, start, NULL, "all rows of VALUES must have the same number of columns");
    for (size_t i = 0; !p->error && i < terms->len; i++)
        roux_relation_column(values, i)->kinds |= ((const RouxTerm *)terms->pdata[i])->kinds;
    const char *form = roux_tree_format(p->tree, "(%s)", roux_form_list(p, terms->len, ", "));
    g_ptr_array_add(values->parts,
                    (RouxTerm *)roux_term_new(
                        p, (RouxTerm){ROUX_TERM_SYNTAX, .form = form, ROUX_LISTED_ARGS(terms)}));
}

static RouxRelation *parse_part(RouxParser *p, bool is_first)
{
    bool is_values = roux_parser_accept(p, "values");
    RouxRelation *part =
        roux_tree_relation(p->tree, is_values ? ROUX_RELATION_VALUES : ROUX_RELATION_SELECT);
    RouxScope scope = {.outer = p->scope, .select = part};
    p->scope = &scope;
    if (is_values) {
        do
            parse_row(p, part);
        while (roux_parser_accept(p, ","));
    } else if (roux_parser_accept(p, "select")) {
        parse_select(p, part, is_first);
    } else if (roux_parser_sees(p,
                                "insert update delete replace create drop alter truncate merge")) {
        roux_parser_fail(p, p->at, "Add events with recipe.events or \"roux events ingest\".",
                         "SQL cannot change an event store");
    } else {
        roux_parser_unexpected(p, "SELECT");
    }
    p->scope = scope.outer;
    return part;
}

static void add_part(RouxParser *p, RouxRelation *compound, const RouxToken *start,
                     RouxRelation *part)
{
    if (part->columns->len != compound->columns->len)
        roux_parser_fail(p, start, NULL, "this SELECT has %u columns, but the one before has %u",
                         part->columns->len, compound->columns->len);
    for (size_t i = 0; !p->error && i < part->columns->len; i++)
        roux_relation_column(compound, i)->kinds |= roux_relation_column(part, i)->kinds;
    compound->is_correlated |= part->is_correlated;
    g_ptr_array_add(compound->parts, part);
}

static RouxRelation *parse_compound(RouxParser *p, RouxRelation *first)
{
    RouxRelation *compound = roux_tree_relation(p->tree, ROUX_RELATION_COMPOUND);
    g_array_append_vals(compound->columns, first->columns->data, first->columns->len);
    add_part(p, compound, p->at, first);
    roux_with_announce(p, compound);
    while (roux_parser_sees(p, COMPOUND_WORDS)) {
        const RouxToken *word = p->at++;
        bool keeps_all = roux_token_is(word, "union") && roux_parser_accept(p, "all");
        const char *joint = roux_tree_format(p->tree, "%.*s", (int)word->length, word->text);
        g_ptr_array_add(compound->operators, (char *)(keeps_all ? ROUX_UNION_ALL : joint));
        const RouxToken *start = p->at;
        add_part(p, compound, start, parse_part(p, false));
    }
    parse_order_and_limit(p, compound);
    return compound;
}

RouxRelation *roux_parse_query(RouxParser *p)
{
    if (!roux_parser_descend(p))
        return roux_tree_relation(p->tree, ROUX_RELATION_SELECT);
    RouxWith *outer = p->with;
    roux_parse_with(p);
    RouxRelation *query = parse_part(p, true);
    if (roux_parser_sees(p, COMPOUND_WORDS))
        query = parse_compound(p, query);
    query->id = ++p->tree->n_ids;
    p->with = outer;
    p->nesting--;
    return query;
}
