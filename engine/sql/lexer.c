#include "sql/lexer.h"

#include <string.h>

typedef struct {
    const RouxDialect *dialect;
    const char *sql;
    GArray *tokens;
    unsigned open[ROUX_SQL_MAX_DEPTH]; /* the indexes of the brackets not yet closed */
    size_t depth;
} Lexer;

static bool starts_word(char c)
{
    return g_ascii_isalpha(c) || c == '_' || (unsigned char)c >= 0x80;
}

static bool continues_word(char c)
{
    return starts_word(c) || g_ascii_isdigit(c);
}

/* Each end_of_ function gives the byte after what starts at `at`, or NULL if it never ends. */

static const char *end_of_word(const char *at)
{
    while (continues_word(*at) || *at == '$')
        at++;
    return at;
}

static const char *end_of_number(const char *at)
{
    while (g_ascii_isdigit(*at) || *at == '.')
        at++;
    if (g_ascii_tolower(*at) == 'e' && (at[1] == '+' || at[1] == '-') && g_ascii_isdigit(at[2]))
        at += 2;
    return end_of_word(at); /* the rest of 1e9, 0xff or 1_000 */
}

static const char *end_of_quoted(const char *at, bool backslashes)
{
    char quote = *at++;
    for (; *at; at++) {
        if ((backslashes && *at == '\\' && at[1]) || (*at == quote && at[1] == quote))
            at++;
        else if (*at == quote)
            return at + 1;
    }
    return NULL;
}

static const char *end_of_bracketed(const char *at)
{
    const char *close = strchr(at, ']');
    return close ? close + 1 : NULL;
}

static const char *end_of_block_comment(const char *at, bool nests)
{
    size_t depth = 1;
    for (at += 2; *at; at++) {
        if (at[0] == '*' && at[1] == '/') {
            at++;
            if (--depth == 0)
                return at + 1;
        } else if (nests && at[0] == '/' && at[1] == '*') {
            at++;
            depth++;
        }
    }
    return NULL;
}

/* Of $tag$ or $$; 0 if neither starts here. */
static size_t dollar_tag_length(const char *at)
{
    if (at[0] != '$' || g_ascii_isdigit(at[1]))
        return 0;
    size_t length = 1;
    while (continues_word(at[length]))
        length++;
    return at[length] == '$' ? length + 1 : 0;
}

static const char *end_of_dollar_string(const char *at)
{
    size_t length = dollar_tag_length(at);
    for (const char *close = at + length; (close = strchr(close, '$')); close++) {
        if (strncmp(close, at, length) == 0)
            return close + length;
    }
    return NULL;
}

static const char *end_of_symbol(const char *at)
{
    static const char *const long_ones[] = {"->>", "->", "::", "<=", ">=", "<>",
                                            "!=",  "==", "||", "=>", "<<", ">>"};
    for (size_t i = 0; i < G_N_ELEMENTS(long_ones); i++) {
        if (*at == *long_ones[i] && strncmp(at, long_ones[i], strlen(long_ones[i])) == 0)
            return at + strlen(long_ones[i]);
    }
    return at + 1;
}

static RouxToken *token_at(const Lexer *lexer, unsigned index)
{
    return &g_array_index(lexer->tokens, RouxToken, index);
}

/* Whether this colon stands between two operands, as in a[low:high] or json_object('k':v). */
static bool colon_separates(const Lexer *lexer, const char *colon)
{
    if (lexer->tokens->len == 0)
        return false;
    const RouxToken *before = token_at(lexer, lexer->tokens->len - 1);
    if (before->kind == ROUX_TOKEN_STRING)
        return true;
    if (lexer->depth == 0 || *token_at(lexer, lexer->open[lexer->depth - 1])->text != '[')
        return false;
    if (before->kind == ROUX_TOKEN_WORD && before->text + before->length != colon)
        return !roux_token_is(before,
                              "case when then else and or not between like ilike from zone");
    return before->kind != ROUX_TOKEN_SYMBOL || roux_token_is(before, ") ]");
}

static const char *end_of_token(const Lexer *lexer, const char *at, RouxTokenKind *kind)
{
    const RouxDialect *dialect = lexer->dialect;

    *kind = ROUX_TOKEN_STRING;
    if (*at == '\'')
        return end_of_quoted(at, dialect->backslash_strings);
    if (dialect->escape_strings && g_ascii_tolower(*at) == 'e' && at[1] == '\'')
        return end_of_quoted(at + 1, true);
    if (dialect->dollar_strings && dollar_tag_length(at))
        return end_of_dollar_string(at);

    *kind = ROUX_TOKEN_QUOTED_NAME;
    if (*at == '"' || (*at == '`' && dialect->backtick_names))
        return end_of_quoted(at, false);
    if (*at == '[' && dialect->bracket_names)
        return end_of_bracketed(at);

    *kind = ROUX_TOKEN_WORD;
    if (starts_word(*at))
        return end_of_word(at);

    *kind = ROUX_TOKEN_NUMBER;
    if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1])))
        return end_of_number(at);

    *kind = ROUX_TOKEN_PARAM;
    if (*at == ':' && starts_word(at[1]) && !colon_separates(lexer, at))
        return end_of_word(at + 1);

    *kind = ROUX_TOKEN_SYMBOL;
    return end_of_symbol(at);
}

static bool fail_unclosed(const Lexer *lexer, const char *at, const char *what, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_SQL, "a %s is never closed", what);
    if (*at == '\'')
        roux_error_hint(err, "Write a quote inside a string twice: 'it''s'.");
    return roux_error_sql(err, lexer->sql, at - lexer->sql);
}

static bool skip_blanks(const Lexer *lexer, const char **cursor, RouxError **err)
{
    for (;;) {
        const char *at = *cursor;
        if (g_ascii_isspace(*at))
            *cursor = at + 1;
        else if ((at[0] == '-' && at[1] == '-') || (*at == '#' && lexer->dialect->hash_comments))
            *cursor = at + strcspn(at, "\n");
        else if (at[0] == '/' && at[1] == '*')
            *cursor = end_of_block_comment(at, lexer->dialect->nested_comments);
        else
            return true;
        if (!*cursor)
            return fail_unclosed(lexer, at, "comment", err);
    }
}

/* A bracket with no partner is left for the database to report. */
static bool pair_bracket(Lexer *lexer, const char *symbol, RouxError **err)
{
    unsigned index = lexer->tokens->len;
    if (*symbol == '(' || *symbol == '[') {
        if (lexer->depth == ROUX_SQL_MAX_DEPTH) {
            roux_error_set(err, ROUX_ERROR_LIMIT, "brackets are nested more than %d deep",
                           ROUX_SQL_MAX_DEPTH);
            return roux_error_sql(err, lexer->sql, symbol - lexer->sql);
        }
        lexer->open[lexer->depth++] = index;
    } else if (lexer->depth && (*symbol == ')' || *symbol == ']')) {
        RouxToken *opener = token_at(lexer, lexer->open[lexer->depth - 1]);
        if (*opener->text == (*symbol == ')' ? '(' : '['))
            opener->to_close = index - lexer->open[--lexer->depth];
    }
    return true;
}

static bool add_token(Lexer *lexer, const char **cursor, RouxError **err)
{
    RouxToken token = {.text = *cursor};
    const char *end = end_of_token(lexer, token.text, &token.kind);
    if (!end)
        return fail_unclosed(lexer, token.text,
                             token.kind == ROUX_TOKEN_STRING ? "string" : "quoted name", err);
    if (token.kind == ROUX_TOKEN_SYMBOL && !pair_bracket(lexer, token.text, err))
        return false;
    token.length = (size_t)(end - token.text);
    g_array_append_val(lexer->tokens, token);
    *cursor = end;
    return true;
}

GArray *roux_sql_tokenize(const RouxDialect *dialect, const char *sql, RouxError **err)
{
    g_autoptr(GArray) tokens = g_array_new(FALSE, FALSE, sizeof(RouxToken));
    Lexer lexer = {.dialect = dialect, .sql = sql, .tokens = tokens};
    const char *at = sql;
    while (*at) {
        if (!skip_blanks(&lexer, &at, err) || (*at && !add_token(&lexer, &at, err)))
            return NULL;
    }
    RouxToken end = {.kind = ROUX_TOKEN_END, .text = at};
    g_array_append_val(tokens, end);
    return g_steal_pointer(&tokens);
}

/* Compares the token with the first item of a list, and moves the list on to its next. */
static bool matches_next(const RouxToken *token, const char **list)
{
    const char *item = *list;
    size_t length = strcspn(item, " ");
    *list = item + length + (item[length] == ' ');
    return token->length == length && g_ascii_strncasecmp(token->text, item, length) == 0;
}

bool roux_token_is(const RouxToken *token, const char *choices)
{
    while (*choices) {
        if (matches_next(token, &choices))
            return true;
    }
    return false;
}

bool roux_token_skip(const RouxToken **at, const char *phrase)
{
    const RouxToken *token = *at;
    for (; *phrase; token++) {
        if (!matches_next(token, &phrase))
            return false;
    }
    *at = token;
    return true;
}

const RouxToken *roux_token_after(const RouxToken *token)
{
    return token + token->to_close + 1;
}

bool roux_token_holds(const RouxToken *open, const char *choices)
{
    for (const RouxToken *at = open + 1; at < open + open->to_close; at = roux_token_after(at)) {
        if (roux_token_is(at, choices))
            return true;
    }
    return false;
}

bool roux_token_is_name(const RouxToken *token)
{
    return token->kind == ROUX_TOKEN_WORD || token->kind == ROUX_TOKEN_QUOTED_NAME;
}

char *roux_token_unquote(const RouxToken *token)
{
    if (token->kind == ROUX_TOKEN_WORD)
        return g_strndup(token->text, token->length);
    const char *close = token->text + token->length - 1;
    GString *name = g_string_sized_new(token->length);
    for (const char *at = token->text + 1; at < close; at += *at == *close ? 2 : 1)
        g_string_append_c(name, *at);
    return g_string_free(name, FALSE);
}

char *roux_token_name(const RouxToken *token, const RouxDialect *dialect)
{
    g_autofree char *name = roux_token_unquote(token);
    if (token->kind == ROUX_TOKEN_WORD || dialect->names_ignore_case)
        return g_ascii_strdown(name, -1);
    return g_steal_pointer(&name);
}
