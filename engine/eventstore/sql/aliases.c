/* Names in GROUP BY, HAVING and ORDER BY. A column comes before an alias there, as in SQLite,
 * except where that would give each group the value of an arbitrary row, or repeat a group's label.
 */
#include "eventstore/sql/parser.h"

#define OF_MANY_ROWS (ROUX_HAS_AGGREGATE | ROUX_HAS_WINDOW)

/* Appends the columns in a term for which a group has no one value. */
static void find_ungrouped(const RouxTerm *term, GPtrArray *keys, GPtrArray *columns)
{
    if (!term->item || term->kind == ROUX_TERM_AGGREGATE || g_ptr_array_find(keys, term, NULL))
        return;
    if (term->kind == ROUX_TERM_COLUMN)
        g_ptr_array_add(columns, (RouxTerm *)term);
    for (size_t i = 0; i < term->n_args; i++)
        find_ungrouped(term->args[i], keys, columns);
}

static const char *name_of(const RouxTerm *column)
{
    return roux_relation_column(column->item->relation, column->column)->name;
}

/* What an alias with the column's name stands for, if that is something else; otherwise NULL. */
static const RouxTerm *find_namesake(const RouxRelation *select, const RouxTerm *column)
{
    long index = roux_relation_find(select, name_of(column));
    const RouxTerm *term = index < 0 ? NULL : roux_relation_column(select, (size_t)index)->term;
    return term == column ? NULL : term;
}

static bool makes_groups(const RouxRelation *select)
{
    for (size_t i = 0; i < select->columns->len; i++)
        if (roux_relation_column(select, i)->term->traits & ROUX_HAS_AGGREGATE)
            return true;
    return select->keys->len > 0;
}

const RouxTerm *roux_parse_group_expression(RouxParser *p)
{
    const RouxRelation *select = p->scope->select;
    const RouxToken *start = p->at;
    const RouxTerm *term = roux_parse_expression(p);
    g_autoptr(GPtrArray) ungrouped = g_ptr_array_new();
    if (makes_groups(select))
        find_ungrouped(term, select->keys, ungrouped);
    bool has_namesake = false;
    for (size_t i = 0; i < ungrouped->len; i++)
        has_namesake |= find_namesake(select, ungrouped->pdata[i]) != NULL;
    if (p->error || !has_namesake)
        return term;
    p->at = start;
    p->scope->shadowed = ungrouped;
    term = roux_parse_expression(p);
    p->scope->shadowed = NULL;
    return term;
}

static void add_key(RouxRelation *select, const RouxTerm *key)
{
    if (!g_ptr_array_find(select->keys, key, NULL))
        g_ptr_array_add(select->keys, (RouxTerm *)key);
}

/* GROUP BY ALL */
static void add_all_keys(RouxRelation *select)
{
    for (size_t i = 0; i < select->columns->len; i++) {
        const RouxTerm *term = roux_relation_column(select, i)->term;
        if (!(term->traits & OF_MANY_ROWS) && (term->item || !select->aggregate_at))
            add_key(select, term);
    }
}

/* Appends to `passed_over` a column that gave way to an alias. */
static const RouxTerm *parse_key(RouxParser *p, const RouxRelation *select, GPtrArray *passed_over)
{
    const RouxToken *start = p->at;
    long index = roux_parse_column_number(p, select, false);
    if (index >= 0) {
        const RouxTerm *term = roux_relation_column(select, (size_t)index)->term;
        return roux_parser_accept(p, "collate") ? roux_parse_collation(p, term) : term;
    }
    const RouxTerm *key = roux_parse_expression(p);
    if (key->kind != ROUX_TERM_COLUMN || p->at != start + 1)
        return key;
    g_autofree char *typed = roux_token_unquote(start);
    const RouxTerm *aliased = find_namesake(select, key);
    if (!aliased || aliased->traits & OF_MANY_ROWS || g_ascii_strcasecmp(typed, name_of(key)) != 0)
        return key;
    g_ptr_array_add(passed_over, (RouxTerm *)key);
    return aliased;
}

/* A name cannot mean its alias if the select list needs it to mean its column. */
static void refuse_ambiguous(RouxParser *p, const RouxToken *at, const RouxRelation *select,
                             GPtrArray *passed_over)
{
    g_autoptr(GPtrArray) ungrouped = g_ptr_array_new();
    for (size_t i = 0; passed_over->len && i < select->columns->len; i++)
        find_ungrouped(roux_relation_column(select, i)->term, select->keys, ungrouped);
    for (size_t i = 0; i < passed_over->len; i++)
        if (g_ptr_array_find(ungrouped, passed_over->pdata[i], NULL))
            roux_parser_fail(p, at, "Give the alias another name, or group by column numbers.",
                             "\"%s\" in GROUP BY could be the column or the alias",
                             name_of(passed_over->pdata[i]));
}

void roux_parse_group_keys(RouxParser *p, RouxRelation *select)
{
    const RouxToken *first = p->at;
    if (roux_parser_sees(p, "all") && !roux_token_is(first + 1, "(")) {
        p->at++;
        add_all_keys(select);
        return;
    }
    g_autoptr(GPtrArray) passed_over = g_ptr_array_new();
    do {
        const RouxToken *start = p->at;
        const RouxTerm *key = parse_key(p, select, passed_over);
        roux_parser_forbid(p, start, key, OF_MANY_ROWS, "GROUP BY");
        add_key(select, key);
    } while (roux_parser_accept(p, ","));
    refuse_ambiguous(p, first, select, passed_over);
}
