/* The parser's cursor, and its errors. */
#include "eventstore/sql/parser.h"

#include "base/text.h"

RouxParser roux_parser_start(RouxTree *tree, const RouxEventHost *host)
{
    return (RouxParser){tree, host, &g_array_index(tree->tokens, RouxToken, 0),
                        .tables = g_hash_table_new(g_str_hash, g_str_equal)};
}

bool roux_parser_finish(RouxParser *p, RouxError **err)
{
    if (roux_parser_peek(p)->kind != ROUX_TOKEN_END)
        roux_parser_unexpected(p, NULL);
    g_hash_table_unref(p->tables);
    sqlite3_close(p->probe);
    return !p->error || roux_error_take(err, p->error);
}

const RouxToken *roux_parser_peek(const RouxParser *p)
{
    const GArray *tokens = p->tree->tokens;
    return p->error ? &g_array_index(tokens, RouxToken, tokens->len - 1) : p->at;
}

bool roux_parser_sees(const RouxParser *p, const char *choices)
{
    return !p->error && roux_token_is(p->at, choices);
}

bool roux_parser_accept(RouxParser *p, const char *phrase)
{
    return !p->error && roux_token_skip(&p->at, phrase);
}

void roux_parser_expect(RouxParser *p, const char *phrase)
{
    if (roux_parser_accept(p, phrase))
        return;
    g_autofree char *upper = g_ascii_strup(phrase, -1);
    roux_parser_unexpected(
        p, g_ascii_isalpha(*phrase) ? upper : roux_tree_format(p->tree, "\"%s\"", upper));
}

bool roux_token_is_keyword(const RouxToken *token)
{
    return token->kind == ROUX_TOKEN_WORD &&
           roux_token_is(token, "select from where group order having limit union intersect except "
                                "and or not as on using join when then else in is between case "
                                "distinct null values collate escape isnull notnull");
}

bool roux_token_opens_list(const RouxToken *open)
{
    for (const RouxToken *at = open + 1; at < open + open->to_close; at = roux_token_after(at))
        if (roux_token_is(at, ","))
            return true;
    return false;
}

bool roux_token_starts_query(const RouxToken *token)
{
    return roux_token_is(token, "select values with");
}

static bool may_be_name(const RouxToken *token)
{
    return token->kind == ROUX_TOKEN_STRING ||
           (roux_token_is_name(token) && !roux_token_is_keyword(token));
}

const char *roux_parse_name(RouxParser *p)
{
    if (may_be_name(roux_parser_peek(p)))
        return roux_tree_own(p->tree, roux_token_unquote(p->at++), g_free);
    roux_parser_unexpected(p, "a name");
    return "";
}

const char *roux_parse_alias(RouxParser *p)
{
    if (roux_parser_accept(p, "as"))
        return roux_parse_name(p);
    const RouxToken *next = roux_parser_peek(p);
    bool is_alias = may_be_name(next) &&
                    !roux_token_is(next, "left right full inner cross natural") &&
                    !(roux_token_is(next, "window") && roux_token_is_name(next + 1) &&
                      roux_token_is(next + 2, "as"));
    return is_alias ? roux_parse_name(p) : NULL;
}

bool roux_parse_quantifier(RouxParser *p)
{
    if (roux_parser_sees(p, "all") && !roux_token_opens_list(p->at + 1))
        p->at++;
    return roux_parser_accept(p, "distinct");
}

bool roux_parser_descend(RouxParser *p)
{
    if (p->nesting == ROUX_MAX_NESTING) {
        RouxError *error = NULL;
        roux_error_set(&error, ROUX_ERROR_LIMIT, "the query is nested more than %d deep",
                       ROUX_MAX_NESTING);
        roux_parser_fail_take(p, p->at, error);
    }
    p->nesting += !p->error;
    return !p->error;
}

const RouxTerm *roux_parser_fail_take(RouxParser *p, const RouxToken *at, RouxError *error)
{
    if (p->error) {
        roux_error_free(error);
    } else {
        p->error = error;
        roux_error_sql(&p->error, p->tree->sql, at->text - p->tree->sql);
    }
    return roux_tree_constant(p->tree, (RouxDatum){0});
}

const RouxTerm *roux_parser_fail(RouxParser *p, const RouxToken *at, const char *hint,
                                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    RouxError *error = NULL;
    roux_error_set(&error, ROUX_ERROR_SQL, "%s", message);
    if (hint)
        roux_error_hint(&error, "%s", hint);
    return roux_parser_fail_take(p, at, error);
}

const RouxTerm *roux_parser_unexpected(RouxParser *p, const char *wanted)
{
    const RouxToken *at = roux_parser_peek(p);
    g_autofree char *excerpt = roux_excerpt(at->text, at->length);
    const char *place =
        at->kind == ROUX_TOKEN_END ? "the end" : roux_tree_format(p->tree, "\"%s\"", excerpt);
    const char *hint = wanted && roux_token_is_keyword(at) && g_str_has_prefix(wanted, "a")
                           ? "If that is the name of a field, put it in double quotes."
                           : NULL;
    return roux_parser_fail(p, at, hint, "syntax error at %s%s%s", place,
                            wanted ? ": expected " : "", wanted ? wanted : "");
}
