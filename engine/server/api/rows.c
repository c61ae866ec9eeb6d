#include "server/api/rows.h"

#include "base/json_text.h"
#include "base/reader.h"
#include "base/render.h"
#include "base/type.h"
#include "base/value.h"

typedef struct {
    RouxAnswer *answer;
    int64_t n_rows;
} Writing;

void roux_json_append_heading(GString *out, const RouxSchema *schema)
{
    g_autoptr(json_t) names = json_array();
    g_autoptr(json_t) types = json_array();
    for (size_t i = 0; i < schema->n_fields; i++) {
        json_array_append_new(names, roux_json_text(schema->fields[i].name));
        json_array_append_new(types, json_string(roux_type_name(schema->fields[i].type).text));
    }
    roux_render_json(g_string_append(out, "\"columns\":"), names);
    roux_render_json(g_string_append(out, ",\"types\":"), types);
}

static bool append_json(void *data, const RouxBatch *batch, RouxError **err)
{
    Writing *writing = data;
    GString *out = writing->answer->body;
    for (size_t row = 0; row < batch->n_rows; row++)
        roux_render_json_values(g_string_append(out, writing->n_rows++ ? "," : ""), batch, row);
    return roux_answer_check_size(writing->answer, err);
}

int64_t roux_answer_append_rows_take(RouxAnswer *answer, RouxReader *rows, size_t limit,
                                     RouxError **err)
{
    bool has_more = false;
    g_autoptr(RouxReader) settled = roux_reader_settle_take(
        limit ? roux_reader_limit_take(rows, limit, &has_more) : rows, NULL, err);
    if (!settled)
        return -1;
    roux_json_append_heading(answer->body, settled->schema);
    g_string_append(answer->body, ",\"rows\":[");
    Writing writing = {answer, 0};
    if (!roux_reader_drain(settled, append_json, &writing, err))
        return -1;
    g_string_append_printf(answer->body, "],\"has_more\":%s", has_more ? "true" : "false");
    return writing.n_rows;
}

static void append_csv_text(GString *out, const char *bytes, size_t length)
{
    size_t at = 0;
    while (at < length && g_ascii_isspace(bytes[at]))
        at++;
    g_autoptr(GString) disarmed = NULL;
    if (at < length && bytes[at] && strchr("=+-@", bytes[at]))
        disarmed = g_string_append_len(g_string_new("'"), bytes, (gssize)length);
    roux_render_csv_text(out, disarmed ? disarmed->str : bytes, disarmed ? disarmed->len : length,
                         (RouxCsvStyle){',', '"'});
}

static bool append_csv(void *answer, const RouxBatch *batch, RouxError **err)
{
    GString *out = ((RouxAnswer *)answer)->body;
    for (size_t row = 0, n = batch->schema->n_fields; row < batch->n_rows; row++) {
        for (size_t i = 0; i < n; i++) {
            RouxValue value = roux_column_value(&batch->columns[i], row);
            if (!value.is_null && value.type.kind == ROUX_TEXT)
                append_csv_text(out, value.text.bytes, value.text.length);
            else
                roux_value_print(out, &value);
            g_string_append_c(out, i + 1 < n ? ',' : '\n');
        }
    }
    return roux_answer_check_size(answer, err);
}

bool roux_answer_csv_take(void *answer, RouxReader *rows, RouxError **err)
{
    g_autoptr(RouxReader) settled = roux_reader_settle_take(rows, NULL, err);
    if (!settled)
        return false;
    GString *out = g_string_truncate(((RouxAnswer *)answer)->body, 0);
    for (size_t i = 0, n = settled->schema->n_fields; i < n; i++) {
        const char *name = settled->schema->fields[i].name;
        append_csv_text(out, name, strlen(name));
        g_string_append_c(out, i + 1 < n ? ',' : '\n');
    }
    return roux_reader_drain(settled, append_csv, answer, err);
}
