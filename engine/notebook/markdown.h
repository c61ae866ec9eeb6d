/* A notebook's Markdown as a tree, with GitHub's tables, strikethrough, tasks and bare links. */
#ifndef ROUX_NOTEBOOK_MARKDOWN_H
#define ROUX_NOTEBOOK_MARKDOWN_H

#include <cmark-gfm.h>

#include "notebook/notebook.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cmark_node, cmark_node_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cmark_iter, cmark_iter_free)

/* The tree has a fence for every cell. Thread-safe. */
cmark_node *roux_markdown_parse(const RouxNotebook *notebook);
/* For the nodes of extensions, whose types have names but no constants. */
bool roux_markdown_is(cmark_node *node, const char *type_name);
/* The first heading, or else the file's name. */
char *roux_markdown_title(cmark_node *document, const char *path);
/* Whether this is the fence of the notebook's cell at `index`, which may be past the last. */
bool roux_markdown_is_cell(cmark_node *node, const RouxNotebook *notebook, size_t index);

#endif
