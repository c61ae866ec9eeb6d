#include "base/text.h"

#include "base/bom.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum { MAX_COMPARED_BYTES = 128, MAX_LISTED_NAMES = 12, EXCERPT_BYTES = 60, SUFFIX_BYTES = 7 };

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t n = strlen(a), m = strlen(b);
    if (n >= MAX_COMPARED_BYTES || m >= MAX_COMPARED_BYTES)
        return SIZE_MAX;
    size_t rows[3][MAX_COMPARED_BYTES] = {0};
    for (size_t j = 0; j <= m; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= n; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= m; j++) {
            bool differ = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[n % 3][m];
}

const char *roux_nearest_name(const char *typed, const char *const *names, size_t n)
{
    const char *nearest = NULL;
    size_t limit = MAX(strlen(typed) / 3, 1) + 1;
    for (size_t i = 0; i < n; i++) {
        size_t distance = edit_distance(typed, names[i]);
        if (distance < limit) {
            nearest = names[i];
            limit = distance;
        }
    }
    return nearest;
}

const char *roux_nearest_column(const RouxSchema *schema, const char *typed)
{
    g_autofree const char **names = g_new(const char *, schema->n_fields);
    for (size_t i = 0; i < schema->n_fields; i++)
        names[i] = schema->fields[i].name;
    return roux_nearest_name(typed, names, schema->n_fields);
}

bool roux_error_suggest(RouxError **err, const char *typed, const char *const *names, size_t n)
{
    const char *nearest = roux_nearest_name(typed, names, n);
    if (nearest)
        return roux_error_hint(err, "Did you mean \"%s\"?", nearest);
    if (n == 0)
        return false;
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(n, MAX_LISTED_NAMES); i++)
        g_string_append_printf(list, "%s\"%s\"", i ? ", " : "", names[i]);
    if (n > MAX_LISTED_NAMES)
        g_string_append_printf(list, " and %zu more", n - MAX_LISTED_NAMES);
    return roux_error_hint(err, "Choose from %s.", list->str);
}

char *roux_hash(const void *bytes, size_t length)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, length);
    return g_strdup_printf("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

char *roux_hash_json(const json_t *json)
{
    g_autofree char *text = json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    return roux_hash(text, text ? strlen(text) : 0);
}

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

char *roux_read_script(const char *dir, const char *path, RouxError **err)
{
    g_autofree char *full_path =
        g_path_is_absolute(path) || !dir ? g_strdup(path) : g_build_filename(dir, path, NULL);
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    gsize length;
    if (!g_file_get_contents(full_path, &text, &length, &error)) {
        if (error->code == G_FILE_ERROR_NOENT)
            roux_error_set(err, ROUX_ERROR_NOT_FOUND, "file \"%s\" does not exist", path);
        else
            roux_error_take_glib(err, ROUX_ERROR_IO, g_steal_pointer(&error));
        return NULL;
    }
    const char *invalid;
    if (!g_utf8_validate_len(text, length, &invalid)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "file \"%s\" is not UTF-8 text", path);
        roux_error_at(err, path, roux_line_at(text, (size_t)(invalid - text)));
        roux_error_hint(err, "Save it with the encoding UTF-8.");
        return NULL;
    }
    return g_strdup(text + roux_bom_length(text, length));
}
