/* What a name in an expression means. */
#include "eventstore/sql/parser.h"

#include <string.h>

#include "base/suggest.h"

/* One way to read a dotted name. */
typedef struct {
    const char *qualifier; /* may be NULL */
    const char *name;
} Reading;

static long find_spelt(const RouxRelation *relation, const char *name, bool exactly)
{
    for (size_t i = 0; i < relation->columns->len; i++)
        if ((exactly ? strcmp : g_ascii_strcasecmp)(roux_relation_column(relation, i)->name,
                                                    name) == 0)
            return (long)i;
    return -1;
}

long roux_relation_find(const RouxRelation *relation, const char *name)
{
    long index = find_spelt(relation, name, true);
    return index >= 0 ? index : find_spelt(relation, name, false);
}

static bool answers_to(const RouxFromItem *item, const char *qualifier)
{
    return !qualifier || (item->alias && g_ascii_strcasecmp(item->alias, qualifier) == 0);
}

static void note_read(RouxParser *p, const RouxRelation *relation, const char *column)
{
    json_t *columns = relation->name ? json_object_get(p->tree->reads, relation->name) : NULL;
    if (columns)
        json_object_set_new_nocheck(columns, column, json_true());
}

static const RouxTerm *column_term(RouxParser *p, RouxFromItem *item, size_t column)
{
    const RouxResultColumn *read = roux_relation_column(item->relation, column);
    note_read(p, item->relation, read->name);
    RouxTerm model = {ROUX_TERM_COLUMN, .item = item, .column = column, .kinds = read->kinds};
    if (item->relation->placement >= ROUX_RUNS_IN_ENGINE) {
        model.size = read->term->size;
        model.depth = read->term->depth;
        if (read->term->traits & (ROUX_HAS_AGGREGATE | ROUX_IS_VOLATILE))
            model.traits = ROUX_READS_AGGREGATE;
    }
    return roux_term_new(p, model);
}

const RouxTerm *roux_term_bare_column(RouxParser *p, RouxFromItem *item, size_t column)
{
    return item->merged[column] ? item->merged[column] : column_term(p, item, column);
}

void roux_scope_correlate(RouxParser *p, const RouxScope *scope)
{
    for (RouxScope *inner = p->scope; inner != scope; inner = inner->outer)
        inner->select->is_correlated = true;
}

/* NULL if no item has it. */
static const RouxTerm *find_in_items(RouxParser *p, const GPtrArray *items, Reading reading,
                                     bool exactly)
{
    const RouxTerm *found = NULL;
    for (size_t i = 0; i < items->len; i++) {
        RouxFromItem *item = items->pdata[i];
        long column = answers_to(item, reading.qualifier)
                          ? find_spelt(item->relation, reading.name, exactly)
                          : -1;
        if (column < 0 || (!reading.qualifier && item->is_hidden[column]))
            continue;
        if (found)
            return roux_parser_fail(p, p->name_start, "Put its table's name and a dot before it.",
                                    "ambiguous column name: %s", reading.name);
        found = (reading.qualifier ? column_term : roux_term_bare_column)(p, item, (size_t)column);
        p->name = roux_relation_column(item->relation, (size_t)column)->name;
    }
    return found;
}

static const RouxTerm *find_in_scope(RouxParser *p, const RouxScope *scope, const GArray *readings)
{
    for (size_t i = 0; !scope->is_blind && i < 2 * readings->len; i++) {
        Reading reading = g_array_index(readings, Reading, i / 2);
        const RouxTerm *term = find_in_items(p, scope->select->items, reading, i % 2 == 0);
        if (term && scope != p->scope) {
            roux_scope_correlate(p, scope);
            g_ptr_array_add(scope->select->captured, (RouxTerm *)term);
        }
        if (term)
            return term;
    }
    return NULL;
}

static const RouxTerm *find_alias(const RouxParser *p, const char *name)
{
    long index = roux_relation_find(p->scope->select, name);
    return index < 0 ? NULL : roux_relation_column(p->scope->select, (size_t)index)->term;
}

/* NULL if no name is near. */
static const char *suggest(RouxParser *p, const char *typed)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const RouxScope *scope = p->scope; scope; scope = scope->outer) {
        for (size_t i = 0; !scope->is_blind && i < scope->select->items->len; i++) {
            const RouxRelation *relation =
                ((RouxFromItem *)scope->select->items->pdata[i])->relation;
            for (size_t j = 0; j < relation->columns->len; j++)
                g_ptr_array_add(names, (char *)roux_relation_column(relation, j)->name);
        }
    }
    const char *nearest = roux_nearest_name(typed, (const char *const *)names->pdata, names->len);
    return nearest && g_ascii_strcasecmp(nearest, typed) != 0 ? nearest : NULL;
}

static const RouxTerm *missing_field(RouxParser *p, const RouxRelation *relation, const char *name)
{
    p->name = name;
    note_read(p, relation, name);
    const char *nearest = suggest(p, name);
    if (nearest && p->host->refuses_typos && p->name_start->kind != ROUX_TOKEN_QUOTED_NAME) {
        const char *hint = roux_tree_format(
            p->tree, "Did you mean \"%s\"? If not, put the name in double quotes.", nearest);
        return roux_parser_fail(p, p->name_start, hint, "no event has a field \"%s\"", name);
    }
    const char *notice = roux_tree_format(
        p->tree, "no event has a field \"%s\", so it is NULL%s", name,
        nearest ? roux_tree_format(p->tree, "; did you mean \"%s\"?", nearest) : "");
    if (!g_str_equal(name, ROUX_RATE_FIELD) &&
        !g_ptr_array_find_with_equal_func(p->tree->notices, notice, g_str_equal, NULL))
        g_ptr_array_add(p->tree->notices, (char *)notice);
    if (p->host->open_table)
        return roux_term_null(p);
    /* A condition is kept for events that are still to come. */
    return roux_tree_term(p->tree,
                          (RouxTerm){ROUX_TERM_FIELD,
                                     .value = roux_datum_bytes(ROUX_DATUM_TEXT, name, strlen(name)),
                                     .kinds = ROUX_SCALAR_KINDS});
}

/* The first reading whose qualifier names an item decides. NULL if that has fixed columns. */
static const RouxTerm *find_missing(RouxParser *p, const GArray *readings)
{
    for (size_t i = 0; i < readings->len; i++) {
        Reading reading = g_array_index(readings, Reading, i);
        for (const RouxScope *scope = p->scope; scope; scope = scope->outer) {
            for (size_t j = 0; !scope->is_blind && j < scope->select->items->len; j++) {
                const RouxFromItem *item = scope->select->items->pdata[j];
                if (answers_to(item, reading.qualifier) && item->relation->is_open)
                    return missing_field(p, item->relation, reading.name);
                if (answers_to(item, reading.qualifier) && reading.qualifier)
                    return NULL;
            }
        }
    }
    return NULL;
}

static bool names_item(const RouxParser *p, const RouxToken *token)
{
    g_autofree char *name = roux_token_unquote(token);
    for (const RouxScope *scope = p->scope; scope; scope = scope->outer)
        for (size_t i = 0; i < scope->select->items->len; i++)
            if (answers_to(scope->select->items->pdata[i], name))
                return true;
    return false;
}

/* a.b.c is "b.c" of the table a, or else the field "a.b.c". The last reading has no qualifier. */
static GArray *parse_readings(RouxParser *p)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    if (roux_parser_sees(p, "main temp") && roux_token_is(p->at + 1, ".") &&
        roux_token_is_name(p->at + 2) && roux_token_is(p->at + 3, ".") && names_item(p, p->at + 2))
        p->at += 2;
    const char *first = roux_parse_name(p);
    g_string_append(whole, first);
    while (roux_parser_sees(p, ".") && roux_token_is_name(p->at + 1)) {
        g_autofree char *part = roux_token_unquote(p->at + 1);
        g_string_append_printf(whole, ".%s", part);
        p->at += 2;
    }
    const char *name = roux_tree_format(p->tree, "%s", whole->str);
    GArray *readings = g_array_new(false, false, sizeof(Reading));
    if (whole->len > strlen(first))
        g_array_append_vals(readings, &(Reading){first, name + strlen(first) + 1}, 1);
    return g_array_append_vals(readings, &(Reading){NULL, name}, 1);
}

const RouxTerm *roux_parse_column(RouxParser *p)
{
    p->name_start = p->at;
    g_autoptr(GArray) readings = parse_readings(p);
    const char *name = p->name = g_array_index(readings, Reading, readings->len - 1).name;
    p->name_end = p->at;

    const RouxTerm *term = NULL;
    for (const RouxScope *scope = p->scope; scope && !term; scope = scope->outer) {
        term = find_in_scope(p, scope, readings);
        bool is_shadowed = scope->shadowed && g_ptr_array_find(scope->shadowed, term, NULL);
        if ((!term || is_shadowed) && scope == p->scope && scope->sees_aliases) {
            const RouxTerm *aliased = find_alias(p, name);
            term = aliased ? aliased : term;
        }
    }
    if (!term && p->scope)
        term = find_alias(p, name);
    if (!term)
        term = find_missing(p, readings);
    if (term)
        return term;
    const char *nearest = suggest(p, g_array_index(readings, Reading, 0).name);
    const char *hint = *p->name_start->text == '"'
                           ? "Double quotes make a name. Text goes in single quotes."
                           : NULL;
    return roux_parser_fail(p, p->name_start,
                            nearest ? roux_tree_format(p->tree, "Did you mean \"%s\"?", nearest)
                                    : hint,
                            "no such column: %s", name);
}

void roux_scope_expand_star(RouxParser *p, const RouxToken *qualifier)
{
    RouxRelation *select = p->scope->select;
    g_autofree char *alias = qualifier ? roux_token_unquote(qualifier) : NULL;
    size_t n_before = select->columns->len;
    for (size_t i = 0; i < select->items->len; i++) {
        RouxFromItem *item = select->items->pdata[i];
        if (!answers_to(item, alias))
            continue;
        select->is_open |= item->relation->is_open;
        for (size_t j = 0; j < item->relation->columns->len; j++) {
            if (!alias && item->is_hidden[j])
                continue;
            const RouxTerm *term = (alias ? column_term : roux_term_bare_column)(p, item, j);
            RouxResultColumn column = {roux_relation_column(item->relation, j)->name, term->kinds,
                                       .term = term};
            g_array_append_val(select->columns, column);
        }
    }
    if (select->columns->len == n_before && alias)
        roux_parser_fail(p, qualifier, NULL, "no such table: %s", alias);
    else if (select->columns->len == n_before)
        roux_parser_fail(p, p->at - 1, NULL, "there is no FROM for * to stand for");
}
