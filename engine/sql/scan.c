/* Cuts a text into statements, and says what each refers to. */
#include "sql/sql.h"

#include "sql/calls.h"
#include "sql/lexer.h"
#include "sql/tables.h"

static void table_clear(void *table)
{
    g_free(((RouxTableRef *)table)->name);
}

static void param_clear(void *param)
{
    g_free(((RouxParamRef *)param)->name);
}

static void call_clear(void *call)
{
    g_free(((RouxCallRef *)call)->name);
}

static void statement_free(void *data)
{
    RouxStatement *statement = data;
    g_array_unref(statement->tables);
    g_array_unref(statement->params);
    g_array_unref(statement->calls);
    g_ptr_array_unref(statement->ctes);
    g_array_unref(statement->cte_mentions);
    g_array_unref(statement->opening_ctes);
    g_free(statement);
}

static bool starts_body(const RouxToken *at)
{
    return roux_token_is(at, "begin") &&
           roux_token_is(at + 1, "atomic select insert update delete replace with values");
}

/* The body of a trigger or a function holds semicolons. Its END, unlike that of a CASE, follows
 * one of them. */
static const RouxToken *end_of_statement(const RouxToken *first)
{
    bool defines_routine = false;
    bool in_body = false;
    const RouxToken *at = first;
    for (; at->kind != ROUX_TOKEN_END; at = roux_token_after(at)) {
        if (in_body)
            in_body = !(roux_token_is(at, "end") && roux_token_is(at - 1, "; atomic"));
        else if (roux_token_is(at, ";"))
            break;
        else if (defines_routine)
            in_body = starts_body(at);
        else if (roux_token_is(first, "create explain"))
            defines_routine = roux_token_is(at, "trigger function procedure");
    }
    return at;
}

static bool is_query(const RouxStatement *statement, const RouxToken *first)
{
    for (unsigned i = 0; i < statement->tables->len; i++) {
        if (g_array_index(statement->tables, RouxTableRef, i).written)
            return false;
    }
    while (roux_token_is(first, "("))
        first++;
    return roux_token_is(first, "select values table with");
}

static RouxStatement *scan_statement(const RouxDialect *dialect, const char *sql,
                                     const RouxToken *first, const RouxToken *end)
{
    RouxStatement *statement = g_new(RouxStatement, 1);
    *statement = (RouxStatement){
        .span = roux_span_of(sql, first, end - 1),
        .terminated = end->kind != ROUX_TOKEN_END,
        .tables = g_array_new(FALSE, FALSE, sizeof(RouxTableRef)),
        .params = g_array_new(FALSE, FALSE, sizeof(RouxParamRef)),
        .calls = g_array_new(FALSE, FALSE, sizeof(RouxCallRef)),
        .ctes = g_ptr_array_new_with_free_func(g_free),
        .cte_mentions = g_array_new(FALSE, FALSE, sizeof(RouxTableRef)),
        .opening_ctes = g_array_new(FALSE, FALSE, sizeof(RouxCteSpans)),
    };
    g_array_set_clear_func(statement->cte_mentions, table_clear);
    g_array_set_clear_func(statement->tables, table_clear);
    g_array_set_clear_func(statement->params, param_clear);
    g_array_set_clear_func(statement->calls, call_clear);

    for (const RouxToken *at = first; at < end; at++) {
        if (at->kind == ROUX_TOKEN_PARAM) {
            RouxParamRef param = {roux_span_of(sql, at, at),
                                  g_strndup(at->text + 1, at->length - 1)};
            g_array_append_val(statement->params, param);
        }
    }
    roux_sql_find_tables(dialect, sql, first, end, statement);
    roux_sql_find_calls(dialect, sql, first, end, statement);
    statement->is_query = is_query(statement, first);
    return statement;
}

GPtrArray *roux_sql_scan(const RouxDialect *dialect, const char *sql, RouxError **err)
{
    g_autoptr(GArray) tokens = roux_sql_tokenize(dialect, sql, err);
    if (!tokens)
        return NULL;
    GPtrArray *statements = g_ptr_array_new_with_free_func(statement_free);
    const RouxToken *at = &g_array_index(tokens, RouxToken, 0);
    while (at->kind != ROUX_TOKEN_END) {
        if (roux_token_skip(&at, ";"))
            continue;
        const RouxToken *end = end_of_statement(at);
        g_ptr_array_add(statements, scan_statement(dialect, sql, at, end));
        at = end;
    }
    return statements;
}

GPtrArray *roux_sql_scan_one(const RouxDialect *dialect, const char *sql, RouxError **err)
{
    g_autoptr(GPtrArray) statements = roux_sql_scan(dialect, sql, err);
    if (!statements || statements->len == 1)
        return g_steal_pointer(&statements);
    roux_error_set(err, ROUX_ERROR_SQL, "the SQL holds %u statements, where one is needed",
                   statements->len);
    roux_error_sql(err, sql, -1);
    return NULL;
}
