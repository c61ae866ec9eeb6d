/* Replaces spans of a statement, and maps positions back. */
#include <string.h>

#include "sql/sql.h"

typedef struct {
    RouxSpan span;
    char *text;
    RouxSpan placed; /* in the rewritten text */
} Replacement;

struct RouxRewrite {
    const char *sql;
    RouxSpan statement;
    GArray *replacements;
    char *text; /* NULL until it is asked for */
};

static void replacement_clear(void *replacement)
{
    g_free(((Replacement *)replacement)->text);
}

RouxRewrite *roux_rewrite_new(const char *sql, RouxSpan statement)
{
    RouxRewrite *rewrite = g_new(RouxRewrite, 1);
    *rewrite = (RouxRewrite){
        .sql = sql,
        .statement = statement,
        .replacements = g_array_new(FALSE, FALSE, sizeof(Replacement)),
    };
    g_array_set_clear_func(rewrite->replacements, replacement_clear);
    return rewrite;
}

void roux_rewrite_replace(RouxRewrite *rewrite, RouxSpan span, const char *text)
{
    g_assert(rewrite->statement.start <= span.start && span.end <= rewrite->statement.end);
    Replacement replacement = {.span = span, .text = g_strdup(text)};
    g_array_append_val(rewrite->replacements, replacement);
    g_clear_pointer(&rewrite->text, g_free);
}

static int compare_places(const void *a, const void *b)
{
    RouxSpan left = ((const Replacement *)a)->span;
    RouxSpan right = ((const Replacement *)b)->span;
    if (left.start != right.start)
        return left.start < right.start ? -1 : 1;
    return (left.end > right.end) - (left.end < right.end);
}

static bool is_sticky(char c)
{
    return g_ascii_isalnum(c) || (unsigned char)c >= 0x80 || (c && strchr("_$'\"`", c));
}

/* Keeps LIMIT:n from becoming LIMIT5. */
static void keep_apart(GString *text, char next)
{
    if (text->len && is_sticky(text->str[text->len - 1]) && is_sticky(next))
        g_string_append_c(text, ' ');
}

const char *roux_rewrite_text(RouxRewrite *rewrite)
{
    if (rewrite->text)
        return rewrite->text;
    g_array_sort(rewrite->replacements, compare_places);
    GString *text = g_string_new(NULL);
    size_t copied = rewrite->statement.start;
    for (unsigned i = 0; i < rewrite->replacements->len; i++) {
        Replacement *replacement = &g_array_index(rewrite->replacements, Replacement, i);
        g_assert(copied <= replacement->span.start);
        g_string_append_len(text, rewrite->sql + copied,
                            (gssize)(replacement->span.start - copied));
        copied = replacement->span.end;

        replacement->placed.start = text->len;
        keep_apart(text, replacement->text[0]);
        g_string_append(text, replacement->text);
        if (copied < rewrite->statement.end)
            keep_apart(text, rewrite->sql[copied]);
        replacement->placed.end = text->len;
    }
    g_string_append_len(text, rewrite->sql + copied, (gssize)(rewrite->statement.end - copied));
    rewrite->text = g_string_free(text, FALSE);
    return rewrite->text;
}

size_t roux_rewrite_origin(RouxRewrite *rewrite, size_t offset)
{
    roux_rewrite_text(rewrite);
    size_t origin = rewrite->statement.start + offset;
    for (unsigned i = 0; i < rewrite->replacements->len; i++) {
        const Replacement *replacement = &g_array_index(rewrite->replacements, Replacement, i);
        if (offset < replacement->placed.start)
            break;
        if (offset < replacement->placed.end)
            return replacement->span.start;
        origin = replacement->span.end + (offset - replacement->placed.end);
    }
    return MIN(origin, rewrite->statement.end);
}

void roux_rewrite_free(RouxRewrite *rewrite)
{
    if (!rewrite)
        return;
    g_array_unref(rewrite->replacements);
    g_free(rewrite->text);
    g_free(rewrite);
}
