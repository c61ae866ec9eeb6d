/* Saving a notebook. */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "notebook/revision.h"
#include "server/api/notebook_routes.h"

static bool is_same_file(const char *a, const char *b)
{
    struct stat one, other;
    return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static bool check_may_build(const RouxCall *call, const RouxRecipe *recipe, RouxError **err)
{
    if (roux_call_may(call, ROUX_RIGHT_BUILD))
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED,
                   "recipe \"%s\" runs this notebook, and role \"%s\" may not build",
                   roux_recipe_name(recipe), call->role->name);
    return roux_error_hint(err,
                           "Work in another notebook, or ask the flow's owner for that right.");
}

/* Without one the flow would not load, and then only its owner could mend the notebook. */
static bool check_outputs(const RouxRecipe *recipe, const char *content, RouxError **err)
{
    g_autoptr(RouxOutline) read = roux_outline_new(recipe->script_path, content);
    const char *name;
    for (size_t i = 0;
         read->notebook && (name = roux_options_item(roux_recipe_options(recipe), "outputs", i));
         i++) {
        const RouxCell *cell = roux_notebook_cell(read->notebook, name, NULL);
        if (!cell || cell->kind == ROUX_CELL_CHART) {
            roux_error_set(err, ROUX_ERROR_USAGE, "recipe \"%s\" makes a dataset of cell \"%s\"",
                           roux_recipe_name(recipe), name);
            return roux_error_hint(err, "Keep that cell, or have it taken out of flow.lua first.");
        }
    }
    return true;
}

/* A build runs whatever a recipe's notebook says, with the owner's rights. */
static bool check_recipes(const RouxCall *call, const RouxNotebookFile *file, const char *content,
                          RouxError **err)
{
    for (size_t i = 0; call->role && i < call->flow->recipes->len; i++) {
        const RouxRecipe *recipe = call->flow->recipes->pdata[i];
        const char *path = recipe->script_path;
        g_autofree char *script = path && !g_path_is_absolute(path)
                                      ? g_build_filename(call->flow->dir, path, NULL)
                                      : g_strdup(path);
        if (script && is_same_file(script, file->full_path) &&
            !(check_may_build(call, recipe, err) && check_outputs(recipe, content, err)))
            return false;
    }
    return true;
}

/* The draft borrows from both. */
static bool read_draft(json_t *block, json_t *no_options, RouxBlockDraft *draft, RouxError **err)
{
    const char *kind;
    json_int_t line = 1, last_line = 0;
    json_error_t fault;
    *draft = (RouxBlockDraft){.name = "", .options = no_options};
    if (json_unpack_ex(block, &fault, 0, "{ss ss s?s s?o s?I s?I}", "kind", &kind, "text",
                       &draft->text, "name", &draft->name, "options", &draft->options, "line",
                       &line, "last_line", &last_line) != 0)
        return roux_error_set(err, ROUX_ERROR_USAGE, "a block is malformed: %s", fault.text);
    if (line < 1 || last_line < line - 1 || !json_is_object(draft->options))
        return roux_error_set(err, ROUX_ERROR_USAGE, "a block has bad lines or options");
    draft->language = g_str_equal(kind, "prose") ? NULL : kind;
    draft->first = last_line < line ? 0 : (size_t)line - 1;
    draft->end = last_line < line ? 0 : (size_t)last_line;
    return true;
}

/* The error's `line` is then the number of the block, from 1, and it names no file. */
static void blame_block(const RouxBlockDraft *drafts, size_t n_drafts, RouxError *error)
{
    RouxError *root = roux_error_root(error);
    g_clear_pointer(&root->file, g_free);
    for (size_t i = 0; i < n_drafts; i++)
        if (drafts[i].is_at_fault)
            root->line = (long)i + 1;
}

static char *revise(const RouxOutline *old, const json_t *blocks, json_t *places, RouxError **err)
{
    if (old->error) {
        roux_error_take(err, roux_error_copy(old->error));
        return NULL;
    }
    size_t n = json_array_size(blocks);
    g_autofree RouxBlockDraft *drafts = g_new(RouxBlockDraft, n);
    g_autoptr(json_t) no_options = json_object();
    for (size_t i = 0; i < n; i++)
        if (!read_draft(json_array_get(blocks, i), no_options, &drafts[i], err))
            return NULL;
    char *content = roux_revise_blocks(old, drafts, n, err);
    if (!content)
        blame_block(drafts, n, *err);
    for (size_t i = 0; content && i < n; i++)
        json_array_append_new(places, json_pack("{sI sI}", "line", (json_int_t)drafts[i].first + 1,
                                                "last_line", (json_int_t)drafts[i].end));
    return content;
}

static bool save(RouxCall *call, RouxError **err)
{
    const json_t *blocks = json_object_get(call->params, "blocks");
    const char *text = roux_options_text(call->params, "text", NULL);
    if (!blocks == !text)
        return roux_error_set(err, ROUX_ERROR_USAGE, "give either \"blocks\" or \"text\"");
    g_auto(RouxNotebookFile) file = {0};
    if (!roux_call_read_notebook(call, &file, err))
        return false;
    g_autoptr(RouxOutline) old =
        roux_outline_new(roux_options_text(call->params, "path", ""), file.content);
    g_autoptr(json_t) places = json_array();
    g_autofree char *content =
        text ? roux_revise_text(old, text) : revise(old, blocks, places, err);
    return content && check_recipes(call, &file, content, err) &&
           roux_notebook_file_replace(&file, content, err) &&
           roux_answer_json_take(&call->answer,
                                 json_pack("{ss sO}", "version", file.version, "places", places));
}

/* Saves take turns, so that of two from one version the second is refused. */
bool roux_api_save_notebook(RouxCall *call, RouxError **err)
{
    int lock = open(call->dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return roux_error_errno(err, "cannot open the flow's folder");
    flock(lock, LOCK_EX);
    bool is_saved = save(call, err);
    close(lock);
    return is_saved;
}
