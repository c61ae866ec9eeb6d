#include "connectors/files/write.h"

#include <string.h>

#include "base/bom.h"
#include "base/builder.h"
#include "base/date_format.h"
#include "base/reader.h"
#include "base/render.h"
#include "base/text.h"
#include "base/type.h"
#include "base/value.h"
#include "connectors/files/spelling.h"

enum { FLUSH_BYTES = 128 << 10 };

typedef struct {
    RouxSink *sink;
    const RouxFileSettings *settings;
    const RouxSchema *schema;
    const RouxMonitor *monitor;
    GString *out, *field, *scratch;
    RouxBuilder *json_row; /* one row, with its dates as text if they have a format */
    int64_t n_rows;
} Writer;

/* What the format leaves out of a time or a zone follows it, where reading will look for it. */
static void print_date(Writer *writer, const RouxValue *value)
{
    const char *format = writer->settings->date_format;
    roux_date_format_print(writer->field, format, value);
    if (value->type.kind == ROUX_DATE || roux_date_format_kind(format) != ROUX_DATE)
        return;
    size_t start = writer->field->len;
    roux_value_print(writer->field, value);
    g_string_erase(writer->field, (gssize)start, strlen("YYYY-MM-DD"));
}

static void print_text(Writer *writer, const char *text, size_t length)
{
    if (writer->settings->escape_formulas && roux_is_formula(text, length))
        g_string_append_c(writer->field, '\'');
    g_string_append_len(writer->field, text, (gssize)length);
}

static bool has_date_format(const RouxFileSettings *settings, RouxType type)
{
    return settings->date_format && roux_family_of(type.kind) == ROUX_FAMILY_DATE;
}

/* Into `writer->field`. */
static void print_value(Writer *writer, const RouxValue *value)
{
    const RouxFileSettings *settings = writer->settings;
    g_string_truncate(writer->field, 0);
    if (value->type.kind == ROUX_TEXT)
        print_text(writer, value->text.bytes, value->text.length);
    else if (has_date_format(settings, value->type))
        print_date(writer, value);
    else if (roux_family_of(value->type.kind) == ROUX_FAMILY_NUMBER &&
             settings->format != ROUX_FILE_JSON_LINES)
        roux_number_format_print(writer->field, settings->number_format, value);
    else
        roux_value_print(writer->field, value);
}

static bool fail_field(const Writer *writer, const char *problem, const char *hint, RouxError **err)
{
    g_autofree char *excerpt = roux_excerpt(writer->field->str, writer->field->len);
    roux_error_set(err, ROUX_ERROR_DATA, "\"%s\" %s", excerpt, problem);
    return roux_error_hint(err, "%s", hint);
}

static bool check_not_null_value(const Writer *writer, RouxError **err)
{
    const GString *field = writer->field;
    return field->len == 0 || !roux_file_is_null_value(writer->settings, field->str, field->len) ||
           fail_field(writer, "would read back as NULL", "Take it out of null_values.", err);
}

static bool put_field(Writer *writer, RouxError **err)
{
    const RouxFileSettings *settings = writer->settings;
    const GString *field = writer->field;
    if (settings->quote) {
        RouxCsvStyle style = {settings->delimiter, settings->quote};
        roux_render_csv_text(writer->out, field->str, field->len, style);
        return true;
    }
    const char *trimmed = field->str;
    size_t length = field->len;
    if (settings->trim)
        roux_trim_spaces(&trimmed, &length);
    if (length == 0 || length < field->len || memchr(field->str, settings->delimiter, length) ||
        memchr(field->str, '\n', length) || memchr(field->str, '\r', length))
        return fail_field(writer, "cannot be written without quotes",
                          "Leave the quote option out, or change the value.", err);
    g_string_append_len(writer->out, field->str, (gssize)length);
    return true;
}

static bool put_csv_value(Writer *writer, size_t column, const RouxValue *value, RouxError **err)
{
    const char *null_text = writer->settings->null_values[0];
    if (column > 0)
        g_string_append_c(writer->out, writer->settings->delimiter);
    if (value->is_null) {
        if (!null_text || !*null_text)
            return true;
        g_string_assign(writer->field, null_text);
        return put_field(writer, err);
    }
    print_value(writer, value);
    return check_not_null_value(writer, err) && put_field(writer, err);
}

static bool put_json_value(Writer *writer, size_t column, const RouxValue *value, RouxError **err)
{
    RouxColumnBuilder *out = &writer->json_row->columns[column];
    bool is_respelt = has_date_format(writer->settings, value->type);
    if (!value->is_null && (is_respelt || writer->settings->null_values[0])) {
        print_value(writer, value);
        if (!check_not_null_value(writer, err))
            return false;
    }
    if (is_respelt && !value->is_null)
        roux_append_bytes(out, writer->field->str, writer->field->len);
    else
        roux_append_value(out, value);
    return true;
}

static bool put_row(Writer *writer, const RouxBatch *batch, size_t row, RouxError **err)
{
    writer->n_rows++;
    for (size_t i = 0; i < writer->schema->n_fields; i++) {
        const RouxField *field = &writer->schema->fields[i];
        RouxValue given = roux_column_value(&batch->columns[i], row);
        RouxValue value = given;
        bool put = (roux_type_equal(given.type, field->type) ||
                    roux_value_cast(&given, field->type, writer->scratch, &value, err)) &&
                   (writer->json_row ? put_json_value : put_csv_value)(writer, i, &value, err);
        if (!put) {
            return roux_error_wrap(err, "cannot write row %" G_GINT64_FORMAT " of column \"%s\"",
                                   writer->n_rows, field->name);
        }
    }
    if (writer->json_row) {
        const RouxBatch *one_row = roux_builder_finish(writer->json_row, err);
        if (!one_row)
            return false;
        roux_render_json_row(writer->out, one_row, 0);
        roux_builder_reset(writer->json_row);
    }
    g_string_append_c(writer->out, '\n');
    return true;
}

static bool flush(Writer *writer, RouxError **err)
{
    bool written = roux_sink_write(writer->sink, writer->out->str, writer->out->len, err);
    g_string_truncate(writer->out, 0);
    return written && roux_monitor_check(writer->monitor, err);
}

static bool put_batch(void *data, const RouxBatch *batch, RouxError **err)
{
    Writer *writer = data;
    for (size_t row = 0; row < batch->n_rows; row++) {
        if (!put_row(writer, batch, row, err) ||
            (writer->out->len >= FLUSH_BYTES && !flush(writer, err)))
            return false;
    }
    return true;
}

/* Under the names UTF-16 and UTF-32, iconv writes a mark of its own. */
static bool needs_bom(const RouxFileSettings *settings)
{
    gsize length = 0;
    g_autofree char *marked =
        settings->encoding ? g_convert("\n", 1, settings->encoding, "UTF-8", NULL, &length, NULL)
                           : NULL;
    return settings->bom && !(marked && memchr(marked, 0xfe, length));
}

static bool put_head(Writer *writer, RouxError **err)
{
    const RouxFileSettings *settings = writer->settings;
    if (needs_bom(settings))
        g_string_append(writer->out, ROUX_BYTE_ORDER_MARK);
    for (int64_t i = 0; i < settings->skip_rows; i++) {
        g_string_append_c(writer->out, '\n');
        if (writer->out->len >= FLUSH_BYTES && !flush(writer, err))
            return false;
    }
    if (writer->json_row || !settings->header)
        return true;
    for (size_t i = 0; i < writer->schema->n_fields; i++) {
        const char *name = writer->schema->fields[i].name;
        if (i > 0)
            g_string_append_c(writer->out, settings->delimiter);
        g_string_truncate(writer->field, 0);
        print_text(writer, name, strlen(name));
        if (!put_field(writer, err))
            return roux_error_wrap(err, "cannot write the header");
    }
    g_string_append_c(writer->out, '\n');
    return true;
}

static RouxBuilder *new_json_row(const RouxFileSettings *settings, const RouxSchema *schema)
{
    g_autoptr(RouxSchema) respelt = roux_schema_copy(schema);
    for (size_t i = 0; i < respelt->n_fields; i++) {
        if (has_date_format(settings, respelt->fields[i].type))
            respelt->fields[i].type = roux_type(ROUX_TEXT);
    }
    return roux_builder_new(respelt);
}

bool roux_write_rows(RouxSink *sink, const RouxFileSettings *settings, const RouxSchema *schema,
                     RouxReader *rows, const RouxMonitor *monitor, int64_t *n_rows, RouxError **err)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) field = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(RouxBuilder) json_row =
        settings->format == ROUX_FILE_JSON_LINES ? new_json_row(settings, schema) : NULL;
    Writer writer = {sink, settings, schema, monitor, out, field, scratch, json_row, 0};
    bool written = put_head(&writer, err) && roux_reader_drain(rows, put_batch, &writer, err) &&
                   flush(&writer, err);
    *n_rows = writer.n_rows;
    return written;
}
