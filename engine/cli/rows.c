#include "cli/rows.h"

#include "base/reader.h"
#include "base/render.h"
#include "base/type.h"
#include "cli/terminal.h"

enum { TABLE_ROWS = 50 };

static const RouxCsvStyle csv_style = {',', '"'};

bool roux_row_flags_check(RouxCli *cli, RouxRowFlags *flags)
{
    static const char *const formats[] = {"table", "csv", "json", "jsonl", NULL};
    return roux_cli_choose(cli, "--format", flags->format_name, formats, &flags->format) &&
           (flags->limit == ROUX_LIMIT_UNSET ||
            roux_cli_check_least(cli, "--limit", flags->limit, 0));
}

size_t roux_row_flags_limit(const RouxRowFlags *flags)
{
    if (flags->limit != ROUX_LIMIT_UNSET)
        return (size_t)flags->limit;
    return flags->format == ROUX_FORMAT_TABLE ? TABLE_ROWS : 0;
}

void roux_row_flags_clear(RouxRowFlags *flags)
{
    g_free(flags->format_name);
}

static bool print_table_take(RouxReader *rows, RouxError **err)
{
    g_autoptr(RouxBuilder) all = roux_reader_head_take(rows, SIZE_MAX, err);
    if (all)
        roux_listing_print(all);
    return all != NULL;
}

typedef struct {
    int format;
    GString *text;
    bool started;
} Stream;

static bool print_batch(void *data, const RouxBatch *batch, RouxError **err)
{
    Stream *stream = data;
    GString *text = stream->text;
    for (size_t row = 0; row < batch->n_rows; row++) {
        if (stream->format == ROUX_FORMAT_JSON)
            g_string_append(text, stream->started ? ",\n" : "\n");
        if (stream->format == ROUX_FORMAT_CSV)
            roux_render_csv_row(text, batch, row, csv_style);
        else
            roux_render_json_row(text, batch, row);
        if (stream->format == ROUX_FORMAT_JSON_LINES)
            g_string_append_c(text, '\n');
        stream->started = true;
    }
    bool written = fwrite(text->str, 1, text->len, stdout) == text->len;
    g_string_truncate(text, 0);
    return written || roux_error_errno(err, "cannot write the result");
}

static bool print_stream(RouxReader *rows, int format, RouxError **err)
{
    g_autoptr(GString) text = g_string_new(format == ROUX_FORMAT_JSON ? "[" : "");
    Stream stream = {format, text, false};
    if (format == ROUX_FORMAT_CSV)
        roux_render_csv_header(text, rows->schema, csv_style);
    else if (!roux_schema_check_distinct(rows->schema, err)) /* a reader of JSON would keep one */
        return false;
    if (!roux_reader_drain(rows, print_batch, &stream, err))
        return false;
    if (format == ROUX_FORMAT_JSON)
        g_string_append(text, stream.started ? "\n]\n" : "]\n");
    fputs(text->str, stdout);
    return true;
}

bool roux_print_rows_take(RouxReader *source, const RouxRowFlags *flags, RouxError **err)
{
    bool by_default = flags->limit == ROUX_LIMIT_UNSET, cut = false;
    size_t limit = roux_row_flags_limit(flags);
    if (limit)
        source = roux_reader_limit_take(source, limit, &cut);
    g_autoptr(RouxReader) rows = roux_reader_settle_take(source, NULL, err);
    if (!rows)
        return false;
    if (rows->schema->n_fields == 0)
        return roux_reader_drain(rows, NULL, NULL, err);
    if (!(flags->format == ROUX_FORMAT_TABLE ? print_table_take(g_steal_pointer(&rows), err)
                                             : print_stream(rows, flags->format, err)))
        return false;
    g_autofree char *notice = g_strdup_printf(
        "these are the first %zu rows, and there are more; --limit 0 shows all", limit);
    if (cut && by_default)
        roux_print_said(NULL, ROUX_SAY_NOTICE, notice);
    return true;
}
