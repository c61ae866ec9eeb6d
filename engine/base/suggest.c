#include "base/suggest.h"

#include <string.h>

enum { MAX_COMPARED_BYTES = 128, MAX_LISTED_NAMES = 12 };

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
