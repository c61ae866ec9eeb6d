/* Cuts SQL into tokens, as the dialect's database would. Spaces and comments are dropped. */
#ifndef ROUX_SQL_LEXER_H
#define ROUX_SQL_LEXER_H

#include "base/base.h"
#include "roux/dialect.h"

/* How deep brackets may nest, so that whatever walks the tokens may recurse. */
enum { ROUX_SQL_MAX_DEPTH = 1000 };

typedef enum {
    ROUX_TOKEN_END,
    ROUX_TOKEN_WORD, /* a keyword or a bare name */
    ROUX_TOKEN_QUOTED_NAME,
    ROUX_TOKEN_STRING,
    ROUX_TOKEN_NUMBER,
    ROUX_TOKEN_PARAM,  /* :name */
    ROUX_TOKEN_SYMBOL, /* an operator or a punctuation mark */
} RouxTokenKind;

typedef struct {
    RouxTokenKind kind;
    unsigned to_close; /* for a ( or [ that is closed, how many tokens later; otherwise 0 */
    const char *text;  /* points into the SQL, and includes any quotes */
    size_t length;
} RouxToken;

/* RouxToken items, the last being ROUX_TOKEN_END. They borrow from `sql`. Fails, with the SQL and
 * the position, on an unclosed string, name or comment, and past ROUX_SQL_MAX_DEPTH. */
GArray *roux_sql_tokenize(const RouxDialect *dialect, const char *sql, RouxError **err);

/* Whether the token is one of these lower-case words or symbols, which spaces separate. */
bool roux_token_is(const RouxToken *token, const char *choices);
/* Moves past a phrase, such as "if not exists", if all of it is there. */
bool roux_token_skip(const RouxToken **at, const char *phrase);
/* The next token at the same depth: past the whole group, if this one opens a group. */
const RouxToken *roux_token_after(const RouxToken *token);

/* Whether one of these stands in the group that `open` opens, and not in a group within it. */
bool roux_token_holds(const RouxToken *open, const char *choices);
bool roux_token_is_name(const RouxToken *token);
/* A name, or a plain string, as it is spelt but without its quotes. */
char *roux_token_unquote(const RouxToken *token);
/* The same, in lower case where the dialect ignores case, so that equal names compare equal. */
char *roux_token_name(const RouxToken *token, const RouxDialect *dialect);

#endif
