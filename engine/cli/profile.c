#include "cli/profile.h"

#include <math.h>

#include "base/text.h"
#include "base/value.h"
#include "cli/terminal.h"
#include "roux/options.h"

static void append_value(GString *out, const json_t *json)
{
    g_autoptr(GString) printed = g_string_new(NULL);
    RouxValue value;
    roux_value_from_json(json, &value);
    roux_value_print(printed, &value);
    g_autofree char *shown = roux_excerpt(printed->str, printed->len);
    g_string_append(out, *shown ? shown : "\"\"");
}

static void append_count(GString *out, const json_t *object, const char *member)
{
    g_autofree char *count = roux_count_text(roux_options_integer(object, member, 0));
    g_string_append(out, count);
}

static void append_top(GString *out, const json_t *top)
{
    for (size_t i = 0; i < json_array_size(top); i++) {
        g_string_append(out, i ? ", " : "\n  top        ");
        append_value(out, json_object_get(json_array_get(top, i), "value"));
        g_string_append(out, " (");
        append_count(out, json_array_get(top, i), "count");
        g_string_append(out, ")");
    }
}

static void append_histogram(GString *out, const json_t *bins, const char *type)
{
    static const char *const bars[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    enum { TALLEST = G_N_ELEMENTS(bars) - 1 };
    int64_t most = 1;
    if (json_array_size(bins) < 2)
        return;
    for (size_t i = 0; i < json_array_size(bins); i++)
        most = MAX(most, roux_options_integer(json_array_get(bins, i), "count", 0));
    g_string_append(out, "\n  histogram  ");
    for (size_t i = 0; i < json_array_size(bins); i++) {
        int64_t count = roux_options_integer(json_array_get(bins, i), "count", 0);
        g_string_append(out, bars[(count * TALLEST + most - 1) / most]);
    }
    if (g_str_equal(type, "text") || g_str_equal(type, "blob")) {
        g_string_append(out, " of lengths, from ");
        append_count(out, json_array_get(bins, 0), "from");
    }
}

static void print_column(const json_t *column)
{
    const char *name = roux_options_text(column, "name", "");
    const char *type = roux_options_text(column, "type", "");
    const json_t *meaning = json_object_get(column, "meaning");
    g_autoptr(GString) label = g_string_new(NULL);
    g_autoptr(GString) out = g_string_new(type);
    g_string_append(out, "\n  nulls      ");
    append_count(out, column, "nulls");
    g_string_append(out, " of ");
    append_count(out, column, "rows");
    g_string_append(out, "\n  distinct   ");
    g_string_append(out, roux_options_boolean(column, "distinct_is_exact", true) ? "" : "about ");
    append_count(out, column, "distinct");
    if (!json_is_null(json_object_get(column, "min"))) {
        append_value(g_string_append(out, "\n  range      "), json_object_get(column, "min"));
        append_value(g_string_append(out, " to "), json_object_get(column, "max"));
    }
    append_top(out, json_object_get(column, "top"));
    append_histogram(out, json_object_get(column, "histogram"), type);
    if (json_is_object(meaning)) /* rounded down, so that 100% means all */
        g_string_append_printf(
            out, "\n  seems      %s (%.0f%%)", roux_options_text(meaning, "name", ""),
            floor(json_real_value(json_object_get(meaning, "share")) * 100 + 1e-9));
    roux_append_printable(label, name, strlen(name));
    roux_print_labelled(stdout, ROUX_GREEN, g_string_append(label, ":")->str, out->str);
}

void roux_print_profile(const json_t *columns)
{
    for (size_t i = 0; i < json_array_size(columns); i++)
        print_column(json_array_get(columns, i));
}
