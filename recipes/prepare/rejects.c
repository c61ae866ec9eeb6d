/* What becomes of the rows that a step fails on. */
#include "recipes/prepare/pipeline.h"

bool roux_pipeline_tolerate(const RouxPipeline *self, int64_t n_rejected, const RouxBatch *batch,
                            size_t row, const RouxError *error, RouxError **err)
{
    int64_t most = roux_run_max_rejects(self->run);
    if (error->code == ROUX_ERROR_DATA && n_rejected < most)
        return true;
    roux_error_take(err, roux_error_copy(error));
    roux_pipeline_name_row(self, batch, row, err);
    if (error->code != ROUX_ERROR_DATA)
        return false;
    if (most)
        roux_error_wrap(err, "more rows are bad than the %" G_GINT64_FORMAT " of max_rejects",
                        most);
    return roux_error_hint(
        err, "Mend it in an earlier step, or set max_rejects to leave such rows out.");
}

bool roux_pipeline_reject(RouxPipeline *self, const RouxStep *step, const RouxBatch *batch,
                          size_t row, const RouxError *error, RouxError **err)
{
    if (!roux_pipeline_tolerate(self, self->n_rejected++, batch, row, error, err))
        return false;
    g_auto(RouxRowOrigin) bad = roux_pipeline_describe_row(self, batch, row);
    g_autoptr(GString) reason = g_string_new(NULL);
    g_string_printf(reason, "step %zu (%s): ", step->number, step->type->name);
    roux_error_print_message(reason, error);
    return roux_run_reject(self->run, (RouxSource){.file = bad.file, .line = bad.line}, reason->str,
                           bad.text->str, err);
}
