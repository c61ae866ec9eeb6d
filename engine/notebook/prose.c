#include "notebook/prose.h"

#include <cmark-gfm-core-extensions.h>
#include <string.h>

#include "base/text.h"
#include "notebook/markdown.h"

enum { MIN_WIDTH = 20, MAX_RULE_WIDTH = 40 };

typedef struct {
    const char *on, *off; /* for a terminal with colour */
    const char *mark;     /* on either side, for one without */
} Style;

static const Style bold = {"\033[1m", "\033[22m", ""}, italic = {"\033[3m", "\033[23m", ""},
                   struck = {"\033[9m", "\033[29m", "~~"}, code = {"\033[36m", "\033[39m", "`"};

typedef struct {
    size_t indent_length; /* outside the list or quote */
    int next_number;      /* of a numbered list */
} Level;

typedef struct {
    const RouxNotebook *notebook;
    size_t width;
    bool colour;
    GPtrArray *pieces; /* one for each cell passed */
    GString *out;      /* the piece under way */
    GString *words;    /* of the block under way */
    GString *indent;   /* of the next line; it has any bullet that is still to be written */
    GArray *levels;
    GPtrArray *table_cells;
    bool wants_gap;
} Writer;

/* Styles take no room. */
static size_t visible_width(const char *text, size_t length)
{
    size_t width = roux_display_width(text, length);
    for (size_t i = 0; i < length; i++)
        if (text[i] == '\033')
            width -= strcspn(text + i, "m") + 1;
    return width;
}

static void start_line(Writer *writer)
{
    if (writer->wants_gap && writer->out->len)
        g_string_append_c(writer->out, '\n');
    writer->wants_gap = false;
    g_string_append(writer->out, writer->indent->str);
    g_strcanon(writer->indent->str, ">", ' ');
}

static void end_line(Writer *writer)
{
    GString *out = writer->out;
    while (out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

static void write_rule(Writer *writer, char mark, size_t width)
{
    g_autofree char *rule = g_strnfill(MIN(width, writer->width - writer->indent->len), mark);
    start_line(writer);
    g_string_append(writer->out, rule);
    end_line(writer);
}

/* A word that is longer than a line, such as an address, stays whole. */
static void write_wrapped(Writer *writer)
{
    for (const char *at = writer->words->str; *at; at += *at == '\n') {
        start_line(writer);
        for (size_t column = writer->indent->len; *at && *at != '\n'; at += strspn(at, " ")) {
            size_t length = strcspn(at, " \n"), width = visible_width(at, length);
            if (column > writer->indent->len && column + width > writer->width)
                break;
            g_string_append_len(writer->out, at, (gssize)length);
            g_string_append_c(writer->out, ' ');
            column += width + 1;
            at += length;
        }
        end_line(writer);
    }
    g_string_truncate(writer->words, 0);
}

static void append_text(GString *out, const char *text, const char *tab)
{
    g_autoptr(GString) spaced = g_string_new(text);
    g_string_replace(spaced, "\t", tab, 0);
    g_string_replace(spaced, "\n", " ", 0);
    roux_append_printable(out, spaced->str, spaced->len);
}

static void write_verbatim(Writer *writer, const char *text, const char *margin)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++) {
        start_line(writer);
        g_string_append(writer->out, margin);
        append_text(writer->out, *line, "    ");
        end_line(writer);
    }
}

static void write_heading(Writer *writer, cmark_node *heading)
{
    size_t width = visible_width(writer->words->str, writer->words->len);
    if (writer->colour)
        g_string_append(g_string_prepend(writer->words, bold.on), bold.off);
    write_wrapped(writer);
    if (cmark_node_get_heading_level(heading) <= 2)
        write_rule(writer, cmark_node_get_heading_level(heading) == 1 ? '=' : '-', width);
}

static void write_table(Writer *writer, cmark_node *table)
{
    size_t n = cmark_gfm_extensions_get_table_columns(table), total = 0;
    const uint8_t *alignments = cmark_gfm_extensions_get_table_alignments(table);
    char **cells = (char **)writer->table_cells->pdata;
    g_autofree size_t *widths = g_new0(size_t, n);
    for (size_t i = 0; i < writer->table_cells->len; i++)
        widths[i % n] = MAX(widths[i % n], visible_width(cells[i], strlen(cells[i])));
    for (size_t i = 0; i < n; i++)
        total += widths[i] + (i ? 2 : 0);

    for (size_t first = 0; first + n <= writer->table_cells->len; first += n) {
        start_line(writer);
        for (size_t i = 0; i < n; i++) {
            const char *cell = cells[first + i];
            int padding = (int)(widths[i] - visible_width(cell, strlen(cell)));
            int before = alignments[i] == 'r' ? padding : 0;
            g_string_append_printf(writer->out, "%*s%s%*s", before, "", cell, padding - before + 2,
                                   "");
        }
        end_line(writer);
        if (first == 0)
            write_rule(writer, '-', total);
    }
    g_ptr_array_set_size(writer->table_cells, 0);
}

static void end_piece(Writer *writer)
{
    g_ptr_array_add(writer->pieces, g_strdup(writer->out->str));
    g_string_truncate(writer->out, 0);
    g_strcanon(writer->indent->str, ">", ' ');
}

static void enter_level(Writer *writer, const char *marker, int first_number)
{
    Level level = {writer->indent->len, first_number};
    g_array_append_val(writer->levels, level);
    if (writer->indent->len + strlen(marker) <= writer->width / 2)
        g_string_append(writer->indent, marker);
}

static Level *innermost(const Writer *writer)
{
    return &g_array_index(writer->levels, Level, writer->levels->len - 1);
}

static void leave_level(Writer *writer)
{
    g_string_truncate(writer->indent, innermost(writer)->indent_length);
    g_array_set_size(writer->levels, writer->levels->len - 1);
}

static void enter_item(Writer *writer, cmark_node *item)
{
    g_autoptr(GString) marker = g_string_new("- ");
    if (cmark_node_get_list_type(cmark_node_parent(item)) == CMARK_ORDERED_LIST)
        g_string_printf(marker, "%d. ", innermost(writer)->next_number++);
    if (roux_markdown_is(item, "tasklist"))
        g_string_append(marker,
                        cmark_gfm_extensions_get_tasklist_item_checked(item) ? "[x] " : "[ ] ");
    enter_level(writer, marker->str, 0);
}

static void enter_block(Writer *writer, cmark_node *node)
{
    cmark_node_type type = cmark_node_get_type(node);
    if (roux_markdown_is_cell(node, writer->notebook, writer->pieces->len))
        end_piece(writer);
    else if (type == CMARK_NODE_CODE_BLOCK || type == CMARK_NODE_HTML_BLOCK)
        write_verbatim(writer, cmark_node_get_literal(node),
                       type == CMARK_NODE_CODE_BLOCK ? "    " : "");
    else if (type == CMARK_NODE_THEMATIC_BREAK)
        write_rule(writer, '-', MAX_RULE_WIDTH);
    else if (type == CMARK_NODE_BLOCK_QUOTE)
        enter_level(writer, "> ", 0);
    else if (type == CMARK_NODE_LIST)
        enter_level(writer, "", cmark_node_get_list_start(node));
    else if (type == CMARK_NODE_ITEM)
        enter_item(writer, node);
}

static void leave_block(Writer *writer, cmark_node *node)
{
    cmark_node_type type = cmark_node_get_type(node);
    if (type == CMARK_NODE_PARAGRAPH) {
        write_wrapped(writer);
    } else if (type == CMARK_NODE_HEADING) {
        write_heading(writer, node);
    } else if (type == CMARK_NODE_BLOCK_QUOTE || type == CMARK_NODE_LIST ||
               type == CMARK_NODE_ITEM) {
        leave_level(writer);
    } else if (roux_markdown_is(node, "table_cell")) {
        g_ptr_array_add(writer->table_cells, g_strdup(writer->words->str));
        g_string_truncate(writer->words, 0);
    } else if (roux_markdown_is(node, "table")) {
        write_table(writer, node);
    }
}

/* Whether a blank line sets this block apart from the one before it. */
static bool follows_gap(cmark_node *block)
{
    cmark_node *list = cmark_node_parent(block);
    if (list && cmark_node_get_type(list) == CMARK_NODE_ITEM)
        list = cmark_node_parent(list);
    return cmark_node_previous(block) && !cmark_node_get_list_tight(list);
}

static void append_style(Writer *writer, const Style *style, bool entering)
{
    const char *sequence = entering ? style->on : style->off;
    g_string_append(writer->words, writer->colour ? sequence : style->mark);
}

static void append_address(Writer *writer, cmark_node *link)
{
    const char *address = cmark_node_get_url(link);
    const char *label = cmark_node_get_literal(cmark_node_first_child(link));
    const char *past_scheme = address + strcspn(address, ":");
    past_scheme += strspn(past_scheme, ":/");
    if (!*address || g_strcmp0(label, address) == 0 || g_strcmp0(label, past_scheme) == 0)
        return;
    g_string_append(writer->words, " (");
    append_text(writer->words, address, " ");
    g_string_append_c(writer->words, ')');
}

static void visit_inline(Writer *writer, cmark_node *node, bool entering)
{
    cmark_node_type type = cmark_node_get_type(node);
    if (type == CMARK_NODE_CODE) {
        append_style(writer, &code, true);
        append_text(writer->words, cmark_node_get_literal(node), " ");
        append_style(writer, &code, false);
    } else if (type == CMARK_NODE_TEXT || type == CMARK_NODE_HTML_INLINE) {
        append_text(writer->words, cmark_node_get_literal(node), " ");
    } else if (type == CMARK_NODE_SOFTBREAK || type == CMARK_NODE_LINEBREAK) {
        g_string_append_c(writer->words, type == CMARK_NODE_SOFTBREAK ? ' ' : '\n');
    } else if (type == CMARK_NODE_STRONG || type == CMARK_NODE_EMPH) {
        append_style(writer, type == CMARK_NODE_STRONG ? &bold : &italic, entering);
    } else if (roux_markdown_is(node, "strikethrough")) {
        append_style(writer, &struck, entering);
    } else if ((type == CMARK_NODE_LINK || type == CMARK_NODE_IMAGE) && !entering) {
        append_address(writer, node);
    }
}

static void write_document(Writer *writer, cmark_node *document)
{
    g_autoptr(cmark_iter) walk = cmark_iter_new(document);
    for (cmark_event_type event; (event = cmark_iter_next(walk)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(walk);
        if ((cmark_node_get_type(node) & CMARK_NODE_TYPE_MASK) == CMARK_NODE_TYPE_INLINE) {
            visit_inline(writer, node, event == CMARK_EVENT_ENTER);
        } else if (event == CMARK_EVENT_ENTER) {
            bool is_in_table =
                roux_markdown_is(node, "table_row") || roux_markdown_is(node, "table_cell");
            writer->wants_gap |= !is_in_table && follows_gap(node);
            enter_block(writer, node);
        } else {
            leave_block(writer, node);
        }
    }
}

char **roux_prose_render(const RouxNotebook *notebook, size_t width, bool colour)
{
    g_autoptr(cmark_node) document = roux_markdown_parse(notebook);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) words = g_string_new(NULL);
    g_autoptr(GString) indent = g_string_new(NULL);
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(Level));
    g_autoptr(GPtrArray) table_cells = g_ptr_array_new_with_free_func(g_free);
    Writer writer = {.notebook = notebook,
                     .width = MAX(width, MIN_WIDTH),
                     .colour = colour,
                     .pieces = g_ptr_array_new(),
                     .out = out,
                     .words = words,
                     .indent = indent,
                     .levels = levels,
                     .table_cells = table_cells};
    write_document(&writer, document);
    end_piece(&writer);
    g_ptr_array_add(writer.pieces, NULL);
    return (char **)g_ptr_array_free(writer.pieces, false);
}
