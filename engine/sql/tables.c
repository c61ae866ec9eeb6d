/* This is no parser. It walks the tokens one bracket level at a time, and knows only the phrases
 * after which a table stands, so syntax that it has never heard of passes through unharmed.
 * A function that takes a token returns the first one that it did not consume. */
#include "sql/tables.h"

typedef struct {
    const RouxDialect *dialect;
    const char *sql;
    RouxStatement *statement;
    GPtrArray *scope;    /* the names of the CTEs in scope, innermost last */
    GHashTable *visible; /* how often each name is in `scope` */
    bool in_dml;         /* past the first SELECT, INSERT, UPDATE, DELETE or MERGE */
    bool in_trigger;     /* where SQLite allows a target no alias */
} Finder;

/* What is known at one bracket level. */
typedef struct {
    bool in_query;     /* FROM starts a list of tables, as it does not in extract(day FROM x) */
    bool in_list;      /* a comma or JOIN is followed by a table */
    bool awaits_using; /* of a DELETE or MERGE, rather than of a join */
    bool in_position;  /* position(a IN b) */
} Level;

typedef enum { READ = 0, WRITTEN = 1, TAKES_ALIAS = 2, MAY_BE_CTE = 4 } Usage;

typedef struct {
    const RouxToken *name, *body;
    const RouxToken *after; /* a comma, if another CTE follows */
} Cte;

static const char list_enders[] =
    "where group having order limit union intersect except returning set";
/* With those, the words that may follow a table and are not its alias. */
static const char other_followers[] = "join inner left right full cross natural on using window "
                                      "offset fetch for tablesample indexed not with from select "
                                      "values default overriding table";

static void walk(Finder *finder, Level level, const RouxToken *at, const RouxToken *end);

/* Names. */

static bool is_free_name(const RouxToken *at)
{
    return roux_token_is_name(at) && !roux_token_is(at, list_enders) &&
           !roux_token_is(at, other_followers);
}

static bool starts_alias(const RouxToken *at)
{
    return is_free_name(at) || at->kind == ROUX_TOKEN_STRING;
}

static const RouxToken *last_part(const RouxToken *at)
{
    while (roux_token_is(at + 1, ".") && roux_token_is_name(at + 2))
        at += 2;
    return at;
}

static const RouxToken *skip_only(const RouxToken *at)
{
    return roux_token_is(at, "only") && is_free_name(at + 1) ? at + 1 : at;
}

static const RouxToken *add_table(Finder *finder, const RouxToken *first, unsigned usage)
{
    const RouxToken *last = last_part(first);
    const RouxToken *next = last + 1;
    RouxTableRef table = {
        .span = roux_span_of(finder->sql, first, last),
        .name = roux_token_name(last, finder->dialect),
        .qualified = first != last,
        .can_alias = usage & TAKES_ALIAS && !starts_alias(next) && !roux_token_is(next, "*"),
        .written = usage & WRITTEN,
    };
    bool is_cte =
        usage & MAY_BE_CTE && first == last && g_hash_table_lookup(finder->visible, table.name);
    g_array_append_val(is_cte ? finder->statement->cte_mentions : finder->statement->tables, table);
    return next;
}

static const RouxToken *named_table(Finder *finder, const RouxToken *at, unsigned usage)
{
    at = skip_only(at);
    return roux_token_is_name(at) ? add_table(finder, at, usage) : at;
}

static const RouxToken *named_tables(Finder *finder, const RouxToken *at, unsigned usage)
{
    do
        at = named_table(finder, at, usage);
    while (roux_token_skip(&at, ","));
    return at;
}

/* A table to read, unless it is a function. */
static const RouxToken *source(Finder *finder, const RouxToken *at, unsigned usage)
{
    if (!roux_token_is_name(at) || roux_token_is(last_part(at) + 1, "("))
        return at;
    return add_table(finder, at, usage | MAY_BE_CTE);
}

static const RouxToken *target(Finder *finder, const RouxToken *at)
{
    finder->in_dml = true;
    bool takes_alias = !finder->in_trigger && !finder->dialect->lacks_target_alias;
    return named_table(finder, at, takes_alias ? WRITTEN | TAKES_ALIAS : WRITTEN);
}

/* FROM lists. */

static const RouxToken *group(Finder *finder, Level level, const RouxToken *open)
{
    walk(finder, level, open + 1, open + open->to_close);
    return roux_token_after(open);
}

static const RouxToken *list_item(Finder *finder, const RouxToken *at)
{
    if (roux_token_skip(&at, "rows from"))
        return at;
    roux_token_skip(&at, "lateral");
    if (at->to_close) {
        bool is_subquery = roux_token_is(at + 1, "select with values table");
        return group(finder, (Level){.in_list = !is_subquery}, at);
    }
    if (*at->text == '\'') /* SQLite takes a string for a name */
        return add_table(finder, at, TAKES_ALIAS | MAY_BE_CTE);
    return source(finder, skip_only(at), TAKES_ALIAS);
}

static const RouxToken *start_list(Finder *finder, Level *level, const RouxToken *at)
{
    level->in_list = true;
    level->awaits_using = false;
    return list_item(finder, at);
}

static bool ends_list(const RouxToken *at)
{
    if (roux_token_is(at, "window"))
        return roux_token_is_name(at + 1) && roux_token_is(at + 2, "as");
    if (roux_token_is(at, "for"))
        return roux_token_is(at + 1, "update share no key");
    return roux_token_is(at, list_enders);
}

/* WITH. */

static void count_visible(Finder *finder, const char *name, int change)
{
    int count = GPOINTER_TO_INT(g_hash_table_lookup(finder->visible, name));
    g_hash_table_insert(finder->visible, g_strdup(name), GINT_TO_POINTER(count + change));
}

static void enter_scope(Finder *finder, const Cte *cte)
{
    char *name = roux_token_name(cte->name, finder->dialect);
    count_visible(finder, name, 1);
    g_ptr_array_add(finder->scope, name);
    g_ptr_array_add(finder->statement->ctes, g_ascii_strdown(name, -1));
    add_table(finder, cte->name, MAY_BE_CTE);
}

static void leave_scopes(Finder *finder, unsigned n_kept)
{
    for (unsigned i = n_kept; i < finder->scope->len; i++)
        count_visible(finder, finder->scope->pdata[i], -1);
    g_ptr_array_set_size(finder->scope, (int)n_kept);
}

/* A SEARCH or CYCLE clause, whose commas start no CTE. It ends with `last_word` and a name. */
static const RouxToken *skip_cte_clause(const RouxToken *at, const char *first_word,
                                        const char *last_word)
{
    if (!roux_token_is(at, first_word))
        return at;
    while (at->kind != ROUX_TOKEN_END && !roux_token_is(at, "( ) [ ] ;")) {
        if (roux_token_skip(&at, last_word))
            return roux_token_is_name(at) ? at + 1 : at;
        at++;
    }
    return at;
}

/* False for any other use of WITH, such as WITH ORDINALITY or WITH TIME ZONE. */
static bool parse_cte(const RouxToken *at, Cte *cte)
{
    if (!roux_token_is_name(at))
        return false;
    cte->name = at++;
    if (at->to_close)
        at = roux_token_after(at);
    if (!roux_token_skip(&at, "as"))
        return false;
    roux_token_skip(&at, "not");
    roux_token_skip(&at, "materialized");
    if (!at->to_close)
        return false;
    cte->body = at;
    at = skip_cte_clause(roux_token_after(at), "search", "set");
    cte->after = skip_cte_clause(at, "cycle", "using");
    return true;
}

static bool parse_next_cte(Cte *cte)
{
    Cte next;
    if (!roux_token_is(cte->after, ",") || !parse_cte(cte->after + 1, &next))
        return false;
    *cte = next;
    return true;
}

/* Only a UNION can recur, so in any other body the CTE's own name can only mean the table. */
static void walk_body_in_scope(Finder *finder, const Cte *cte, bool recursive)
{
    g_autofree char *name = roux_token_name(cte->name, finder->dialect);
    int hidden = !recursive && !roux_token_holds(cte->body, "union");
    count_visible(finder, name, -hidden);
    group(finder, (Level){0}, cte->body);
    count_visible(finder, name, hidden);
}

static const RouxToken *with_clause(Finder *finder, const RouxToken *at)
{
    bool recursive = roux_token_skip(&at, "recursive");
    Cte cte;
    if (!parse_cte(at, &cte))
        return at;

    bool all_see_all = recursive || finder->dialect->ctes_see_all;
    if (all_see_all) {
        Cte each = cte;
        do
            enter_scope(finder, &each);
        while (parse_next_cte(&each));
    }
    do {
        if (all_see_all) {
            walk_body_in_scope(finder, &cte, recursive);
        } else {
            group(finder, (Level){0}, cte.body);
            enter_scope(finder, &cte);
        }
    } while (parse_next_cte(&cte));
    return cte.after;
}

/* Queries and DML. */

/* UPDATE also occurs in FOR UPDATE, ON UPDATE and DO UPDATE, but never before a name and SET. */
static const RouxToken *update(Finder *finder, Level *level, const RouxToken *at)
{
    if (roux_token_skip(&at, "or") && at->kind == ROUX_TOKEN_WORD)
        at++;
    if (!roux_token_is_name(at))
        return at;
    const RouxToken *next = last_part(skip_only(at)) + 1;
    roux_token_skip(&next, "*");
    roux_token_skip(&next, "as");
    if (is_free_name(next))
        next++;
    if (!roux_token_is(next, "set indexed") && !roux_token_skip(&next, "not indexed"))
        return at;
    level->in_query = true;
    return target(finder, at);
}

static const RouxToken *select_into(Finder *finder, const RouxToken *at)
{
    while (roux_token_is(at, "temp temporary unlogged table") && !roux_token_is(at + 1, "from ."))
        at++;
    return named_table(finder, at, WRITTEN);
}

/* NULL if no phrase that writes starts here. */
static const RouxToken *writing_phrase(Finder *finder, Level *level, const RouxToken *at)
{
    if (level->in_query)
        return roux_token_skip(&at, "into") ? select_into(finder, at) : NULL;
    if (roux_token_skip(&at, "delete from") || roux_token_skip(&at, "merge into")) {
        level->awaits_using = true;
        return target(finder, at);
    }
    if (roux_token_skip(&at, "into"))
        return target(finder, at);
    return roux_token_skip(&at, "update") ? update(finder, level, at) : NULL;
}

/* NULL if no phrase that reads starts here. */
static const RouxToken *reading_phrase(Finder *finder, Level *level, const RouxToken *at)
{
    if (level->in_query && roux_token_skip(&at, "from"))
        return start_list(finder, level, at);
    if (level->awaits_using && roux_token_skip(&at, "using"))
        return start_list(finder, level, at);
    if (level->in_list && roux_token_skip(&at, "join"))
        return list_item(finder, at);
    if (roux_token_skip(&at, "with"))
        return with_clause(finder, at);
    if (roux_token_is(at, "table") && is_free_name(at + 1))
        return source(finder, skip_only(at + 1), READ);
    if (finder->in_dml && !level->in_position && roux_token_skip(&at, "in"))
        return source(finder, at, READ);
    if (!finder->in_dml && roux_token_skip(&at, "references"))
        return named_table(finder, at, READ);
    return NULL;
}

static const RouxToken *word(Finder *finder, Level *level, const RouxToken *at)
{
    if (roux_token_skip(&at, "is distinct from") || roux_token_skip(&at, "is not distinct from"))
        return at;
    if (level->in_query && roux_token_is(at, "as") && at[1].kind == ROUX_TOKEN_WORD)
        return at + 2; /* an alias may be any keyword */
    if (roux_token_is(at, "position") && at[1].to_close)
        return group(finder, (Level){.in_position = true}, at + 1);
    if (roux_token_is(at, "select")) {
        finder->in_dml = true;
        *level = (Level){.in_query = true};
        return at + 1;
    }
    if (ends_list(at)) {
        level->in_list = level->awaits_using = false;
        return at + 1;
    }
    const RouxToken *next = writing_phrase(finder, level, at);
    if (!next)
        next = reading_phrase(finder, level, at);
    return next ? next : at + 1;
}

static void walk(Finder *finder, Level level, const RouxToken *at, const RouxToken *end)
{
    unsigned n_outer_ctes = finder->scope->len;
    if (level.in_list)
        at = list_item(finder, at);
    else if (!finder->in_dml && roux_token_skip(&at, "like")) /* CREATE TABLE a (LIKE b) */
        at = source(finder, at, READ);
    while (at < end) {
        if (at->kind == ROUX_TOKEN_WORD) {
            at = word(finder, &level, at);
        } else if (at->to_close) {
            at = group(finder, (Level){0}, at);
        } else if (level.in_list && roux_token_is(at, ",")) {
            at = list_item(finder, at + 1);
        } else if (roux_token_is(at, ";")) { /* within a trigger or a function */
            leave_scopes(finder, n_outer_ctes);
            level = (Level){0};
            at++;
        } else { /* after a dot, a keyword is a column */
            at += roux_token_is(at, ".") && at[1].kind == ROUX_TOKEN_WORD ? 2 : 1;
        }
    }
    leave_scopes(finder, n_outer_ctes);
}

/* DDL and utility statements, whose tables stand in their first words. */

static const RouxToken *past_on(const RouxToken *at, const RouxToken *end)
{
    while (at < end && !roux_token_skip(&at, "on"))
        at = roux_token_after(at);
    return at;
}

static const RouxToken *definition(Finder *finder, const RouxToken *at, const RouxToken *end)
{
    while (roux_token_is(at, "or replace global local temp temporary unlogged virtual foreign "
                             "materialized recursive unique constraint on"))
        at++;
    if (roux_token_is(at, "index trigger policy")) {
        finder->in_trigger = roux_token_is(at, "trigger");
        return named_table(finder, past_on(at, end), WRITTEN);
    }
    if (!roux_token_is(at, "table view"))
        return at;
    at++;
    if (!roux_token_skip(&at, "if not exists") && !roux_token_skip(&at, "if exists"))
        roux_token_skip(&at, "concurrently");
    return named_tables(finder, at, WRITTEN);
}

static const RouxToken *grant(Finder *finder, const RouxToken *at, const RouxToken *end)
{
    at = past_on(at, end);
    roux_token_skip(&at, "table");
    if (roux_token_is_name(at) && roux_token_is(last_part(at) + 1, "to from ,"))
        named_tables(finder, at, WRITTEN);
    return end;
}

static const RouxToken *maintenance(Finder *finder, const RouxToken *at)
{
    while (at->to_close || roux_token_is(at, "full freeze verbose analyze table"))
        at = roux_token_after(at);
    return roux_token_is(at, "into") ? at + 1 : named_tables(finder, at, READ);
}

static const RouxToken *copy(Finder *finder, const RouxToken *at)
{
    if (!roux_token_is_name(at))
        return at;
    const RouxToken *direction = last_part(at) + 1;
    if (direction->to_close)
        direction = roux_token_after(direction);
    return add_table(finder, at, roux_token_is(direction, "from") ? WRITTEN : READ);
}

static const RouxToken *statement_head(Finder *finder, const RouxToken *at, const RouxToken *end)
{
    if (roux_token_is(at, "grant revoke") || roux_token_skip(&at, "alter default privileges"))
        return grant(finder, at, end);
    if (roux_token_is(at, "create alter drop refresh comment"))
        return definition(finder, at + 1, end);
    if (roux_token_skip(&at, "truncate table") || roux_token_skip(&at, "truncate"))
        return named_tables(finder, at, WRITTEN);
    if (roux_token_is(at, "analyze vacuum lock"))
        return maintenance(finder, at + 1);
    if (roux_token_is(at, "copy"))
        return copy(finder, at + 1);
    return at;
}

static void find_opening_ctes(const char *sql, const RouxToken *at, RouxStatement *statement)
{
    if (!roux_token_skip(&at, "with"))
        return;
    statement->is_recursive = roux_token_skip(&at, "recursive");
    Cte cte;
    for (bool found = parse_cte(at, &cte); found; found = parse_next_cte(&cte)) {
        RouxCteSpans spans = {roux_span_of(sql, cte.name, cte.name),
                              roux_span_of(sql, cte.name, cte.after - 1)};
        g_array_append_val(statement->opening_ctes, spans);
    }
}

void roux_sql_find_tables(const RouxDialect *dialect, const char *sql, const RouxToken *first,
                          const RouxToken *end, RouxStatement *statement)
{
    g_autoptr(GPtrArray) scope = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) visible = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Finder finder = {
        .dialect = dialect, .sql = sql, .statement = statement, .scope = scope, .visible = visible};
    walk(&finder, (Level){0}, statement_head(&finder, first, end), end);
    find_opening_ctes(sql, first, statement);
}
