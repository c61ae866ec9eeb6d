#include "notebook/dateid.h"

#include <string.h>

#include "base/calendar.h"
#include "notebook/query.h"

static const char opening[] = "<DATEID";

/* Appends the date of the macro at `at`, and gives the byte after it. */
static const char *expand_one(const char *at, int64_t today, GString *out, RouxError **err)
{
    at += strlen(opening);
    at += strspn(at, " ");
    int64_t n_days = 0;
    if (*at == '-' || *at == '+') {
        const char *digits = at + 1 + strspn(at + 1, " ");
        size_t n_digits = strspn(digits, G_CSET_DIGITS);
        n_days = (int64_t)MIN(g_ascii_strtoull(digits, NULL, 10), INT32_MAX);
        n_days = *at == '-' ? -n_days : n_days;
        at = n_digits ? digits + n_digits + strspn(digits + n_digits, " ") : at;
    }
    if (*at != '>') {
        roux_error_set(err, ROUX_ERROR_SQL, "a <DATEID> is misspelt");
        roux_error_hint(err,
                        "Write <DATEID> for today, or add whole days: <DATEID-7>, <DATEID+1>.");
        return NULL;
    }
    if (today + n_days < ROUX_MIN_DAY || today + n_days > ROUX_MAX_DAY) {
        roux_error_set(err, ROUX_ERROR_SQL, "a <DATEID> is outside the years 1 to 9999");
        return NULL;
    }
    roux_date_print(out, today + n_days);
    return at + 1;
}

typedef struct {
    const RouxCell *cell;
    int64_t today;
    RouxRewrite *rewrite;
    bool *found;
} Expansion;

static void replace(const Expansion *expansion, const char *start, const char *end, GString *text)
{
    const char *sql = expansion->cell->source.text;
    roux_rewrite_replace(expansion->rewrite, (RouxSpan){(size_t)(start - sql), (size_t)(end - sql)},
                         text->str);
    *expansion->found = true;
}

/* Between quotes the case is free, since '<dateid>' would quietly match nothing. */
static const char *find_between_quotes(const char *at, const char *end)
{
    for (; (at = memchr(at, '<', (size_t)(end - at))); at++)
        if (g_ascii_strncasecmp(at, opening, strlen(opening)) == 0)
            return at;
    return NULL;
}

static bool expand_quoted(const Expansion *expansion, const RouxToken *token, RouxError **err)
{
    const char *copied = token->text, *end = token->text + token->length;
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at; (at = find_between_quotes(copied, end));) {
        g_string_append_len(text, copied, at - copied);
        copied = expand_one(at, expansion->today, text, err);
        if (!copied)
            return roux_query_blame(expansion->cell, at - expansion->cell->source.text, err);
    }
    if (text->len)
        replace(expansion, token->text, end, g_string_append_len(text, copied, end - copied));
    return true;
}

/* Only what is wholly well-formed counts here, as day<DATEID may be a comparison. */
static void expand_bare(const Expansion *expansion, const RouxToken *word)
{
    g_autoptr(GString) text = g_string_new("'");
    const char *start = word->text - 1;
    const char *end =
        g_str_has_prefix(start, opening) ? expand_one(start, expansion->today, text, NULL) : NULL;
    if (end)
        replace(expansion, start, end, g_string_append_c(text, '\''));
}

bool roux_dateid_expand(const RouxNode *node, const GArray *tokens, int64_t today,
                        RouxRewrite *rewrite, bool *found, RouxError **err)
{
    Expansion expansion = {node->cell, today, rewrite, found};
    for (size_t i = 1; i < tokens->len; i++) {
        const RouxToken *token = &g_array_index(tokens, RouxToken, i);
        bool is_quoted = token->kind == ROUX_TOKEN_STRING || token->kind == ROUX_TOKEN_QUOTED_NAME;
        if (is_quoted && !expand_quoted(&expansion, token, err))
            return false;
        if (roux_token_is(token, "dateid"))
            expand_bare(&expansion, token);
    }
    return true;
}
