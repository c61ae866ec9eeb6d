/* The rules that hold of any SQL text, in any dialect. */
#include <string.h>

#include "fuzz/fuzz.h"
#include "fuzz/sql/checks.h"
#include "sql/calls.h"
#include "sql/guess.h"
#include "sql/quote.h"
#include "sql/reach.h"

static const RouxToken *first_of(const GArray *tokens)
{
    return &g_array_index(tokens, RouxToken, 0);
}

/* They are in order, their brackets pair, and with spaces between them they are the same tokens. */
static void check_tokens(const RouxDialect *dialect, const char *sql, const GArray *tokens)
{
    g_autoptr(GString) spaced = g_string_new(NULL);
    const char *end = sql;
    for (const RouxToken *at = first_of(tokens); at->kind != ROUX_TOKEN_END; at++) {
        g_assert_true(at->text >= end && at->length > 0);
        end = at->text + at->length;
        if (at->to_close)
            g_assert_true(roux_token_is(at + at->to_close, ") ]"));
        g_string_append_c(g_string_append_len(spaced, at->text, (gssize)at->length), ' ');
    }
    g_assert_true(end <= sql + strlen(sql));
    g_autoptr(GArray) again = roux_sql_tokenize(dialect, spaced->str, NULL);
    g_assert_true(again && again->len == tokens->len);
}

static void check_span(RouxSpan inner, RouxSpan outer)
{
    g_assert_true(outer.start <= inner.start && inner.start < inner.end && inner.end <= outer.end);
}

/* A value in a parameter's place is one token there, whatever stands beside it. */
static void check_binding(const RouxDialect *dialect, const char *sql,
                          const RouxStatement *statement)
{
    g_autoptr(RouxRewrite) rewrite = roux_rewrite_new(sql, statement->span);
    g_autoptr(GArray) before = roux_sql_tokenize(dialect, roux_rewrite_text(rewrite), NULL);
    for (size_t i = 0; i < statement->params->len; i++) {
        RouxSpan span = g_array_index(statement->params, RouxParamRef, i).span;
        check_span(span, statement->span);
        roux_rewrite_replace(rewrite, span, i % 2 ? "NULL" : "'a'");
    }
    const char *bound = roux_rewrite_text(rewrite);
    g_autoptr(GArray) after = roux_sql_tokenize(dialect, bound, NULL);
    g_assert_true(before && after && before->len == after->len);
    g_assert_cmpuint(roux_rewrite_origin(rewrite, strlen(bound) - 1), <, statement->span.end);
}

static void check_statement(const RouxDialect *dialect, const char *sql,
                            const RouxStatement *statement)
{
    RouxSpan rest = statement->span;
    for (size_t i = 0; i < statement->tables->len; i++) {
        RouxSpan span = g_array_index(statement->tables, RouxTableRef, i).span;
        check_span(span, rest);
        rest.start = span.end;
    }
    for (size_t i = 0; i < statement->calls->len; i++) {
        const RouxCallRef *call = &g_array_index(statement->calls, RouxCallRef, i);
        check_span(call->span, statement->span);
        g_autoptr(GPtrArray) columns = roux_sql_call_columns(dialect, sql, call);
        g_assert_cmpuint(columns->len, ==, call->n_args);
    }
    check_binding(dialect, sql, statement);
}

/* Any text stays one string, or one name. */
static void check_quoting(const RouxDialect *dialect, const char *text)
{
    g_autofree char *quoted = roux_sql_format(dialect, "%I = %L", text, text);
    g_autoptr(GArray) tokens = roux_sql_tokenize(dialect, quoted, NULL);
    g_assert_nonnull(tokens);
    const RouxToken *name = first_of(tokens);
    g_autofree char *unquoted = roux_token_unquote(name);
    g_assert_cmpstr(unquoted, ==, text);
    g_assert_true(tokens->len == 4 && name[2].kind == ROUX_TOKEN_STRING);
}

static void make_guesses(const RouxDialect *dialect, const char *sql)
{
    g_autoptr(RouxSchema) schema = roux_schema_new();
    roux_schema_add(schema, "a", roux_type(ROUX_TEXT))->inferred = true;
    roux_schema_add(schema, "b", roux_type(ROUX_TEXT))->inferred = true;
    g_ptr_array_unref(roux_sql_guess_functions(dialect, sql, schema));
    roux_sql_guess_result(dialect, sql, schema);
    roux_sql_is_self_evident(dialect, sql);
    json_decref(roux_sql_columns_used(dialect, sql, "t", schema));
}

bool check_sql_text(const RouxDialect *dialect, const char *sql)
{
    check_quoting(dialect, sql);
    RouxError *error = NULL;
    g_autoptr(GArray) tokens = roux_sql_tokenize(dialect, sql, &error);
    if (!tokens)
        return fuzz_refused(&error);
    check_tokens(dialect, sql, tokens);
    g_autoptr(GPtrArray) statements = roux_sql_scan(dialect, sql, &error);
    if (!statements)
        return fuzz_refused(&error);
    RouxSpan rest = {0, strlen(sql)};
    for (size_t i = 0; i < statements->len; i++) {
        const RouxStatement *statement = statements->pdata[i];
        check_span(statement->span, rest);
        rest.start = statement->span.end;
        check_statement(dialect, sql, statement);
    }
    make_guesses(dialect, sql);
    return true;
}
