/* Finding the cells among a Markdown file's fences. */
#include "notebook/notebook.h"

#include <stdlib.h>
#include <string.h>

#include "base/options.h"
#include "base/suggest.h"
#include "base/text.h"
#include "flow/flow.h"
#include "notebook/markdown.h"

static const struct {
    const char *language;
    RouxOptionSpec options[4];
} kinds[] = {
    [ROUX_CELL_SQL] = {"sql",
                       {{"connection", ROUX_OPTION_TEXT, false},
                        {"dashboard", ROUX_OPTION_TEXT, false}}},
    [ROUX_CELL_LUA] = {"lua",
                       {{"timeout", ROUX_OPTION_TEXT, false},
                        {"memory", ROUX_OPTION_TEXT, false},
                        {"dashboard", ROUX_OPTION_TEXT, false}}},
    [ROUX_CELL_CHART] = {"chart",
                         {{"data", ROUX_OPTION_TEXT, false},
                          {"dashboard", ROUX_OPTION_TEXT, false}}},
};

const char *roux_cell_language(const RouxCell *cell)
{
    return kinds[cell->kind].language;
}

long roux_cell_end_line(const RouxCell *cell)
{
    return roux_cell_fence_line(cell) + roux_line_at(cell->source.text, strlen(cell->source.text));
}

bool roux_cell_blame(const RouxCell *cell, long offset, RouxError **err)
{
    long n_below = offset < 0 ? 0 : roux_line_at(cell->source.text, (size_t)offset);
    return roux_error_at(err, cell->source.file, roux_cell_fence_line(cell) + n_below);
}

static void cell_free(void *data)
{
    RouxCell *cell = data;
    g_free(cell->name);
    g_free((char *)cell->source.text);
    json_decref(cell->options);
    g_free(cell);
}

/* The words after a fence, of which NAME = VALUE is one. */
static char **split_info(const char *info)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(info));
    return g_regex_split_simple("(?<![=\\s])\\s+(?![=\\s])", trimmed, 0, 0);
}

static bool find_kind(char *const *words, RouxCellKind *kind)
{
    for (*kind = 0; words[0] && *kind < G_N_ELEMENTS(kinds); ++*kind)
        if (g_ascii_strcasecmp(words[0], kinds[*kind].language) == 0)
            return words[1] || *kind == ROUX_CELL_CHART; /* unnamed code is part of the prose */
    return false;
}

/* Taken for prose, "sq sales" would leave other cells reading the dataset of that name. */
static bool check_not_misspelt(char *const *words, RouxError **err)
{
    const char *languages[G_N_ELEMENTS(kinds)];
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        languages[i] = kinds[i].language;
    bool has_name = words[0] && words[1] && roux_flow_check_name("cell", words[1], NULL);
    const char *meant =
        has_name ? roux_nearest_name(words[0], languages, G_N_ELEMENTS(kinds)) : NULL;
    if (!meant)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no kind of cell \"%s\"", words[0]);
    return roux_error_hint(err, "Did you mean \"%s\"? A fence with no name is prose.", meant);
}

static bool read_option(RouxCell *cell, char *word, RouxError **err)
{
    char *value = strchr(word, '=');
    if (!value) {
        roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" on its fence is not an option", word);
        return roux_error_hint(err, "A cell's name is one word, and an option is NAME=VALUE.");
    }
    *value++ = '\0';
    g_autofree char *unquoted = g_shell_unquote(g_strstrip(value), NULL);
    json_object_set_new(cell->options, g_strstrip(word), json_string(unquoted ? unquoted : value));
    return true;
}

static bool read_tile(RouxCell *cell, RouxError **err)
{
    static const char *const words[] = {
        [ROUX_TILE_NONE] = "no", [ROUX_TILE_HALF] = "yes", [ROUX_TILE_WIDE] = "wide"};
    const char *word = roux_options_text(cell->options, "dashboard", "no");
    for (cell->tile = 0; cell->tile < G_N_ELEMENTS(words); cell->tile++)
        if (g_str_equal(word, words[cell->tile]))
            return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "dashboard= cannot be \"%s\"", word);
    return roux_error_hint(err, "Write yes, wide or no.");
}

static bool read_options(RouxCell *cell, char **words, RouxError **err)
{
    const char *culprit;
    for (; *words; words++)
        if (!read_option(cell, *words, err))
            return false;
    return roux_options_check(cell->options, kinds[cell->kind].options, NULL, &culprit, err) &&
           read_tile(cell, err);
}

/* Markdown lets a fence that was left open run on to the end of the next cell. */
static bool check_closed(const RouxCell *cell, cmark_node *fence, RouxError **err)
{
    int length, indent;
    char mark;
    cmark_node_get_fenced(fence, &length, &indent, &mark);
    g_autofree char *marks = g_strnfill((gsize)length, mark);
    g_autofree char *opening = g_strdup_printf("^ {0,3}%s+ *(sql|lua|chart) ", marks);
    if (!g_regex_match_simple(opening, cell->source.text, G_REGEX_MULTILINE | G_REGEX_CASELESS, 0))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "its fence is not closed before the next cell");
    return roux_error_hint(err, "End the cell with %s on a line of its own.", marks);
}

static bool check_distinct(const RouxNotebook *notebook, const RouxCell *cell, RouxError **err)
{
    const RouxCell *first = g_hash_table_lookup(notebook->cells_by_name, cell->name);
    if (!first)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "duplicate name: an earlier cell has it too");
    return roux_error_hint(err, "The first is at %s:%ld. Rename one, or remove it.", notebook->path,
                           roux_cell_fence_line(first));
}

static bool add_cell(RouxNotebook *notebook, cmark_node *fence, RouxCellKind kind, char **words,
                     RouxError **err)
{
    if (!words[1] || strchr(words[1], '=')) {
        roux_error_set(err, ROUX_ERROR_USAGE, "a %s cell needs a name", kinds[kind].language);
        return roux_error_hint(err, "Put one after \"%s\", before any option.", words[0]);
    }
    if (notebook->cells->len == ROUX_NOTEBOOK_MAX_CELLS)
        return roux_error_set(err, ROUX_ERROR_LIMIT, "a notebook has at most %d cells",
                              ROUX_NOTEBOOK_MAX_CELLS);
    if (!roux_flow_check_name("cell", words[1], err))
        return false;
    RouxCell *cell = g_new(RouxCell, 1);
    RouxSource source = {g_strdup(cmark_node_get_literal(fence)), notebook->path,
                         cmark_node_get_start_line(fence) + 1};
    *cell = (RouxCell){kind,   g_strdup(words[1]), notebook->cells->len,
                       source, json_object(),      ROUX_TILE_NONE};
    g_ptr_array_add(notebook->cells, cell);
    if (!check_distinct(notebook, cell, err) || !read_options(cell, words + 2, err) ||
        !check_closed(cell, fence, err))
        return roux_error_wrap(err, "cell \"%s\"", cell->name);
    return g_hash_table_insert(notebook->cells_by_name, cell->name, cell);
}

RouxNotebook *roux_notebook_parse(const char *path, const char *text, RouxError **err)
{
    g_autoptr(RouxNotebook) notebook = g_new(RouxNotebook, 1);
    *notebook =
        (RouxNotebook){g_strdup(path), g_strdup(text), g_ptr_array_new_with_free_func(cell_free),
                       g_hash_table_new(g_str_hash, g_str_equal)};
    g_autoptr(cmark_node) document = cmark_parse_document(text, strlen(text), CMARK_OPT_DEFAULT);
    g_autoptr(cmark_iter) walk = cmark_iter_new(document);
    while (cmark_iter_next(walk) != CMARK_EVENT_DONE) {
        cmark_node *node = cmark_iter_get_node(walk);
        if (cmark_node_get_type(node) != CMARK_NODE_CODE_BLOCK)
            continue;
        g_auto(GStrv) words = split_info(cmark_node_get_fence_info(node));
        RouxCellKind kind;
        if (!(find_kind(words, &kind) ? add_cell(notebook, node, kind, words, err)
                                      : check_not_misspelt(words, err))) {
            roux_error_at(err, path, cmark_node_get_start_line(node));
            return NULL;
        }
    }
    return g_steal_pointer(&notebook);
}

void roux_notebook_free(RouxNotebook *notebook)
{
    if (!notebook)
        return;
    g_hash_table_unref(notebook->cells_by_name);
    g_ptr_array_unref(notebook->cells);
    g_free(notebook->text);
    g_free(notebook->path);
    g_free(notebook);
}

static char *resolve(const char *path, const char *dir)
{
    g_autofree char *absolute = g_canonicalize_filename(path, dir);
    char *real = realpath(absolute, NULL);
    return real ? real : g_steal_pointer(&absolute);
}

char *roux_notebook_path(const char *dir, const char *path)
{
    g_autofree char *root = resolve(dir, NULL);
    g_autofree char *file = resolve(path, dir);
    bool is_inside = g_str_has_prefix(file, root) && file[strlen(root)] == '/';
    return g_strdup(is_inside ? file + strlen(root) + 1 : file);
}

const RouxCell *roux_notebook_cell(const RouxNotebook *notebook, const char *name, RouxError **err)
{
    const RouxCell *cell = g_hash_table_lookup(notebook->cells_by_name, name);
    if (cell || !err)
        return cell;
    g_autofree const char **names = g_new(const char *, notebook->cells->len);
    for (size_t i = 0; i < notebook->cells->len; i++)
        names[i] = ((const RouxCell *)notebook->cells->pdata[i])->name;
    roux_error_set(err, ROUX_ERROR_USAGE, "%s has no cell \"%s\"", notebook->path, name);
    roux_error_suggest(err, name, names, notebook->cells->len);
    return NULL;
}

size_t roux_notebook_count_tiles(const RouxNotebook *notebook)
{
    size_t n_tiles = 0;
    for (size_t i = 0; i < notebook->cells->len; i++)
        n_tiles += ((const RouxCell *)notebook->cells->pdata[i])->tile != ROUX_TILE_NONE;
    return n_tiles;
}
