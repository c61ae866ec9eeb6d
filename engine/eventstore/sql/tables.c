/* What a name in FROM means: a CTE, a temporary table, an event table or a table function. */
#include "eventstore/sql/parser.h"

#include <string.h>

/* As in SQLite, it is read only if something uses it, and it sees all those of its WITH. */
typedef struct {
    const RouxToken *name, *open;
    const RouxToken *columns; /* the bracket of their list; may be NULL */
    RouxRelation *relation;   /* NULL until its columns are known */
    int nesting;              /* at which it is being read; otherwise 0 */
} Cte;

struct RouxWith {
    RouxWith *outer;
    RouxScope *scope;
    GHashTable *ctes; /* by their names in lower case */
    Cte *reading;     /* the innermost of them that is being read */
};

void roux_parse_with(RouxParser *p)
{
    if (!roux_parser_accept(p, "with"))
        return;
    roux_parser_accept(p, "recursive");
    RouxWith *with = ROUX_TREE_NEW(p->tree, RouxWith, 1);
    *with = (RouxWith){p->with, p->scope,
                       roux_tree_own(p->tree,
                                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                     (GDestroyNotify)g_hash_table_unref),
                       NULL};
    p->with = with;
    do {
        Cte *cte = ROUX_TREE_NEW(p->tree, Cte, 1);
        cte->name = p->at;
        const char *name = roux_parse_name(p);
        if (!g_hash_table_insert(with->ctes, g_ascii_strdown(name, -1), cte))
            roux_parser_fail(p, cte->name, NULL, "duplicate WITH table name: %s", name);
        if (roux_parser_peek(p)->to_close) {
            cte->columns = p->at;
            p->at = roux_token_after(p->at);
        }
        roux_parser_expect(p, "as");
        if (!roux_parser_accept(p, "materialized"))
            roux_parser_accept(p, "not materialized");
        cte->open = roux_parser_peek(p);
        if (!cte->open->to_close)
            roux_parser_unexpected(p, "a query in brackets");
        else
            p->at = roux_token_after(p->at);
    } while (roux_parser_accept(p, ","));
}

static void rename_columns(RouxParser *p, const Cte *cte, RouxRelation *relation)
{
    if (!cte->columns)
        return;
    const RouxToken *resume = p->at;
    size_t n = 0;
    p->at = cte->columns + 1;
    do {
        const char *name = roux_parse_name(p);
        if (n < relation->columns->len)
            roux_relation_column(relation, n)->name = name;
        n++;
    } while (roux_parser_accept(p, ","));
    roux_parser_expect(p, ")");
    if (n != relation->columns->len)
        roux_parser_fail(p, cte->columns, NULL, "%zu columns are named, but the query has %u", n,
                         relation->columns->len);
    relation->is_open = false;
    p->at = resume;
}

/* The CTE whose own query, rather than a subquery of it, the parser is in; or NULL. */
static Cte *cte_being_read(const RouxParser *p, int n_levels_down)
{
    for (const RouxWith *with = p->with; with; with = with->outer)
        if (with->reading && with->reading->nesting + n_levels_down == p->nesting)
            return with->reading;
    return NULL;
}

void roux_with_announce(RouxParser *p, RouxRelation *compound)
{
    Cte *cte = cte_being_read(p, 1);
    if (cte) {
        cte->relation = compound;
        rename_columns(p, cte, compound);
    }
}

static void read_cte(RouxParser *p, RouxWith *with, Cte *cte)
{
    RouxParser before = *p;
    Cte *was_reading = with->reading;
    p->at = cte->open + 1;
    p->scope = with->scope;
    p->with = with;
    with->reading = cte;
    cte->nesting = p->nesting;
    cte->relation = roux_parse_query(p);
    roux_parser_expect(p, ")");
    rename_columns(p, cte, cte->relation);
    cte->nesting = 0;
    with->reading = was_reading;
    p->at = before.at;
    p->scope = before.scope;
    p->with = before.with;
}

/* NULL if there is none. */
static const RouxRelation *find_cte(RouxParser *p, const char *name)
{
    for (RouxWith *with = p->with; with; with = with->outer) {
        Cte *cte = g_hash_table_lookup(with->ctes, name);
        if (!cte)
            continue;
        if (cte->nesting && (!cte->relation || cte != cte_being_read(p, 1))) {
            roux_parser_fail(p, p->at - 1, "Give the CTE a name that the table does not have.",
                             "circular reference: %s", name);
            return NULL;
        }
        if (cte->nesting)
            cte->relation->is_recursive = true;
        else if (!cte->relation)
            read_cte(p, with, cte);
        if (cte->relation->is_correlated)
            roux_scope_correlate(p, with->scope);
        return cte->relation;
    }
    return NULL;
}

static void add_column(RouxRelation *relation, const char *name, unsigned kinds,
                       const RouxTerm *term)
{
    RouxResultColumn column = {name, kinds, .term = term};
    g_array_append_val(relation->columns, column);
}

static void name_table(RouxParser *p, RouxRelation *relation, const char *name)
{
    relation->name = roux_tree_format(p->tree, "%s", name);
    if (!json_object_get(p->tree->reads, name))
        json_object_set_new_nocheck(p->tree->reads, name, json_object());
}

static void add_field(RouxParser *p, RouxRelation *relation, const char *name, unsigned kinds)
{
    RouxDatum spelling = roux_datum_bytes(ROUX_DATUM_TEXT, name, strlen(name));
    kinds = g_str_equal(name, ROUX_TIME_FIELD) ? ROUX_KINDS(TIME) : kinds & ~ROUX_KINDS(NULL);
    const RouxTerm *field =
        roux_tree_term(p->tree, (RouxTerm){ROUX_TERM_FIELD, .value = spelling, .kinds = kinds});
    add_column(relation, field->value.bytes, kinds, field);
}

const RouxRelation *roux_relation_of_table(RouxParser *p, const RouxEventTable *table)
{
    RouxRelation *relation = roux_tree_relation(p->tree, ROUX_RELATION_EVENTS);
    relation->placement = ROUX_RUNS_FOLDED;
    relation->is_open = true;
    relation->table = table;
    add_field(p, relation, ROUX_TIME_FIELD, 0);
    for (size_t i = 1; table && i < table->n_fields; i++)
        add_field(p, relation, table->fields[i].name, table->fields[i].kinds);
    if (table)
        name_table(p, relation, table->name);
    return relation;
}

/* Once for a statement, so that all of it sees one commit. NULL after an error. */
static const RouxRelation *open_events(RouxParser *p, const char *name)
{
    const RouxRelation *relation = g_hash_table_lookup(p->tables, name);
    if (relation)
        return relation;
    RouxError *error = NULL;
    RouxEventTable *table = p->host->open_table(p->host->data, name, &error);
    if (!table) {
        roux_parser_fail_take(p, p->at - 1, error);
        return NULL;
    }
    roux_tree_own(p->tree, table, (GDestroyNotify)roux_event_table_unref);
    relation = roux_relation_of_table(p, table);
    g_hash_table_insert(p->tables, (char *)name, (RouxRelation *)relation);
    return relation;
}

/* NULL if there is none. */
static const RouxRelation *find_temporary(RouxParser *p, const char *name)
{
    static const unsigned kinds[ROUX_N_KINDS] = {
        [ROUX_BOOLEAN] = ROUX_KINDS(BOOLEAN), [ROUX_INTEGER] = ROUX_KINDS(INTEGER),
        [ROUX_DOUBLE] = ROUX_KINDS(DOUBLE),   [ROUX_DECIMAL] = ROUX_KINDS(DOUBLE),
        [ROUX_TEXT] = ROUX_KINDS(TEXT),       [ROUX_DATE] = ROUX_KINDS(TEXT),
        [ROUX_TIMESTAMP] = ROUX_KINDS(TEXT),  [ROUX_TIMESTAMPTZ] = ROUX_KINDS(TIME),
        [ROUX_BLOB] = ROUX_KINDS(TEXT)};
    const RouxTemporary *temporary = p->host->find_temporary(p->host->data, name);
    if (!temporary)
        return NULL;
    RouxRelation *relation = roux_tree_relation(p->tree, ROUX_RELATION_TEMPORARY);
    relation->is_sampled = temporary->is_sampled;
    name_table(p, relation, name);
    for (size_t i = 0; i < temporary->schema->n_fields; i++) {
        const RouxField *field = &temporary->schema->fields[i];
        add_column(relation, roux_tree_format(p->tree, "%s", field->name), kinds[field->type.kind],
                   NULL);
        roux_relation_column(relation, i)->is_dated =
            field->type.kind == ROUX_DATE || field->type.kind == ROUX_TIMESTAMP;
    }
    return relation;
}

static const RouxRelation *parse_function(RouxParser *p, const char *name)
{
    static const char *const columns[] = {"key", "value",  "type",    "atom",
                                          "id",  "parent", "fullkey", "path"};
    const RouxToken *word = p->at - 1;
    const char *advice = roux_function_advice(word);
    if (!roux_token_is(word, "json_each json_tree"))
        roux_parser_fail(p, word,
                         advice ? advice : "The table functions are json_each and json_tree.",
                         "no such table function: %s", name);
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    roux_parser_expect(p, "(");
    roux_parse_expressions(p, args);
    roux_parser_expect(p, ")");
    roux_parser_check_arity(p, word, args->len, 1, 2);
    RouxRelation *relation = roux_tree_relation(p->tree, ROUX_RELATION_FUNCTION);
    const char *form =
        roux_tree_format(p->tree, "%s(%s)", name, roux_form_list(p, args->len, ", "));
    relation->from =
        roux_term_new(p, (RouxTerm){ROUX_TERM_SYNTAX, .form = form, ROUX_LISTED_ARGS(args)});
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        add_column(relation, columns[i], ROUX_SCALAR_KINDS, NULL);
    return relation;
}

const RouxRelation *roux_parse_table(RouxParser *p, const char **name)
{
    const RouxToken *start = p->at;
    const char *schema = NULL;
    *name = roux_parse_name(p);
    if (roux_parser_accept(p, ".")) {
        schema = roux_tree_own(p->tree, g_ascii_strdown(*name, -1), g_free);
        *name = roux_parse_name(p);
    }
    bool is_main = g_strcmp0(schema, "main") == 0, is_temporary = g_strcmp0(schema, "temp") == 0;
    g_autofree char *lower = g_ascii_strdown(*name, -1);
    if (roux_parser_sees(p, "("))
        return parse_function(p, lower);
    const RouxRelation *relation = schema || p->error ? NULL : find_cte(p, lower);
    if (!relation && !p->error && (!schema || is_temporary))
        relation = find_temporary(p, lower);
    if (!relation && !p->error && (!schema || is_main))
        relation = open_events(p, *name);
    if (!relation && !p->error)
        roux_parser_fail(p, start, "An event store has no schemas.", "no such table: %s.%s", schema,
                         *name);
    return relation ? relation : roux_relation_of_table(p, NULL);
}
