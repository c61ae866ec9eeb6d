/* LIKE and REGEXP. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <sqlite3.h>
#include <string.h>

#include "base/text.h"
#include "eventstore/query/scalar.h"

/* SQLite matches a boolean as its number. */
static RouxDatum subject_of(RouxScalars *self, RouxDatum datum)
{
    return roux_scalar_text(self,
                            datum.kind == ROUX_DATUM_BOOLEAN ? roux_scalar_number(datum) : datum);
}

/* Whether a text holds the first two of the pattern's plain characters, in either case, as any
 * match must. Most texts fail this at a fraction of the cost of a match. */
static bool may_be_like(RouxDatum text, RouxDatum pattern)
{
    const char *run = pattern.bytes, *end = pattern.bytes + pattern.length;
    while (run < end && (*run == '%' || *run == '_'))
        run++;
    size_t length = 0;
    while (length < 2 && run + length < end && run[length] && !strchr("%_", run[length]))
        length++;
    bool found = length < 2;
    for (size_t i = 0; length == 2 && i + 1 < text.length; i++)
        found |= (((text.bytes[i] ^ run[0]) | (text.bytes[i + 1] ^ run[1])) & ~0x20) == 0;
    return found;
}

RouxDatum roux_scalar_like(RouxScalars *self, const RouxDatum *args)
{
    if (args[0].kind == ROUX_DATUM_NULL || args[1].kind == ROUX_DATUM_NULL)
        return (RouxDatum){0};
    RouxDatum text = subject_of(self, args[0]), pattern = subject_of(self, args[1]);
    enum { MAX_PATTERN_BYTES = 50000 }; /* SQLite's own, as its matching recurses */
    if (pattern.length > MAX_PATTERN_BYTES)
        return roux_scalar_fault(self, "a LIKE pattern is over %d bytes", MAX_PATTERN_BYTES);
    if (!may_be_like(text, pattern))
        return roux_datum_i64(ROUX_DATUM_BOOLEAN, false);
    GString *both = g_string_truncate(self->scratch, 0);
    g_string_append_c(g_string_append_len(both, pattern.bytes, pattern.length), '\0');
    g_string_append_len(both, text.bytes, text.length);
    return roux_datum_i64(ROUX_DATUM_BOOLEAN,
                          sqlite3_strlike(both->str, both->str + pattern.length + 1, 0) == 0);
}

/* The pattern that an expression last had. */
typedef struct {
    GString *source;
    pcre2_code *code; /* NULL if it is not valid */
    int problem;
    pcre2_match_data *match;
} Regexp;

static void regexp_free(void *data)
{
    Regexp *regexp = data;
    pcre2_match_data_free(regexp->match);
    pcre2_code_free(regexp->code);
    g_string_free(regexp->source, true);
    g_free(regexp);
}

static const Regexp *compile(RouxPrepared *prepared, RouxDatum pattern)
{
    Regexp *regexp = prepared->object;
    if (regexp && regexp->source->len == pattern.length &&
        (!pattern.length || memcmp(regexp->source->str, pattern.bytes, pattern.length) == 0))
        return regexp;
    g_clear_pointer(&prepared->object, regexp_free);
    regexp = g_new0(Regexp, 1);
    *prepared = (RouxPrepared){regexp, regexp_free};
    PCRE2_SIZE offset;
    regexp->source = g_string_new_len(pattern.bytes, pattern.length);
    regexp->code = pcre2_compile((PCRE2_SPTR)regexp->source->str, pattern.length,
                                 PCRE2_MATCH_INVALID_UTF | PCRE2_DOLLAR_ENDONLY, &regexp->problem,
                                 &offset, NULL);
    regexp->match = pcre2_match_data_create(1, NULL);
    if (regexp->code)
        pcre2_jit_compile(regexp->code, PCRE2_JIT_COMPLETE);
    return regexp;
}

static int match(const Regexp *regexp, RouxDatum text, uint32_t options)
{
    return pcre2_match(regexp->code, (PCRE2_SPTR)(text.length ? text.bytes : ""), text.length, 0,
                       options, regexp->match, NULL);
}

RouxDatum roux_scalar_regexp(RouxScalars *self, const RouxExpr *expr, const RouxDatum *args)
{
    if (args[0].kind == ROUX_DATUM_NULL || args[1].kind == ROUX_DATUM_NULL)
        return (RouxDatum){0};
    RouxDatum text = subject_of(self, args[0]), pattern = subject_of(self, args[1]);
    const Regexp *regexp = compile(roux_scalars_prepared(self, expr), pattern);
    int status = regexp->code ? match(regexp, text, 0) : 0;
    if (status == PCRE2_ERROR_JIT_STACKLIMIT)
        status = match(regexp, text, PCRE2_NO_JIT);
    if (regexp->code && status >= PCRE2_ERROR_NOMATCH)
        return roux_datum_i64(ROUX_DATUM_BOOLEAN, status >= 0);
    PCRE2_UCHAR message[128];
    pcre2_get_error_message(regexp->code ? status : regexp->problem, message, sizeof message);
    g_autofree char *shown = roux_excerpt(pattern.bytes, pattern.length);
    return roux_scalar_fault(self, "regular expression \"%s\": %s", shown, (const char *)message);
}
