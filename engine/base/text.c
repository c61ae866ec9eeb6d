#include "base/text.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"

enum { EXCERPT_BYTES = 60, SUFFIX_BYTES = 7 };

/* The longest start of at most `max_bytes` that does not split a character. */
static size_t whole_characters(const char *bytes, size_t length, size_t max_bytes)
{
    if (length <= max_bytes)
        return length;
    while (max_bytes > 0 && (bytes[max_bytes] & 0xC0) == 0x80)
        max_bytes--;
    return max_bytes;
}

char *roux_name_with_hash(const char *name, const char *seed, size_t max_bytes)
{
    size_t room = max_bytes ? max_bytes - SUFFIX_BYTES : SIZE_MAX;
    g_autofree char *hash = roux_hash(seed, strlen(seed));
    return g_strdup_printf("%.*s_%.6s", (int)whole_characters(name, strlen(name), room), name,
                           hash);
}

void roux_append_printable(GString *out, const char *bytes, size_t length)
{
    for (const char *at = bytes, *end = bytes + length; at < end;) {
        gunichar c = g_utf8_get_char_validated(at, end - at);
        if (g_unichar_validate(c) && !g_unichar_iscntrl(c)) {
            g_string_append_unichar(out, c);
            at = g_utf8_next_char(at);
            continue;
        }
        unsigned char byte = (unsigned char)*at++;
        const char *escape = byte == '\n' ? "\\n" : byte == '\r' ? "\\r" : byte == '\t' ? "\\t" : 0;
        if (escape)
            g_string_append(out, escape);
        else
            g_string_append_printf(out, "\\x%02x", byte);
    }
}

size_t roux_display_width(const char *text, size_t length)
{
    size_t width = 0;
    for (const char *at = text; at < text + length; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        width += g_unichar_iszerowidth(c) ? 0 : 1 + (size_t)g_unichar_iswide(c);
    }
    return width;
}

char *roux_excerpt(const char *bytes, size_t length)
{
    GString *out = g_string_new(NULL);
    size_t shown = whole_characters(bytes, length, EXCERPT_BYTES);
    roux_append_printable(out, bytes, shown);
    if (shown < length)
        g_string_append(out, "...");
    return g_string_free(out, false);
}

bool roux_is_utf8(const char *bytes, size_t length)
{
    const char *end = bytes + length;
    while (!g_utf8_validate_len(bytes, (size_t)(end - bytes), &bytes)) {
        if (*bytes++)
            return false;
    }
    return true;
}

/* GLib would fold all bad bytes alike, and read on past one that ends the name. */
char *roux_fold_case(const char *name)
{
    return g_utf8_validate(name, -1, NULL) ? g_utf8_casefold(name, -1) : g_strdup(name);
}

char *roux_count_text(int64_t count)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%" PRId64, count);
    for (gssize at = (gssize)out->len - 3; at > (count < 0); at -= 3)
        g_string_insert_c(out, at, ',');
    return g_string_free(out, false);
}

char *roux_count_of(int64_t count, const char *one, const char *several)
{
    g_autofree char *number = roux_count_text(count);
    return g_strjoin(" ", number, count == 1 ? one : several, NULL);
}

long roux_line_at(const char *text, size_t offset)
{
    long line = 1;
    for (size_t i = 0; i < offset && text[i]; i++)
        line += text[i] == '\n';
    return line;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void roux_sort_texts(GPtrArray *texts)
{
    g_ptr_array_sort(texts, compare_texts);
}
