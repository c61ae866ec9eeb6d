/* A chart in a terminal: a plain bar chart as bars of text, and any other as a line about it. */
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "base/value.h"
#include "notebook/chart.h"
#include "notebook/chart_spec.h"

enum { MAX_BARS = 40, MAX_SERIES = 8, MIN_BAR_WIDTH = 10, MIN_LABEL_WIDTH = 12 };

static const char *const shades[MAX_SERIES] = {"█", "▒", "▓", "░", "#", "=", "+", ":"};
static const char *const colours[MAX_SERIES] = {"34", "33", "31", "36", "32", "35", "37", "90"};

typedef struct {
    RouxValue label, group;
    double parts[MAX_SERIES], total;
} Bar;

typedef struct {
    const RouxBatch *rows;
    const json_t *label, *length, *group, *series; /* encodings; the last two may be NULL */
    const char *length_channel;
    Bar bars[MAX_BARS];
    RouxValue series_names[MAX_SERIES];
    size_t n_bars, n_series;
} Sketch;

static const RouxColumn *column_of(const RouxBatch *rows, const json_t *definition)
{
    const char *field = roux_chart_text(definition, "field");
    g_autofree char *name = field ? roux_chart_unescape(field) : NULL;
    long index = name ? roux_schema_find(rows->schema, name) : -1;
    return index < 0 ? NULL : &rows->columns[index];
}

/* Whether it is a column as it stands, with nothing that only Vega-Lite can work out. */
static bool is_plain(const RouxBatch *rows, const json_t *definition)
{
    return column_of(rows, definition) && !json_object_get(definition, "aggregate") &&
           !json_object_get(definition, "bin") && !json_object_get(definition, "timeUnit");
}

static bool counts_rows(const json_t *definition)
{
    return roux_chart_word_in(roux_chart_text(definition, "aggregate"), "count");
}

/* Whether it is a sum, as the bars of rows with one label also are when they are stacked. */
static bool is_length(const RouxBatch *rows, const json_t *definition)
{
    const RouxColumn *column = column_of(rows, definition);
    const json_t *stack = json_object_get(definition, "stack");
    if (stack && !json_is_true(stack) && !roux_chart_word_in(json_string_value(stack), "zero"))
        return false;
    return counts_rows(definition) ||
           (column && roux_kind_is_number(column->type.kind) &&
            roux_chart_word_in(roux_chart_text(definition, "type"), "quantitative") &&
            (is_plain(rows, definition) ||
             roux_chart_word_in(roux_chart_text(definition, "aggregate"), "sum")));
}

static bool read_encoding(Sketch *sketch, const json_t *spec)
{
    json_t *encoding = json_object_get(spec, "encoding"), *definition;
    if (!roux_chart_word_in(json_string_value(roux_chart_mark(spec)), "bar") ||
        json_array_size(json_object_get(spec, "transform")) > 0)
        return false;
    const char *channel;
    json_object_foreach (encoding, channel, definition)
        if (roux_chart_word_in(channel, "x2 y2 row column facet"))
            return false;
    bool is_upright = is_length(sketch->rows, json_object_get(encoding, "y"));
    sketch->length_channel = is_upright ? "y" : "x";
    sketch->length = json_object_get(encoding, sketch->length_channel);
    sketch->label = json_object_get(encoding, is_upright ? "x" : "y");
    sketch->group = json_object_get(encoding, is_upright ? "xOffset" : "yOffset");
    sketch->series = json_object_get(encoding, "color");
    if (!is_plain(sketch->rows, sketch->series) ||
        roux_chart_word_in(roux_chart_text(sketch->series, "type"), "quantitative") ||
        column_of(sketch->rows, sketch->series) == column_of(sketch->rows, sketch->label))
        sketch->series = NULL;
    return is_length(sketch->rows, sketch->length) && is_plain(sketch->rows, sketch->label) &&
           (!sketch->group || is_plain(sketch->rows, sketch->group));
}

static RouxValue value_in(const RouxColumn *column, size_t row)
{
    return column ? roux_column_value(column, row) : roux_value_null(roux_type(ROUX_TEXT));
}

static int compare_labels(const void *a, const void *b)
{
    const Bar *first = a, *second = b;
    int order = roux_value_compare(&first->label, &second->label);
    return order ? order : roux_value_compare(&first->group, &second->group);
}

/* These two add what is new, and fail when there is no room for it. */

static Bar *find_bar(Sketch *sketch, Bar wanted)
{
    for (size_t i = 0; i < sketch->n_bars; i++)
        if (compare_labels(&sketch->bars[i], &wanted) == 0)
            return &sketch->bars[i];
    if (sketch->n_bars == MAX_BARS)
        return NULL;
    sketch->bars[sketch->n_bars] = wanted;
    return &sketch->bars[sketch->n_bars++];
}

static long find_series(Sketch *sketch, RouxValue name)
{
    for (size_t i = 0; i < sketch->n_series; i++)
        if (roux_value_compare(&sketch->series_names[i], &name) == 0)
            return (long)i;
    if (sketch->n_series == MAX_SERIES)
        return -1;
    sketch->series_names[sketch->n_series] = name;
    return (long)sketch->n_series++;
}

/* 0 for what Vega-Lite leaves out. */
static double number_in(const RouxColumn *column, size_t row)
{
    RouxValue value = roux_column_value(column, row);
    double number = 0;
    if (!value.is_null && value.type.kind == ROUX_DECIMAL)
        roux_double_parse(value.text.bytes, value.text.length, &number);
    else if (!value.is_null)
        number = value.type.kind == ROUX_DOUBLE ? value.f64 : (double)value.i64;
    return isfinite(number) ? number : 0;
}

static bool add_up(Sketch *sketch)
{
    const RouxBatch *rows = sketch->rows;
    const RouxColumn *labels = column_of(rows, sketch->label),
                     *groups = column_of(rows, sketch->group),
                     *series = column_of(rows, sketch->series),
                     *lengths =
                         counts_rows(sketch->length) ? NULL : column_of(rows, sketch->length);
    for (size_t row = 0; row < rows->n_rows; row++) {
        Bar *bar =
            find_bar(sketch, (Bar){.label = value_in(labels, row), .group = value_in(groups, row)});
        long part = find_series(sketch, value_in(series, row));
        double length = lengths ? number_in(lengths, row) : 1;
        if (!bar || part < 0 || !isfinite(bar->total + length))
            return false;
        bar->parts[part] += length;
        bar->total += length;
    }
    return sketch->n_bars > 0;
}

static int compare_totals(const void *a, const void *b)
{
    double first = ((const Bar *)a)->total, second = ((const Bar *)b)->total;
    return first == second ? compare_labels(a, b) : first < second ? -1 : 1;
}

/* Any order but by label or by length is left as the rows have it. */
static void sort_bars(Sketch *sketch)
{
    const json_t *sort = json_object_get(sketch->label, "sort");
    const char *by = sort ? json_string_value(sort) : "ascending";
    if (!by)
        return;
    bool by_length = !sketch->group && !strcmp(by + (*by == '-'), sketch->length_channel);
    if (!by_length && !roux_chart_word_in(by, "ascending descending"))
        return;
    qsort(sketch->bars, sketch->n_bars, sizeof(Bar), by_length ? compare_totals : compare_labels);
    for (size_t i = 0; (*by == '-' || *by == 'd') && i < sketch->n_bars / 2; i++) {
        Bar first = sketch->bars[i];
        sketch->bars[i] = sketch->bars[sketch->n_bars - 1 - i];
        sketch->bars[sketch->n_bars - 1 - i] = first;
    }
}

static char *label_of(const Sketch *sketch, const Bar *bar, size_t max_width)
{
    g_autofree char *label = roux_value_excerpt(&bar->label);
    g_autofree char *group = sketch->group ? roux_value_excerpt(&bar->group) : NULL;
    GString *text = g_string_new(label);
    if (group)
        g_string_append_printf(text, " %s", group);
    if (roux_display_width(text->str, text->len) > max_width) {
        while (roux_display_width(text->str, text->len) >= max_width)
            g_string_truncate(text, (size_t)(g_utf8_prev_char(text->str + text->len) - text->str));
        g_string_append(text, "…");
    }
    return g_string_free(text, false);
}

static char *number_text(double number)
{
    if (fabs(number) < 1e15 && (number == trunc(number) || fabs(number) >= 1e5))
        return roux_count_text(llround(number));
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(g_ascii_formatd(text, sizeof text, "%.7g", number));
}

static void append_blocks(GString *out, size_t series, long n, bool colour)
{
    if (colour && n > 0)
        g_string_append_printf(out, "\033[%sm", colours[series]);
    for (long i = 0; i < n; i++)
        g_string_append(out, shades[colour ? 0 : series]);
    if (colour && n > 0)
        g_string_append(out, "\033[0m");
}

/* How far a bar reaches on one side of zero: `sign` is 1 or -1. */
static double reach(const Bar *bar, double sign)
{
    double sum = 0;
    for (size_t i = 0; i < MAX_SERIES; i++)
        sum += fmax(sign * bar->parts[i], 0);
    return sum;
}

/* Each part ends where the running sum does, so that rounding does not add up. */
static void append_side(GString *out, const Bar *bar, double sign, double unit, bool colour)
{
    double sum = 0;
    for (size_t i = 0; i < MAX_SERIES; i++) {
        long drawn = lround(sum / unit);
        sum += fmax(sign * bar->parts[i], 0);
        append_blocks(out, i, lround(sum / unit) - drawn, colour);
    }
}

static void append_bars(GString *out, const Sketch *sketch, size_t width, bool colour)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) totals = g_ptr_array_new_with_free_func(g_free);
    size_t label_width = 0, total_width = 0;
    double below = 0, above = 0;
    for (size_t i = 0; i < sketch->n_bars; i++) {
        const Bar *bar = &sketch->bars[i];
        char *label = label_of(sketch, bar, MAX(width / 3, MIN_LABEL_WIDTH));
        g_ptr_array_add(labels, label);
        g_ptr_array_add(totals, number_text(bar->total));
        label_width = MAX(label_width, roux_display_width(label, strlen(label)));
        total_width = MAX(total_width, strlen(totals->pdata[i]));
        below = fmax(below, reach(bar, -1));
        above = fmax(above, reach(bar, 1));
    }
    size_t taken = label_width + total_width + strlen("    ") + (below > 0);
    double room = (double)(MAX(width, taken + MIN_BAR_WIDTH) - taken);
    double unit = fmax(below / room + above / room, DBL_MIN);
    for (size_t i = 0; i < sketch->n_bars; i++) {
        const Bar *bar = &sketch->bars[i];
        const char *label = labels->pdata[i];
        size_t padding = label_width - roux_display_width(label, strlen(label));
        g_string_append_printf(out, "%s%*s  %*s", label, (int)padding, "", (int)total_width,
                               (char *)totals->pdata[i]);
        long n_below = lround(reach(bar, -1) / unit);
        if (n_below || lround(reach(bar, 1) / unit))
            g_string_append_printf(out, "  %*s", (int)(lround(below / unit) - n_below), "");
        append_side(out, bar, -1, unit, colour);
        append_side(out, bar, 1, unit, colour);
        g_string_append_c(out, '\n');
    }
}

static void append_legend(GString *out, const Sketch *sketch, size_t width, bool colour)
{
    for (size_t i = 0, column = 0; i < sketch->n_series; i++) {
        g_autofree char *name = roux_value_excerpt(&sketch->series_names[i]);
        size_t entry_width = strlen("  # ") + roux_display_width(name, strlen(name));
        if (i > 0)
            g_string_append(out, column + entry_width > width ? "\n" : "  ");
        column = (column + entry_width > width ? 0 : column) + entry_width;
        append_blocks(out, i, 1, colour);
        g_string_append_printf(out, " %s", name);
    }
    g_string_append_c(out, '\n');
}

static void append_subject(GString *out, const char *lead, const json_t *definition)
{
    const char *field = roux_chart_text(definition, "field");
    const char *aggregate = roux_chart_text(definition, "aggregate");
    g_autofree char *name = field ? roux_chart_unescape(field) : NULL;
    g_autofree char *subject = aggregate ? g_strdup_printf("%s(%s)", aggregate, name ? name : "*")
                                         : g_steal_pointer(&name);
    if (!subject)
        return;
    g_string_append(out, lead);
    roux_append_printable(out, subject, strlen(subject));
}

static void describe(GString *out, const json_t *spec)
{
    const json_t *encoding = json_object_get(spec, "encoding");
    const char *mark = json_string_value(roux_chart_mark(spec));
    g_string_append(out, mark ? mark : json_object_get(spec, "layer") ? "layered" : "compound");
    g_string_append(out, " chart");
    append_subject(out, " of ", json_object_get(encoding, "y"));
    append_subject(out, " of ", json_object_get(encoding, "theta"));
    append_subject(out, " by ", json_object_get(encoding, "x"));
    append_subject(out, " for each ", json_object_get(encoding, "color"));
    g_string_append(out, "; \"roux notebook export\" draws it\n");
}

void roux_chart_sketch(GString *out, const RouxResult *chart, size_t width, bool colour)
{
    Sketch sketch = {.rows = chart->rows ? &chart->rows->batch : NULL};
    if (sketch.rows && sketch.rows->n_rows == 0) {
        g_string_append(out, "no rows to draw\n");
    } else if (sketch.rows && read_encoding(&sketch, chart->chart) && add_up(&sketch)) {
        sort_bars(&sketch);
        append_subject(out, "", sketch.length);
        append_subject(out, " by ", sketch.label);
        g_string_append_c(out, '\n');
        append_bars(out, &sketch, width, colour);
        if (sketch.series)
            append_legend(out, &sketch, width, colour);
    } else {
        describe(out, chart->chart);
    }
}
