#include "cli/cell_output.h"

#include "base/reader.h"
#include "base/render.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "notebook/chart.h"
#include "notebook/prose.h"

static bool is_for_people(const RouxCellOutput *self)
{
    return self->flags.format == ROUX_FORMAT_TABLE;
}

void roux_cell_output_start(RouxCellOutput *self, const RouxNotebook *notebook)
{
    self->notebook = notebook;
    if (is_for_people(self))
        self->prose =
            roux_prose_render(notebook, roux_terminal_width(stdout), roux_wants_colour(stdout));
    if (self->flags.format == ROUX_FORMAT_JSON)
        puts("{");
}

static void start_paragraph(RouxCellOutput *self)
{
    if (self->started)
        putchar(self->flags.format == ROUX_FORMAT_JSON ? ',' : '\n');
    self->started = true;
}

static void print_prose(RouxCellOutput *self, size_t index)
{
    if (self->prose && *self->prose[index]) {
        start_paragraph(self);
        fputs(self->prose[index], stdout);
    }
}

void roux_cell_output_finish(RouxCellOutput *self)
{
    print_prose(self, self->notebook->cells->len);
    g_clear_pointer(&self->prose, g_strfreev);
    if (self->flags.format == ROUX_FORMAT_JSON)
        puts("}");
}

void roux_cell_output_begin(RouxCellOutput *self, const RouxCell *cell, const char *remark)
{
    print_prose(self, cell->index);
    start_paragraph(self);
    g_autofree char *label = g_strdup_printf("[%s]", cell->name);
    if (self->flags.format == ROUX_FORMAT_JSON)
        printf("\"%s\": ", cell->name);
    else
        roux_print_labelled(is_for_people(self) ? stdout : stderr, ROUX_GREEN, label, remark);
}

void roux_cell_output_skip(RouxCellOutput *self)
{
    if (self->flags.format == ROUX_FORMAT_JSON)
        puts("null");
}

static bool print_rows_take(const RouxCellOutput *self, RouxReader *rows, size_t n_held,
                            RouxError **err)
{
    size_t limit = self->flags.limit ? (size_t)self->flags.limit : SIZE_MAX;
    bool is_cut;
    RouxRowFlags all = {.format = self->flags.format};
    if (!roux_print_rows_take(roux_reader_limit_take(rows, limit, &is_cut), &all, err))
        return false;
    g_autofree char *count = roux_count_text((int64_t)MIN(limit, n_held));
    g_autofree char *notice = g_strdup_printf(
        "these are the first %s rows, and there are more; \"run\" with --limit 0 shows all", count);
    if (is_cut || n_held != SIZE_MAX)
        roux_print_said(NULL, ROUX_SAY_NOTICE, notice);
    return true;
}

bool roux_cell_output_stream_take(void *self, RouxReader *rows, RouxError **err)
{
    return print_rows_take(self, rows, SIZE_MAX, err);
}

static void print_value(const RouxCellOutput *self, const json_t *value)
{
    int format = self->flags.format;
    bool is_json = format == ROUX_FORMAT_JSON || format == ROUX_FORMAT_JSON_LINES;
    g_autoptr(GString) text = g_string_new(NULL);
    if (json_is_string(value) && !is_json)
        g_string_append(text, json_string_value(value));
    else
        roux_render_json(text, value);
    if (is_for_people(self))
        roux_print_labelled(stdout, ROUX_DIM, NULL, text->str);
    else
        puts(text->str);
}

static void print_chart(const RouxCellOutput *self, const RouxResult *chart)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (is_for_people(self))
        roux_chart_sketch(text, chart, roux_terminal_width(stdout), roux_wants_colour(stdout));
    else
        roux_chart_print_json(text, chart);
    puts(g_strchomp(text->str));
}

bool roux_cell_output_print(RouxCellOutput *self, const RouxResult *result, RouxError **err)
{
    if (result->printed && *result->printed) {
        g_autofree char *lines = g_strchomp(g_strdup(result->printed));
        roux_print_labelled(is_for_people(self) ? stdout : stderr, ROUX_DIM, NULL, lines);
    }
    bool wants_rows = !is_for_people(self) && self->flags.format != ROUX_FORMAT_JSON;
    if (result->chart && !(wants_rows && result->rows)) {
        print_chart(self, result);
    } else if (!result->rows) {
        print_value(self, result->value);
    } else {
        const RouxBatch *batch = &result->rows->batch;
        return print_rows_take(self, roux_reader_of_batch(batch),
                               result->has_more ? batch->n_rows : SIZE_MAX, err);
    }
    return true;
}
