/* Saying which row an error or a reject is about. */
#include "base/render.h"
#include "base/text.h"
#include "recipes/prepare/pipeline.h"

RouxRowOrigin roux_pipeline_describe_row(const RouxPipeline *self, const RouxBatch *batch,
                                         size_t row)
{
    RouxRowOrigin origin = {.text = g_string_new(NULL)};
    RouxSchema visible = *batch->schema;
    if (self->traced) {
        visible.n_fields -= ROUX_N_TRACES;
        const RouxColumn *traces = batch->columns + visible.n_fields;
        RouxValue file = roux_column_value(&traces[ROUX_TRACE_FILE], row);
        origin.file = g_strndup(file.text.bytes, file.text.length);
        origin.line = (long)traces[ROUX_TRACE_LINE].i64[row];
    }
    roux_render_csv_row(origin.text, &(RouxBatch){&visible, batch->n_rows, batch->columns}, row,
                        (RouxCsvStyle){',', '"'});
    g_string_truncate(origin.text, origin.text->len - 1);
    return origin;
}

void roux_row_origin_clear(RouxRowOrigin *origin)
{
    g_free(origin->file);
    g_string_free(origin->text, true);
}

bool roux_pipeline_name_row(const RouxPipeline *self, const RouxBatch *batch, size_t row,
                            RouxError **err)
{
    g_auto(RouxRowOrigin) origin = roux_pipeline_describe_row(self, batch, row);
    if (origin.file)
        return roux_error_wrap(err, "%s, line %ld", origin.file, origin.line);
    g_autofree char *shown = roux_excerpt(origin.text->str, origin.text->len);
    return roux_error_wrap(err, "in the row %s", shown);
}
