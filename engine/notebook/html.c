#include "notebook/html.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/value.h"
#include "sql/lexer.h"

enum { MAX_ALIGNED_BYTES = 20, LONG_TEXT_BYTES = 60 };

static const char keywords[] =
    "all and any as asc between by case cast cross current desc distinct else end escape except "
    "exists false fetch filter first following from full group having ilike in inner intersect "
    "interval is join last lateral left like limit materialized natural not null nulls offset on "
    "only or order outer over partition preceding range recursive regexp right row rows select "
    "then true unbounded union using values when where window with within";

static void append_escaped(GString *out, const char *bytes, size_t length)
{
    static const char *const entities[128] = {
        ['<'] = "&lt;",   ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;",
        ['\''] = "&#39;", ['\n'] = "\n",  ['\t'] = "\t",
    };
    size_t start = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)bytes[i];
        if (c < G_N_ELEMENTS(entities) && entities[c]) {
            bool is_crlf = c == '\n' && i > start && bytes[i - 1] == '\r';
            roux_append_printable(out, bytes + start, i - start - is_crlf);
            g_string_append(out, entities[c]);
            start = i + 1;
        }
    }
    roux_append_printable(out, bytes + start, length - start);
}

void roux_html_text(GString *out, const char *text)
{
    append_escaped(out, text, strlen(text));
}

static void append_span(GString *out, const char *class, const char *bytes, size_t length)
{
    if (class)
        g_string_append_printf(out, "<span class=\"%s\">", class);
    append_escaped(out, bytes, length);
    if (class)
        g_string_append(out, "</span>");
}

static const char *class_of(const RouxToken *token)
{
    switch (token->kind) {
    case ROUX_TOKEN_WORD:
        return roux_token_is(token, keywords) ? "keyword" : NULL;
    case ROUX_TOKEN_STRING:
        return "string";
    case ROUX_TOKEN_NUMBER:
    case ROUX_TOKEN_PARAM:
        return "constant";
    default:
        return NULL;
    }
}

/* A page does not know the database. Between them, these read the strings and names of all. */
static GArray *tokenize_any(const char *sql)
{
    static const RouxDialect most = {
        .backtick_names = true, .dollar_strings = true, .escape_strings = true};
    static const RouxDialect rest = {.backtick_names = true,
                                     .bracket_names = true,
                                     .backslash_strings = true,
                                     .hash_comments = true};
    GArray *tokens = roux_sql_tokenize(&most, sql, NULL);
    return tokens ? tokens : roux_sql_tokenize(&rest, sql, NULL);
}

void roux_html_sql(GString *out, const char *sql)
{
    g_autoptr(GArray) tokens = tokenize_any(sql);
    const char *at = sql;
    for (size_t i = 0; tokens && i < tokens->len; i++) {
        const RouxToken *token = &g_array_index(tokens, RouxToken, i);
        size_t gap = (size_t)(token->text - at);
        append_span(out, strspn(at, " \t\r\n") < gap ? "comment" : NULL, at, gap);
        append_span(out, class_of(token), token->text, token->length);
        at = token->text + token->length;
    }
    roux_html_text(out, at);
}

/* The length of a printed number from its point on. */
static size_t fraction_length(const GString *number)
{
    return number->len - strcspn(number->str, ".");
}

static size_t longest_fraction(const RouxColumn *column, size_t n_rows, GString *scratch)
{
    size_t longest = 0;
    for (size_t row = 0; column->type.kind == ROUX_DOUBLE && row < n_rows; row++) {
        RouxValue value = roux_column_value(column, row);
        roux_value_print(g_string_truncate(scratch, 0), &value);
        longest = MAX(longest, fraction_length(scratch));
    }
    return MIN(longest, MAX_ALIGNED_BYTES);
}

static void append_cell(GString *out, const RouxValue *value, size_t fraction, GString *scratch)
{
    bool is_number = roux_kind_is_number(value->type.kind);
    if (value->is_null) {
        g_string_append_printf(out, "<td class=\"%snull\">NULL</td>", is_number ? "number " : "");
        return;
    }
    roux_value_print(g_string_truncate(scratch, 0), value);
    g_string_append(out, "<td");
    if (is_number || scratch->len > LONG_TEXT_BYTES)
        g_string_append_printf(out, " class=\"%s\"", is_number ? "number" : "long");
    /* The style sheet leaves room for these zeros, which lines up the decimal points. */
    if (fraction > fraction_length(scratch) && isfinite(value->f64))
        g_string_append_printf(out, " data-pad=\"%0*d\"",
                               (int)(fraction - fraction_length(scratch)), 0);
    g_string_append_c(out, '>');
    append_escaped(out, scratch->str, scratch->len);
    g_string_append(out, "</td>");
}

void roux_html_table(GString *out, const RouxBatch *batch, size_t n_rows)
{
    size_t n = batch->schema->n_fields;
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autofree size_t *fractions = g_new(size_t, n);
    n_rows = MIN(n_rows, batch->n_rows);

    g_string_append(out, "<table>\n<thead><tr>");
    for (size_t i = 0; i < n; i++) {
        bool is_number = roux_kind_is_number(batch->columns[i].type.kind);
        g_string_append(out, is_number ? "<th class=\"number\">" : "<th>");
        roux_html_text(out, batch->schema->fields[i].name);
        g_string_append(out, "</th>");
        fractions[i] = longest_fraction(&batch->columns[i], n_rows, scratch);
    }
    g_string_append(out, "</tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < n_rows; row++) {
        g_string_append(out, "<tr>");
        for (size_t i = 0; i < n; i++) {
            RouxValue value = roux_column_value(&batch->columns[i], row);
            append_cell(out, &value, fractions[i], scratch);
        }
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</tbody>\n</table>");
}
