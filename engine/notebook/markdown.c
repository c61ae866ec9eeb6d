#include "notebook/markdown.h"

#include <cmark-gfm-core-extensions.h>
#include <pthread.h>
#include <string.h>

static cmark_node *parse_extended(const char *text)
{
    static const char *const extensions[] = {"table", "strikethrough", "tasklist", "autolink"};
    /* The extensions register themselves, and their special characters, in global tables. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    cmark_gfm_core_extensions_ensure_registered();
    cmark_parser *parser = cmark_parser_new(CMARK_OPT_VALIDATE_UTF8);
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
        cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension(extensions[i]));
    cmark_parser_feed(parser, text, strlen(text));
    cmark_node *document = cmark_parser_finish(parser);
    cmark_parser_free(parser);
    pthread_mutex_unlock(&lock);
    return document;
}

static bool has_all_cells(cmark_node *document, const RouxNotebook *notebook)
{
    size_t n_found = 0;
    g_autoptr(cmark_iter) walk = cmark_iter_new(document);
    while (cmark_iter_next(walk) != CMARK_EVENT_DONE)
        n_found += roux_markdown_is_cell(cmark_iter_get_node(walk), notebook, n_found);
    return n_found == notebook->cells->len;
}

cmark_node *roux_markdown_parse(const RouxNotebook *notebook)
{
    g_autoptr(cmark_node) document = parse_extended(notebook->text);
    if (has_all_cells(document, notebook))
        return g_steal_pointer(&document);
    /* Cells are found in plain CommonMark, and a table can change what the lines after it are.
     * The extensions must then give way, or a hidden cell's source could show as prose. */
    return cmark_parse_document(notebook->text, strlen(notebook->text), CMARK_OPT_VALIDATE_UTF8);
}

bool roux_markdown_is(cmark_node *node, const char *type_name)
{
    return strcmp(cmark_node_get_type_string(node), type_name) == 0;
}

/* The words in a node, on one line and without their markup. */
static char *words_in(cmark_node *node)
{
    GString *text = g_string_new(NULL);
    g_autoptr(cmark_iter) walk = cmark_iter_new(node);
    while (cmark_iter_next(walk) != CMARK_EVENT_DONE) {
        cmark_node *part = cmark_iter_get_node(walk);
        if (cmark_node_get_literal(part))
            g_string_append(text, cmark_node_get_literal(part));
        else if (roux_markdown_is(part, "softbreak") || roux_markdown_is(part, "linebreak"))
            g_string_append_c(text, ' ');
    }
    return g_string_free(text, false);
}

char *roux_markdown_title(cmark_node *document, const char *path)
{
    for (cmark_node *node = cmark_node_first_child(document); node; node = cmark_node_next(node))
        if (cmark_node_get_type(node) == CMARK_NODE_HEADING && cmark_node_first_child(node))
            return words_in(node);
    return g_path_get_basename(path);
}

bool roux_markdown_is_cell(cmark_node *node, const RouxNotebook *notebook, size_t index)
{
    return index < notebook->cells->len && cmark_node_get_type(node) == CMARK_NODE_CODE_BLOCK &&
           cmark_node_get_start_line(node) == roux_cell_fence_line(notebook->cells->pdata[index]);
}
