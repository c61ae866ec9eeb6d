#include "server/api/notebook_cells.h"

#include "base/calendar.h"
#include "base/json_text.h"
#include "base/render.h"
#include "notebook/chart.h"
#include "server/api/rows.h"

bool roux_cells_open(RouxCells *self, RouxCall *call, RouxError **err)
{
    g_auto(RouxNotebookFile) file = {0};
    if (!roux_call_read_notebook(call, &file, err))
        return false;
    self->outline = roux_outline_new(roux_options_text(call->params, "path", ""), file.content);
    if (!(self->notebook = self->outline->notebook))
        return roux_error_take(err, roux_error_copy(self->outline->error));
    self->refresh = roux_refresh_new(&call->session, self->notebook);
    self->viewer = call->role ? roux_viewer_new(self->refresh->runner, call->role) : NULL;
    const char *name = roux_options_text(call->params, "cell", NULL);
    const RouxCell *cell = name ? roux_notebook_cell(self->notebook, name, err) : NULL;
    self->node = cell ? roux_graph_node(self->refresh->graph, cell) : NULL;
    return !name || cell;
}

void roux_cells_clear(RouxCells *self)
{
    roux_viewer_free(self->viewer);
    roux_refresh_free(self->refresh);
    roux_outline_free(self->outline);
}

void roux_json_begin_take(GString *out, json_t *object)
{
    roux_render_json(out, object);
    g_string_truncate(out, out->len - strlen("}"));
    json_decref(object);
}

static void append_table(GString *out, const RouxResult *result)
{
    const RouxBatch *batch = &result->rows->batch;
    roux_json_append_heading(g_string_append_c(out, '{'), batch->schema);
    g_string_append(out, ",\"rows\":[");
    for (size_t row = 0; row < MIN(batch->n_rows, ROUX_SHOWN_ROWS); row++)
        roux_render_json_values(g_string_append(out, row ? "," : ""), batch, row);
    bool has_more = roux_result_is_cut(result);
    g_string_append_printf(out, "],\"has_more\":%s}", has_more ? "true" : "false");
}

void roux_json_append_result(GString *out, const RouxResult *result, bool is_outdated)
{
    g_autofree char *summary = roux_result_summary(result);
    roux_json_begin_take(
        g_string_append(out, ",\"result\":"),
        json_pack("{so sb sf ss sO* so*}", "at", roux_instant_to_json(result->at_us), "is_outdated",
                  is_outdated, "coverage", roux_result_coverage(result), "summary", summary,
                  "value", result->value, "printed", roux_json_text(result->printed)));
    if (result->chart) {
        roux_chart_print_json(g_string_append(out, ",\"chart\":"), result);
    } else if (result->rows) {
        append_table(g_string_append(out, ",\"table\":"), result);
    }
    g_string_append_c(out, '}');
}
