/* Showing snapshots, in the editor and on dashboards. */
#include "server/api/notebook_cells.h"
#include "server/api/rows.h"

/* Why a role is refused may name what it must not know, so it gets only a word. */
static RouxResult *load(const RouxCells *cells, const RouxCell *cell, bool *is_outdated,
                        const char **state)
{
    g_autoptr(RouxError) error = NULL;
    RouxResult *result =
        roux_refresh_load(cells->refresh, cells->viewer, cell, is_outdated, &error);
    *state = result                                               ? "saved"
             : cells->viewer && error->code == ROUX_ERROR_REFUSED ? "no access"
                                                                  : "not run";
    return result;
}

static void append_snapshot(GString *out, const RouxCells *cells, const RouxCell *cell,
                            bool is_tile)
{
    bool is_outdated;
    const char *state;
    g_autoptr(RouxResult) result = load(cells, cell, &is_outdated, &state);
    roux_json_begin_take(out, json_pack("{ss ss sb}", "name", cell->name, "state", state, "is_wide",
                                        cell->tile == ROUX_TILE_WIDE));
    if (result && is_tile)
        g_clear_pointer(&result->printed, g_free);
    if (result)
        roux_json_append_result(out, result, is_outdated);
    g_string_append_c(out, '}');
}

bool roux_api_cell_snapshot(RouxCall *call, RouxError **err)
{
    g_auto(RouxCells) cells = {0};
    if (!roux_cells_open(&cells, call, err))
        return false;
    append_snapshot(call->answer.body, &cells, cells.node->cell, false);
    return true;
}

bool roux_api_cell_columns(RouxCall *call, RouxError **err)
{
    g_auto(RouxCells) cells = {0};
    if (!roux_cells_open(&cells, call, err))
        return false;
    GString *out = g_string_append(call->answer.body, "{\"cells\":[");
    for (size_t i = 0, n_shown = 0; i < cells.notebook->cells->len; i++) {
        const RouxCell *cell = cells.notebook->cells->pdata[i];
        bool is_outdated;
        const char *state;
        g_autoptr(RouxResult) result =
            cell->kind == ROUX_CELL_CHART ? NULL : load(&cells, cell, &is_outdated, &state);
        if (!result || !result->rows || result->chart)
            continue;
        g_string_append_printf(out, "%s{\"name\":\"%s\",", n_shown++ ? "," : "", cell->name);
        roux_json_append_heading(out, result->rows->batch.schema);
        g_string_append_c(out, '}');
    }
    g_string_append(out, "]}");
    return true;
}

/* One who may not edit learns nothing of a file that is not a dashboard, not even that it exists.
 */
bool roux_api_read_dashboard(RouxCall *call, RouxError **err)
{
    g_auto(RouxCells) cells = {0};
    bool may_edit = roux_call_may(call, ROUX_RIGHT_EDIT);
    bool is_open = roux_cells_open(&cells, call, may_edit ? err : NULL);
    if (!is_open && may_edit)
        return false;
    if (!is_open || roux_notebook_count_tiles(cells.notebook) == 0) {
        roux_error_set(err, ROUX_ERROR_NOT_FOUND, "there is no such dashboard");
        return roux_error_hint(err, "A notebook has one once a cell says dashboard=yes.");
    }
    GString *out = call->answer.body;
    g_autofree char *title = roux_notebook_title(cells.notebook);
    roux_json_begin_take(out, json_pack("{ss}", "title", title));
    g_string_append(out, ",\"cells\":[");
    for (size_t i = 0, n_shown = 0; i < cells.notebook->cells->len; i++) {
        const RouxCell *cell = cells.notebook->cells->pdata[i];
        if (cell->tile)
            append_snapshot(g_string_append(out, n_shown++ ? "," : ""), &cells, cell, true);
        if (!roux_answer_check_size(&call->answer, err))
            return false;
    }
    g_string_append(out, "]}");
    return true;
}
