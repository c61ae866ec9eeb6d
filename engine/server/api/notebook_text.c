/* Listing, creating and reading notebooks' files. */
#include <microhttpd.h>

#include "notebook/markdown.h"
#include "notebook/page.h"
#include "server/api/notebook_routes.h"

static const char *path_of(const RouxCall *call)
{
    return roux_options_text(call->params, "path", "");
}

bool roux_call_read_notebook(RouxCall *call, RouxNotebookFile *file, RouxError **err)
{
    if (!roux_notebook_file_read(file, call->dir, path_of(call), err))
        return false;
    if (g_str_equal(roux_options_text(call->params, "version", file->version), file->version))
        return true;
    call->answer.status = MHD_HTTP_CONFLICT;
    roux_error_set(err, ROUX_ERROR_REFUSED, "%s has changed on disk", path_of(call));
    return roux_error_hint(err, "Read it again, and make the change to what it holds now.");
}

char *roux_notebook_title(const RouxNotebook *notebook)
{
    g_autoptr(cmark_node) document = roux_markdown_parse(notebook);
    return roux_markdown_title(document, notebook->path);
}

static json_t *summarize(const char *dir, const char *path)
{
    g_auto(RouxNotebookFile) file = {0};
    g_autoptr(RouxOutline) outline = roux_notebook_file_read(&file, dir, path, NULL)
                                         ? roux_outline_new(path, file.content)
                                         : NULL;
    const RouxNotebook *notebook = outline ? outline->notebook : NULL;
    int n_cells = notebook ? (int)notebook->cells->len : 0;
    int n_tiles = notebook ? (int)roux_notebook_count_tiles(notebook) : 0;
    g_autofree char *title = notebook ? roux_notebook_title(notebook) : g_path_get_basename(path);
    return json_pack("{ss ss si si sb}", "path", path, "title", title, "n_tiles", n_tiles,
                     "n_cells", n_cells, "is_broken", !notebook);
}

bool roux_call_list_notebooks(RouxCall *call, bool only_dashboards)
{
    bool is_cut;
    g_autoptr(GPtrArray) paths = roux_notebook_files(call->dir, &is_cut);
    json_t *list = json_array();
    for (size_t i = 0; i < paths->len; i++) {
        g_autoptr(json_t) summary = summarize(call->dir, paths->pdata[i]);
        if (only_dashboards) {
            json_object_del(summary, "n_cells");
            json_object_del(summary, "is_broken");
        }
        if (!only_dashboards || roux_options_integer(summary, "n_tiles", 0))
            json_array_append(list, summary);
    }
    return roux_answer_json_take(&call->answer,
                                 json_pack("{so sb}", "notebooks", list, "has_more", is_cut));
}

static json_t *block_to_json(const RouxOutline *outline, const RouxOutlineBlock *block)
{
    const RouxCell *cell = block->cell;
    g_autofree char *text = roux_outline_text(outline, block);
    g_autofree char *html = cell ? NULL : roux_page_prose(text);
    return json_pack("{ss ss* sO* sI sI ss ss*}", "kind", cell ? roux_cell_language(cell) : "prose",
                     "name", cell ? cell->name : NULL, "options", cell ? cell->options : NULL,
                     "line", (json_int_t)block->first + 1, "last_line", (json_int_t)block->end,
                     "text", text, "html", html);
}

bool roux_api_read_notebook(RouxCall *call, RouxError **err)
{
    g_auto(RouxNotebookFile) file = {0};
    if (!roux_call_read_notebook(call, &file, err))
        return false;
    g_autoptr(RouxOutline) outline = roux_outline_new(path_of(call), file.content);
    json_t *blocks = json_array();
    for (size_t i = 0; i < outline->blocks->len; i++)
        json_array_append_new(
            blocks, block_to_json(outline, &g_array_index(outline->blocks, RouxOutlineBlock, i)));
    g_autofree char *text =
        outline->error ? roux_outline_text(outline, &(RouxOutlineBlock){.end = outline->lines->len})
                       : NULL;
    return roux_answer_json_take(
        &call->answer,
        json_pack("{ss so ss* so*}", "version", file.version, "blocks", blocks, "text", text,
                  "fault", outline->error ? roux_error_to_json(outline->error) : NULL));
}

bool roux_api_create_notebook(RouxCall *call, RouxError **err)
{
    g_autofree char *title = g_strdup(roux_options_text(call->params, "title", ""));
    g_autofree char *content =
        *title ? g_strdup_printf("# %s\n", g_strdelimit(title, "\r\n", ' ')) : g_strdup("");
    if (roux_notebook_file_create(call->dir, path_of(call), content, err))
        return roux_api_read_notebook(call, err);
    if ((*err)->code == ROUX_ERROR_DATA)
        call->answer.status = MHD_HTTP_CONFLICT;
    return false;
}

bool roux_api_notebook_version(RouxCall *call, RouxError **err)
{
    g_auto(RouxNotebookFile) file = {0};
    return roux_call_read_notebook(call, &file, err) &&
           roux_answer_json_take(&call->answer, json_pack("{ss}", "version", file.version));
}

bool roux_api_render_prose(RouxCall *call, G_GNUC_UNUSED RouxError **err)
{
    g_autofree char *html = roux_page_prose(roux_options_text(call->params, "text", ""));
    return roux_answer_json_take(&call->answer, json_pack("{ss}", "html", html));
}
