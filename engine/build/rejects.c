/* The rows that a running recipe leaves out. */
#include "base/builder.h"
#include "base/value.h"
#include "build/run.h"

static const RouxField fields[] = {
    {"file", {.kind = ROUX_TEXT}, false},
    {"line", {.kind = ROUX_INTEGER}, false},
    {"reason", {.kind = ROUX_TEXT}, false},
    {"row_text", {.kind = ROUX_TEXT}, false},
};
static const RouxSchema rejects_schema = {G_N_ELEMENTS(fields), (RouxField *)fields};

int64_t roux_run_max_rejects(const RouxRun *run)
{
    const RouxRecipe *recipe = run->session.recipe;
    int64_t most = 0;
    for (size_t i = 0; i < recipe->inputs->len; i++) {
        const RouxDataset *input = recipe->inputs->pdata[i];
        most = MAX(most, roux_options_integer(input->place.options, "max_rejects", 0));
    }
    return roux_options_integer(roux_recipe_options(recipe), "max_rejects", most);
}

static void append_text(RouxColumnBuilder *column, const char *text)
{
    if (text)
        roux_append_bytes(column, text, strlen(text));
    else
        roux_append_null(column);
}

bool roux_run_reject(RouxRun *run, RouxSource origin, const char *reason, const char *row_text,
                     RouxError **err)
{
    g_autoptr(RouxBuilder) row = roux_builder_new(&rejects_schema);
    RouxValue line = roux_value_i64(ROUX_INTEGER, origin.line);
    line.is_null = !origin.line;
    append_text(&row->columns[0], origin.file);
    roux_append_value(&row->columns[1], &line);
    append_text(&row->columns[2], reason);
    append_text(&row->columns[3], row_text);
    if (!run->rejects)
        run->rejects = roux_spool_new(&rejects_schema);
    const RouxBatch *batch = roux_builder_finish(row, err);
    return batch && roux_spool_add(run->rejects, batch, err);
}

RouxReader *roux_run_take_rejects(RouxRun *run, RouxError **err)
{
    g_autoptr(RouxSpool) all = roux_spool_new(&rejects_schema);
    g_autoptr(RouxReader) own =
        run->rejects ? roux_spool_read_take(g_steal_pointer(&run->rejects)) : NULL;
    if (!roux_session_take_rejects(&run->session, all, err) ||
        (own && !roux_spool_add_all(all, own, err)))
        return NULL;
    return roux_spool_read_take(g_steal_pointer(&all));
}
