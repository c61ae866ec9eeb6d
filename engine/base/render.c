#include "base/render.h"

#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "base/text.h"
#include "base/value.h"

typedef struct {
    GString *text;
    size_t width;
    const char *style; /* an ANSI attribute; may be NULL */
} Cell;

static Cell cell_new(const char *bytes, size_t length, const char *style)
{
    GString *text = g_string_new(NULL);
    roux_append_printable(text, bytes, length);
    return (Cell){text, roux_display_width(text->str, text->len), style};
}

static Cell cell_of_value(RouxValue value)
{
    if (value.is_null)
        return cell_new("NULL", 4, "2");
    g_autoptr(GString) printed = g_string_new(NULL);
    roux_value_print(printed, &value);
    return cell_new(printed->str, printed->len, NULL);
}

static void append_table_row(GString *out, const RouxSchema *schema, const Cell *cells,
                             const size_t *widths, bool colour)
{
    size_t gap = 0; /* spaces are owed, not written, so that no line ends in them */
    for (size_t i = 0; i < schema->n_fields; i++) {
        bool to_right = roux_kind_is_number(schema->fields[i].type.kind);
        size_t padding = widths[i] - cells[i].width;
        gap += to_right ? padding : 0;
        for (; gap > 0 && cells[i].text->len; gap--)
            g_string_append_c(out, ' ');
        if (colour && cells[i].style)
            g_string_append_printf(out, "\033[%sm%s\033[0m", cells[i].style, cells[i].text->str);
        else
            g_string_append(out, cells[i].text->str);
        gap += (to_right ? 0 : padding) + 2;
    }
    g_string_append_c(out, '\n');
}

void roux_render_table(GString *out, const RouxBatch *batch, size_t n_rows, bool colour)
{
    enum { HEADER, RULE, FIRST_ROW };
    size_t n = batch->schema->n_fields, n_lines = FIRST_ROW + MIN(n_rows, batch->n_rows);
    if (n == 0)
        return;
    g_autofree Cell *cells = g_new0(Cell, n * n_lines);
    g_autofree size_t *widths = g_new0(size_t, n);
    for (size_t i = 0; i < n; i++) {
        const char *name = batch->schema->fields[i].name;
        cells[HEADER * n + i] = cell_new(name, strlen(name), "1");
        for (size_t line = FIRST_ROW; line < n_lines; line++)
            cells[line * n + i] =
                cell_of_value(roux_column_value(&batch->columns[i], line - FIRST_ROW));
        for (size_t line = 0; line < n_lines; line++)
            widths[i] = MAX(widths[i], cells[line * n + i].width);
        g_autofree char *rule = g_strnfill(widths[i], '-');
        cells[RULE * n + i] = cell_new(rule, widths[i], "2");
    }
    for (size_t line = 0; line < n_lines; line++)
        append_table_row(out, batch->schema, &cells[line * n], widths, colour);
    for (size_t i = 0; i < n * n_lines; i++)
        g_string_free(cells[i].text, true);
}

/* Whether the character at `at`, first or last in its field, would be trimmed when read. */
static bool is_trimmed(const char *at, const char *end)
{
    gunichar c = at ? g_utf8_get_char_validated(at, end - at) : 0;
    return g_unichar_isspace(c) || c == 0xFEFF;
}

static bool needs_quotes(const char *bytes, size_t length, RouxCsvStyle style)
{
    const char *end = bytes + length;
    if (length == 0)
        return true;
    for (const char *at = bytes; at < end; at++)
        if (*at == style.delimiter || *at == style.quote || *at == '\n' || *at == '\r')
            return true;
    if (g_ascii_isgraph(bytes[0]) && g_ascii_isgraph(end[-1]))
        return false;
    return is_trimmed(bytes, end) || is_trimmed(g_utf8_find_prev_char(bytes, end), end);
}

void roux_render_csv_text(GString *out, const char *bytes, size_t length, RouxCsvStyle style)
{
    if (!needs_quotes(bytes, length, style)) {
        g_string_append_len(out, bytes, (gssize)length);
        return;
    }
    g_string_append_c(out, style.quote);
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == style.quote)
            g_string_append_c(out, style.quote);
        g_string_append_c(out, bytes[i]);
    }
    g_string_append_c(out, style.quote);
}

void roux_render_csv_header(GString *out, const RouxSchema *schema, RouxCsvStyle style)
{
    for (size_t i = 0; i < schema->n_fields; i++) {
        if (i)
            g_string_append_c(out, style.delimiter);
        roux_render_csv_text(out, schema->fields[i].name, strlen(schema->fields[i].name), style);
    }
    g_string_append_c(out, '\n');
}

void roux_render_csv_row(GString *out, const RouxBatch *batch, size_t row, RouxCsvStyle style)
{
    for (size_t i = 0; i < batch->schema->n_fields; i++) {
        if (i)
            g_string_append_c(out, style.delimiter);
        RouxValue value = roux_column_value(&batch->columns[i], row);
        if (!value.is_null && value.type.kind == ROUX_TEXT) {
            roux_render_csv_text(out, value.text.bytes, value.text.length, style);
            continue;
        }
        size_t start = out->len;
        roux_value_print(out, &value);
        if (memchr(out->str + start, style.delimiter, out->len - start)) {
            g_string_insert_c(out, (gssize)start, style.quote);
            g_string_append_c(out, style.quote);
        }
    }
    g_string_append_c(out, '\n');
}

void roux_render_json_text(GString *out, const char *bytes, size_t length)
{
    g_string_append_c(out, '"');
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)bytes[i];
        if (c == '\n') {
            g_string_append(out, "\\n");
        } else if (c < ' ') {
            g_string_append_printf(out, "\\u%04x", c);
        } else {
            if (c == '"' || c == '\\')
                g_string_append_c(out, '\\');
            g_string_append_c(out, bytes[i]);
        }
    }
    g_string_append_c(out, '"');
}

static void append_json_value(GString *out, const RouxValue *value)
{
    RouxKind kind = value->type.kind;
    if (value->is_null) {
        g_string_append(out, "null");
    } else if (kind == ROUX_TEXT) {
        roux_render_json_text(out, value->text.bytes, value->text.length);
    } else if (kind <= ROUX_DECIMAL && (kind != ROUX_DOUBLE || isfinite(value->f64))) {
        roux_value_print(out, value);
    } else if (kind == ROUX_TIMESTAMP || kind == ROUX_TIMESTAMPTZ) {
        g_string_append_c(out, '"');
        roux_timestamp_print(out, value->i64, 'T');
        g_string_append(out, kind == ROUX_TIMESTAMPTZ ? "Z\"" : "\"");
    } else {
        g_string_append(out, kind == ROUX_BLOB ? "\"\\" : "\""); /* escapes the \ of \x */
        roux_value_print(out, value);
        g_string_append_c(out, '"');
    }
}

void roux_render_json_row(GString *out, const RouxBatch *batch, size_t row)
{
    g_string_append_c(out, '{');
    for (size_t i = 0; i < batch->schema->n_fields; i++) {
        const char *name = batch->schema->fields[i].name;
        RouxValue value = roux_column_value(&batch->columns[i], row);
        if (i)
            g_string_append_c(out, ',');
        roux_render_json_text(out, name, strlen(name));
        g_string_append_c(out, ':');
        append_json_value(out, &value);
    }
    g_string_append_c(out, '}');
}

void roux_render_json_values(GString *out, const RouxBatch *batch, size_t row)
{
    g_string_append_c(out, '[');
    for (size_t i = 0; i < batch->schema->n_fields; i++) {
        RouxValue value = roux_column_value(&batch->columns[i], row);
        append_json_value(i ? g_string_append_c(out, ',') : out, &value);
    }
    g_string_append_c(out, ']');
}

static void append_json_members(GString *out, const json_t *json)
{
    const char *separator = "";
    for (size_t i = 0; i < json_array_size(json); i++, separator = ",")
        roux_render_json(g_string_append(out, separator), json_array_get(json, i));
    json_t *object = (json_t *)json;
    for (void *at = json_object_iter(object); at;
         at = json_object_iter_next(object, at), separator = ",") {
        const char *key = json_object_iter_key(at);
        roux_render_json_text(g_string_append(out, separator), key, strlen(key));
        roux_render_json(g_string_append_c(out, ':'), json_object_iter_value(at));
    }
}

void roux_render_json(GString *out, const json_t *json)
{
    RouxValue value;
    if (roux_value_from_json(json, &value)) {
        append_json_value(out, &value);
        return;
    }
    append_json_members(g_string_append_c(out, json_is_array(json) ? '[' : '{'), json);
    g_string_append_c(out, json_is_array(json) ? ']' : '}');
}
