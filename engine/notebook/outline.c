#include "notebook/outline.h"

#include "base/bom.h"
#include "notebook/markdown.h"

static void line_clear(void *line)
{
    g_free(((RouxOutlineLine *)line)->text);
}

/* Markdown knows three endings. */
static void split_lines(RouxOutline *self, const char *at)
{
    while (*at) {
        size_t length = strcspn(at, "\r\n");
        RouxOutlineLine line = {g_strndup(at, length), self->ending};
        at += length;
        self->lacks_ending = !*at;
        if (*at) {
            line.ending = *at == '\n' ? "\n" : at[1] == '\n' ? "\r\n" : "\r";
            at += strlen(line.ending);
        }
        if (!self->lines->len)
            self->ending = line.ending;
        g_array_append_val(self->lines, line);
    }
}

static void add_prose(RouxOutline *self, size_t first, size_t end)
{
    while (first < end && roux_line_is_blank(roux_outline_line(self, first)->text))
        first++;
    while (first < end && roux_line_is_blank(roux_outline_line(self, end - 1)->text))
        end--;
    RouxOutlineBlock block = {.first = first, .end = end};
    if (first < end)
        g_array_append_val(self->blocks, block);
}

/* For each line, whether a block of code starts there. */
static bool *find_openings(const RouxOutline *self)
{
    const char *text = self->notebook->text;
    bool *opens = g_new0(bool, self->lines->len);
    g_autoptr(cmark_node) document = cmark_parse_document(text, strlen(text), CMARK_OPT_DEFAULT);
    g_autoptr(cmark_iter) walk = cmark_iter_new(document);
    while (cmark_iter_next(walk) != CMARK_EVENT_DONE)
        if (cmark_node_get_type(cmark_iter_get_node(walk)) == CMARK_NODE_CODE_BLOCK)
            opens[cmark_node_get_start_line(cmark_iter_get_node(walk)) - 1] = true;
    return opens;
}

static void find_blocks(RouxOutline *self)
{
    g_autofree bool *opens = find_openings(self);
    g_autoptr(GRegex) bare_fence = g_regex_new("^[ \\t>]*(`{3,}|~{3,})[ \\t]*$", 0, 0, NULL);
    size_t done = 0;
    for (size_t i = 0; i < self->notebook->cells->len; i++) {
        const RouxCell *cell = self->notebook->cells->pdata[i];
        size_t first = (size_t)roux_cell_fence_line(cell) - 1;
        size_t after = (size_t)roux_cell_end_line(cell) - 1;
        bool is_closed = after < self->lines->len && !opens[after] &&
                         g_regex_match(bare_fence, roux_outline_line(self, after)->text, 0, NULL);
        RouxOutlineBlock block = {cell, first, after + is_closed, is_closed};
        add_prose(self, done, first);
        g_array_append_val(self->blocks, block);
        done = block.end;
    }
    add_prose(self, done, self->lines->len);
}

RouxOutline *roux_outline_new(const char *path, const char *content)
{
    RouxOutline *self = g_new(RouxOutline, 1);
    *self = (RouxOutline){.has_mark = g_str_has_prefix(content, ROUX_BYTE_ORDER_MARK),
                          .ending = "\n",
                          .lines = g_array_new(false, false, sizeof(RouxOutlineLine)),
                          .blocks = g_array_new(false, false, sizeof(RouxOutlineBlock))};
    g_array_set_clear_func(self->lines, line_clear);
    const char *text = content + (self->has_mark ? strlen(ROUX_BYTE_ORDER_MARK) : 0);
    split_lines(self, text);
    self->notebook = roux_notebook_parse(path, text, &self->error);
    if (self->notebook)
        find_blocks(self);
    return self;
}

void roux_outline_free(RouxOutline *self)
{
    if (!self)
        return;
    g_array_unref(self->blocks);
    g_array_unref(self->lines);
    roux_notebook_free(self->notebook);
    roux_error_free(self->error);
    g_free(self);
}

char *roux_outline_text(const RouxOutline *self, const RouxOutlineBlock *block)
{
    GString *text = g_string_new(block->cell ? block->cell->source.text : NULL);
    for (size_t i = block->first; !block->cell && i < block->end; i++)
        g_string_append_printf(text, "%s\n", roux_outline_line(self, i)->text);
    return g_string_free(g_string_truncate(text, text->len - (text->len > 0)), false);
}
