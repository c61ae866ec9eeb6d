#include "notebook/revision.h"

#include "base/bom.h"
#include "flow/flow.h"
#include "notebook/fence.h"

typedef struct {
    const RouxOutline *old;
    GString *out;
    size_t n_lines;
    const char *last_ending;
} Writer;

/* What is known of a draft, besides what it says. */
typedef struct {
    RouxOutlineBlock origin; /* of no lines if it is new */
    bool is_unindented;
    size_t first, end; /* in the new file */
} Plan;

/* Lines */

static Writer writer_new(const RouxOutline *old)
{
    return (Writer){old, g_string_new(old->has_mark ? ROUX_BYTE_ORDER_MARK : ""), 0, ""};
}

static char *writer_finish(Writer *self)
{
    size_t n_unwanted = self->old->lacks_ending ? strlen(self->last_ending) : 0;
    return g_string_free(g_string_truncate(self->out, self->out->len - n_unwanted), false);
}

static void put(Writer *self, const char *indent, const char *text, const char *ending)
{
    g_autofree char *line = g_strconcat(indent, text, NULL);
    g_string_append_printf(self->out, "%s%s", *text ? line : g_strchomp(line), ending);
    self->last_ending = ending;
    self->n_lines++;
}

static void copy(Writer *self, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        put(self, "", roux_outline_line(self->old, i)->text,
            roux_outline_line(self->old, i)->ending);
}

static char **split(const char *text)
{
    return *text ? g_regex_split_simple("\\r\\n?|\\n", text, 0, 0) : g_new0(char *, 1);
}

/* The old lines from `first` read as `old_text`. Those before and after the change are copied. */
static void put_text(Writer *self, size_t first, const char *old_text, const char *text,
                     const char *indent)
{
    g_auto(GStrv) before = split(old_text);
    g_auto(GStrv) after = split(text);
    size_t n_before = g_strv_length(before), n_after = g_strv_length(after);
    size_t most = MIN(n_before, n_after), n_head = 0, n_tail = 0;
    while (n_head < most && g_str_equal(before[n_head], after[n_head]))
        n_head++;
    while (n_head + n_tail < most &&
           g_str_equal(before[n_before - n_tail - 1], after[n_after - n_tail - 1]))
        n_tail++;
    const char *ending =
        n_before ? roux_outline_line(self->old, first + MIN(n_head, n_before - 1))->ending
                 : self->old->ending;
    copy(self, first, first + n_head);
    for (size_t i = n_head; i < n_after - n_tail; i++)
        put(self, indent, after[i], ending);
    copy(self, first + n_before - n_tail, first + n_before);
}

/* The first of the blank lines that come just before a line. */
static size_t start_of_gap(const RouxOutline *old, size_t line)
{
    while (line > 0 && roux_line_is_blank(roux_outline_line(old, line - 1)->text))
        line--;
    return line;
}

/* Blocks */

static bool is_new(const Plan *plan)
{
    return plan->origin.first == plan->origin.end;
}

static char *as_read_back(const RouxBlockDraft *draft)
{
    g_auto(GStrv) lines = split(draft->text);
    size_t first = 0, end = g_strv_length(lines);
    while (!draft->language && first < end && roux_line_is_blank(lines[first]))
        first++;
    while (!draft->language && first < end && roux_line_is_blank(lines[end - 1]))
        g_clear_pointer(&lines[--end], g_free);
    return g_strjoinv("\n", lines + first);
}

static void put_cell(Writer *self, const RouxBlockDraft *draft, const Plan *plan, const char *text,
                     bool may_stay_open)
{
    const RouxOutlineBlock *origin = &plan->origin;
    RouxOutlineLine opening = is_new(plan) ? (RouxOutlineLine){"```", self->old->ending}
                                           : *roux_outline_line(self->old, origin->first);
    g_auto(RouxFence) fence = roux_fence_read(opening.text);
    size_t n_marks = strlen(fence.marks);
    g_autofree char *old_text = roux_outline_text(self->old, origin);
    bool is_same = !is_new(plan) && !plan->is_unindented && g_str_equal(old_text, text);
    if (plan->is_unindented)
        roux_fence_unindent(&fence);
    if (!is_same)
        roux_fence_fit(&fence, text);
    roux_fence_reword(&fence, origin->cell, draft->language, draft->name, draft->options);

    g_autofree char *line = g_strconcat(fence.marks, fence.words->str, NULL);
    put(self, fence.lead, line, opening.ending);
    if (is_same)
        copy(self, origin->first + 1, origin->end - origin->is_closed);
    else
        put_text(self, origin->first + 1, plan->is_unindented ? "" : old_text, text, fence.indent);
    if (origin->is_closed && !plan->is_unindented && strlen(fence.marks) == n_marks)
        copy(self, origin->end - 1, origin->end);
    else if (!is_same || !may_stay_open)
        put(self, fence.indent, fence.marks, opening.ending);
}

static bool follows(const RouxOutline *old, const Plan *previous, const Plan *plan)
{
    return !is_new(previous) && !is_new(plan) &&
           start_of_gap(old, plan->origin.first) <= previous->origin.end &&
           previous->origin.end <= plan->origin.first;
}

/* A block keeps the blank lines before it. Only a cell does without them beside another. */
static void put_gap(Writer *self, const Plan *previous, const Plan *plan)
{
    size_t end = plan->origin.first, first = start_of_gap(self->old, end);
    if (follows(self->old, previous, plan))
        copy(self, previous->origin.end, end);
    else if (first > 0 && (first < end || (previous->origin.cell && plan->origin.cell)))
        copy(self, first, end);
    else
        put(self, "", "", self->old->ending);
}

static char *write_blocks(const RouxOutline *old, const RouxBlockDraft *drafts, Plan *plans,
                          size_t n)
{
    const RouxOutlineBlock *blocks = (const void *)old->blocks->data;
    size_t n_blocks = old->blocks->len;
    Writer self = writer_new(old);
    copy(&self, 0, n_blocks ? blocks[0].first : 0);
    const Plan *previous = NULL;
    for (size_t i = 0; i < n; i++) {
        g_autofree char *text = as_read_back(&drafts[i]);
        if (!drafts[i].language && !*text)
            continue;
        if (previous)
            put_gap(&self, previous, &plans[i]);
        plans[i].first = self.n_lines;
        if (drafts[i].language) {
            bool may_stay_open = i + 1 < n
                                     ? follows(old, &plans[i], &plans[i + 1])
                                     : n_blocks && plans[i].origin.end == blocks[n_blocks - 1].end;
            put_cell(&self, &drafts[i], &plans[i], text, may_stay_open);
        } else {
            g_autofree char *old_text = roux_outline_text(old, &plans[i].origin);
            put_text(&self, plans[i].origin.first, old_text, text, "");
        }
        plans[i].end = self.n_lines;
        previous = &plans[i];
    }
    copy(&self, n_blocks ? blocks[n_blocks - 1].end : 0, old->lines->len);
    return writer_finish(&self);
}

/* Checks */

/* Prose may be part of a block, since two that an edit left side by side are read as one. */
static bool find_origin(const RouxOutline *old, const RouxBlockDraft *draft,
                        RouxOutlineBlock *origin, RouxError **err)
{
    for (size_t i = 0; draft->first < draft->end && i < old->blocks->len; i++) {
        const RouxOutlineBlock *block = &g_array_index(old->blocks, RouxOutlineBlock, i);
        if (!block->cell == !draft->language && block->first <= draft->first &&
            draft->end <= block->end) {
            *origin =
                block->cell ? *block : (RouxOutlineBlock){NULL, draft->first, draft->end, false};
            return true;
        }
    }
    return draft->first == draft->end ||
           roux_error_set(err, ROUX_ERROR_USAGE, "the file has no such block at line %zu",
                          draft->first + 1);
}

static bool check_cell(const RouxBlockDraft *draft, const RouxOutlineBlock *origin, RouxError **err)
{
    const char *key;
    json_t *value;
    json_object_foreach (draft->options, key, value) {
        const char *text = json_string_value(value);
        bool is_word = text && *text && !text[strcspn(text, " \t\r\n`'\"\\=")];
        if (!is_word &&
            !(origin->cell && json_equal(json_object_get(origin->cell->options, key), value)))
            return roux_error_set(err, ROUX_ERROR_USAGE, "option \"%s\" must be one word", key);
    }
    return roux_flow_check_name("cell", draft->name, err);
}

/* Tries it with a cell after it, which must be the only one. */
static bool check_prose(const RouxOutline *old, const RouxBlockDraft *draft,
                        const RouxOutlineBlock *origin, RouxError **err)
{
    g_autofree char *old_text = roux_outline_text(old, origin);
    if (g_str_equal(old_text, draft->text))
        return true;
    g_autofree char *trial = g_strconcat(draft->text, "\n\n```sql after_prose\n```\n", NULL);
    g_autoptr(RouxNotebook) read = roux_notebook_parse(old->notebook->path, trial, NULL);
    if (read && read->cells->len == 1 && roux_notebook_cell(read, "after_prose", NULL))
        return true;
    if (read && read->cells->len == 0) {
        roux_error_set(err, ROUX_ERROR_USAGE, "this text would swallow the cells after it");
        return roux_error_hint(err, "Close the fence, comment or HTML tag that it opens.");
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "this text has a fence that would be read as a cell");
    return roux_error_hint(err, "Add a cell for it, or take the name off the fence.");
}

static bool is_read_as(const RouxOutline *read, const RouxOutlineBlock *block,
                       const RouxBlockDraft *draft)
{
    g_autofree char *text = roux_outline_text(read, block);
    g_autofree char *wanted = as_read_back(draft);
    return g_str_equal(text, wanted) && g_str_equal(block->cell->name, draft->name) &&
           g_str_equal(roux_cell_language(block->cell), draft->language) &&
           json_equal(block->cell->options, draft->options);
}

/* The first draft that the file does not give back; `n` if there is none. */
static size_t find_misread(const RouxOutline *read, const RouxBlockDraft *drafts, const Plan *plans,
                           size_t n)
{
    const RouxOutlineBlock *block = (const void *)read->blocks->data;
    size_t next = 0;
    for (size_t i = 0; i < n; i++) {
        while (next < read->blocks->len && !block[next].cell)
            next++;
        bool has_cell = next < read->blocks->len && block[next].first < plans[i].end;
        bool is_at_fault = read->error ? roux_error_root(read->error)->line <= (long)plans[i].end
                           : drafts[i].language
                               ? !has_cell || !is_read_as(read, &block[next++], &drafts[i])
                               : has_cell;
        if (is_at_fault)
            return i;
    }
    return n;
}

static bool refuse(const RouxOutline *read, RouxBlockDraft *draft, RouxError **err)
{
    draft->is_at_fault = true;
    if (read->error)
        return roux_error_take(err, roux_error_copy(read->error));
    roux_error_set(err, ROUX_ERROR_USAGE, "this %s would not be read back as it is written",
                   draft->language ? "cell" : "text");
    return roux_error_hint(err, "Look for a fence or an HTML tag that the text above leaves open.");
}

char *roux_revise_blocks(const RouxOutline *old, RouxBlockDraft *drafts, size_t n_drafts,
                         RouxError **err)
{
    g_autofree Plan *plans = g_new0(Plan, n_drafts + 1);
    for (size_t i = 0; i < n_drafts; i++) {
        RouxBlockDraft *draft = &drafts[i];
        RouxOutlineBlock *origin = &plans[i].origin;
        draft->is_at_fault = !find_origin(old, draft, origin, err) ||
                             !(draft->language ? check_cell(draft, origin, err)
                                               : check_prose(old, draft, origin, err));
        if (draft->is_at_fault)
            return NULL;
    }
    /* A cell that has left its list is tried again without its indent. */
    for (;;) {
        g_autofree char *content = write_blocks(old, drafts, plans, n_drafts);
        g_autoptr(RouxOutline) read = roux_outline_new(old->notebook->path, content);
        size_t at = find_misread(read, drafts, plans, n_drafts);
        for (size_t i = 0; at == n_drafts && i < n_drafts; i++) {
            drafts[i].first = plans[i].first;
            drafts[i].end = plans[i].end;
        }
        if (at == n_drafts)
            return g_steal_pointer(&content);
        if (!plans[at].origin.cell || plans[at].is_unindented) {
            refuse(read, &drafts[at], err);
            return NULL;
        }
        plans[at].is_unindented = true;
    }
}

char *roux_revise_text(const RouxOutline *old, const char *text)
{
    g_autofree char *old_text = roux_outline_text(old, &(RouxOutlineBlock){.end = old->lines->len});
    Writer self = writer_new(old);
    put_text(&self, 0, old_text, text, "");
    return writer_finish(&self);
}
