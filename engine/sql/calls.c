#include "sql/calls.h"

static void add_edges(GHashTable *edges, const char *sql, const GArray *tables)
{
    for (size_t i = 0; i < tables->len; i++) {
        RouxSpan span = g_array_index(tables, RouxTableRef, i).span;
        g_hash_table_add(edges, (char *)sql + span.start);
        g_hash_table_add(edges, (char *)sql + span.end);
    }
}

/* Brackets after the name of a table, a CTE or an alias hold columns; after a type's, its size. */
static bool is_call(const RouxToken *name, GHashTable *table_edges)
{
    const RouxToken *before = name - 1;
    return roux_token_is_name(name) && *name[1].text == '(' && name[1].to_close &&
           !roux_token_is(before, ". :: ) as using function procedure") &&
           !g_hash_table_contains(table_edges, name->text) &&
           !g_hash_table_contains(table_edges, before->text + before->length);
}

/* The comma or the closing bracket after the argument that starts at `at`. */
static const RouxToken *end_of_argument(const RouxToken *at, const RouxToken *close)
{
    while (at < close && !roux_token_is(at, ","))
        at = roux_token_after(at);
    return at;
}

void roux_sql_find_calls(const RouxDialect *dialect, const char *sql, const RouxToken *first,
                         const RouxToken *end, RouxStatement *statement)
{
    g_autoptr(GHashTable) table_edges = g_hash_table_new(NULL, NULL);
    add_edges(table_edges, sql, statement->tables);
    add_edges(table_edges, sql, statement->cte_mentions);
    for (const RouxToken *name = first + 1; name < end; name++) {
        if (!is_call(name, table_edges))
            continue;
        const RouxToken *close = name + 1 + name[1].to_close;
        RouxCallRef call = {roux_span_of(sql, name, close), roux_token_name(name, dialect), 0};
        for (const RouxToken *at = name + 2; at < close; at = end_of_argument(at, close) + 1)
            call.n_args++;
        g_array_append_val(statement->calls, call);
    }
}

GPtrArray *roux_sql_call_columns(const RouxDialect *dialect, const char *sql,
                                 const RouxCallRef *call)
{
    GPtrArray *columns = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *text = g_strndup(sql + call->span.start, call->span.end - call->span.start);
    g_autoptr(GArray) tokens = roux_sql_tokenize(dialect, text, NULL);
    if (!tokens)
        return columns;
    const RouxToken *open = &g_array_index(tokens, RouxToken, 1), *close = open + open->to_close;
    for (const RouxToken *at = open + 1; at < close; at = end_of_argument(at, close) + 1) {
        const RouxToken *name = roux_token_is(at + 1, ".") ? at + 2 : at;
        bool is_column = roux_token_is_name(name) && name + 1 == end_of_argument(at, close);
        g_ptr_array_add(columns, is_column ? roux_token_unquote(name) : NULL);
    }
    return columns;
}
