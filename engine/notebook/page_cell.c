#include "notebook/page_cell.h"

#include <string.h>

#include "base/calendar.h"
#include "base/text.h"
#include "base/type.h"
#include "notebook/chart.h"
#include "notebook/html.h"

enum { MAX_UNFOLDED_LINES = 20 };

void roux_page_append_time(GString *out, int64_t us)
{
    g_autoptr(json_t) instant = roux_instant_to_json(us);
    const char *iso = json_string_value(instant);
    g_string_append_printf(out, "<time datetime=\"%s\">%.10s %.5s UTC</time>", iso, iso,
                           strchr(iso, 'T') + 1);
}

static void append_status(GString *out, const RouxResult *result, int64_t now_us)
{
    g_autofree char *summary = roux_result_summary(result);
    g_autofree char *age = roux_result_age(result, now_us);
    g_autofree char *caveat = roux_result_caveat(result);
    g_string_append_printf(out, "<span class=\"status\">%s%s · ", summary, caveat);
    roux_page_append_time(out, result->at_us);
    g_string_append_printf(out, " · %s</span>", age);
}

/* With a label, it is folded under that. */
static void append_code(GString *out, const char *label, const char *text, bool is_sql)
{
    g_autofree char *trimmed = g_strchomp(g_strdup(text));
    if (label)
        g_string_append_printf(out, "<details><summary>%s</summary>", label);
    g_string_append(out, "<pre><code>");
    (is_sql ? roux_html_sql : roux_html_text)(out, trimmed);
    g_string_append(out, label ? "</code></pre></details>\n" : "</code></pre>\n");
}

static bool says_the_same(const char *sql, const char *compiled)
{
    g_autofree char *bare = g_strstrip(g_strdup(compiled));
    sql += strspn(sql, " \t\r\n");
    if (!g_str_has_prefix(sql, bare))
        return false;
    sql += strlen(bare);
    return !sql[strspn(sql, "; \t\r\n")];
}

static void append_source(GString *out, const RouxCell *cell, const RouxResult *result)
{
    static const char *const labels[] = {
        [ROUX_CELL_SQL] = "SQL", [ROUX_CELL_LUA] = "Lua", [ROUX_CELL_CHART] = "Spec"};
    const char *text = cell->source.text;
    bool folds = result->chart || roux_cell_end_line(cell) - cell->source.line > MAX_UNFOLDED_LINES;
    append_code(out, folds ? labels[cell->kind] : NULL, text, cell->kind == ROUX_CELL_SQL);
    if (result->sql && !says_the_same(text, result->sql))
        append_code(out, "Compiled SQL", result->sql, true);
}

static void append_note(GString *out, const char *html)
{
    g_string_append_printf(out, "<p class=\"note\">%s</p>\n", html);
}

static void append_rows(GString *out, const RouxResult *result)
{
    const RouxBatch *rows = &result->rows->batch;
    g_string_append(out, "<div class=\"rows\" tabindex=\"0\">");
    roux_html_table(out, rows, ROUX_SHOWN_ROWS);
    g_string_append(out, "</div>\n");
    if (rows->n_rows == 0) {
        append_note(out, "No rows.");
    } else if (roux_result_is_cut(result)) {
        g_autofree char *count = roux_count_text((int64_t)MIN(rows->n_rows, ROUX_SHOWN_ROWS));
        g_autofree char *note = g_strdup_printf("There are more rows than these %s.", count);
        append_note(out, note);
    }
}

/* JSON has a "<" only within a string, where an escape means the same and cannot end the element.
 */
static void append_spec(GString *out, const RouxResult *chart)
{
    g_autoptr(GString) json = g_string_new(NULL);
    roux_chart_print_json(json, chart);
    g_string_append(out, "<figure class=\"chart\"><script type=\"application/json\">");
    for (const char *at = json->str; *at; at++) {
        if (*at == '<')
            g_string_append(out, "\\u003c");
        else
            g_string_append_c(out, *at);
    }
    g_string_append(out, "</script><noscript>Charts need JavaScript.</noscript></figure>\n");
}

static void append_chart(GString *out, const RouxResult *chart, bool can_draw)
{
    if (!can_draw) {
        append_note(out, "This chart is not drawn, since Roux was built without its chart "
                         "libraries. Install npm, and build Roux again.");
        if (chart->rows)
            append_rows(out, chart);
    } else if (chart->rows && chart->rows->batch.n_rows == 0) {
        append_note(out, "No rows to draw.");
    } else {
        append_spec(out, chart);
    }
}

static void append_output(GString *out, const char *class, const char *text)
{
    g_string_append_printf(out, "<pre class=\"%s\"><samp>", class);
    roux_html_text(out, text);
    g_string_append(out, "</samp></pre>\n");
}

static void append_value(GString *out, const json_t *value)
{
    g_autofree char *json = json_dumps(value, JSON_ENCODE_ANY | JSON_INDENT(2) |
                                                  JSON_REAL_PRECISION(ROUX_DOUBLE_DIGITS));
    if (json_is_null(value))
        append_output(out, "value null", "nil");
    else
        append_output(out, "value", json_is_string(value) ? json_string_value(value) : json);
}

static void append_result(GString *out, const RouxResult *result, bool can_draw)
{
    if (result->printed && *result->printed)
        append_output(out, "printed", result->printed);
    if (result->chart)
        append_chart(out, result, can_draw);
    else if (result->rows)
        append_rows(out, result);
    else if (result->value)
        append_value(out, result->value);
}

void roux_page_append_cell(GString *out, const RouxPage *page, size_t index, bool can_draw)
{
    const RouxCell *cell = page->notebook->cells->pdata[index];
    const RouxResult *result = page->results[index];
    g_string_append(out, "<section class=\"cell\" id=\"cell-");
    roux_html_text(out, cell->name);
    g_string_append(out, "\">\n<header><span class=\"name\">");
    roux_html_text(out, cell->name);
    g_string_append(out, "</span> ");
    if (result)
        append_status(out, result, page->now_us);
    else
        g_string_append(out, "<span class=\"status\">no access</span>");
    g_string_append(out, "</header>\n");
    if (result) {
        append_source(out, cell, result);
        append_result(out, result, can_draw);
    }
    g_string_append(out, "</section>");
}
