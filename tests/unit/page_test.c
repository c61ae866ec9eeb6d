/* A notebook as a page, and its prose for a terminal. */
#include <string.h>

#include "../support/rows.h"
#include "base/calendar.h"
#include "base/monitor.h"
#include "base/reader.h"
#include "notebook/page.h"
#include "notebook/prose.h"

#define ONE_CELL "```sql c\nSELECT 'a<b' -- why\nFROM t;\n```\n"

static void note(void *notices, RouxSay kind, const char *text)
{
    (void)kind;
    g_string_append(notices, text);
}

/* Of a notebook with at most one cell. Any notice follows the page. */
static char *page_of(const char *markdown, RouxResult *result, const char *script)
{
    g_autoptr(RouxNotebook) notebook = roux_notebook_parse("notes/n.md", markdown, NULL);
    g_autoptr(GString) notices = g_string_new(NULL);
    RouxMonitor monitor = {.say = note, .data = notices};
    GString *html = g_string_new(NULL);
    RouxPage page = {notebook, &result, "ana<lyst", 2 * ROUX_US_PER_DAY, &monitor};
    roux_page_render_with(html, &page, script);
    return g_string_free(g_string_append(html, notices->str), false);
}

static RouxResult *table_of(const char *rows)
{
    RouxResult *result = roux_result_new();
    result->rows = roux_reader_head_take(rows_from_text(rows), SIZE_MAX, NULL);
    return result;
}

static void assert_has(const char *html, const char *fragment)
{
    if (!strstr(html, fragment))
        g_error("%s\nlacks %s", strstr(html, "<body>"), fragment);
}

static void test_prose_is_markdown_and_never_html(void)
{
    static const char *const cases[][2] = {
        {"text\n\nA *b*\n`<c>`\n===", "<title>A b &lt;c&gt;</title>"},
        {"text", "<title>n.md</title>"},
        {"text", "for the role ana&lt;lyst"},
        {"a|b\n-|-:\n~~c~~|d", "<td><del>c</del></td>\n<td align=\"right\">d</td>"},
        {"- [x] a", "checked"},
        {"see www.a.invalid", "<a href=\"http://www.a.invalid\">"},
        {"a <b>c</b>", "<p>a &lt;b&gt;c&lt;/b&gt;</p>"},
        {"<script>\na\n</script>", "<pre><code>&lt;script&gt;\na\n&lt;/script&gt;"},
        {"[*a*](JavaScript:b)", "<p><em>a</em></p>"},
        {"[a](java&#9;script:b) [c](&#1;javascript:d)", "<p>a c</p>"},
        {"[a](data:text/html,b) [c](file:///d) [e](//f.invalid)", "<p>a c e</p>"},
        {"[a](#c) [b](other.html)", "<a href=\"#c\">a</a> <a href=\"other.html\">b</a>"},
        {"![a](https://a.invalid/p)", "<p><a href=\"https://a.invalid/p\">a</a></p>"},
        {"[![](p.png)](q.html)", "<p><a href=\"q.html\">image</a></p>"},
        {"```sql\nselect 1\n```", "<span class=\"keyword\">select</span>"},
        {"```sql\nselect '<\n```", "<code>select &#39;&lt;\n</code>"},
        {"> 1. ```sql c\n>    x\n>    ```", "<li>\n<section class=\"cell\" id=\"cell-c\">"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *html = page_of(cases[i][0], NULL, "");
        assert_has(html, cases[i][1]);
    }
}

static void test_a_cell_without_a_result_shows_only_its_name(void)
{
    g_autofree char *html = page_of(ONE_CELL, NULL, "");
    assert_has(html, ">c</span> <span class=\"status\">no access</span></header>\n</section>");

    /* After a table, unlike a paragraph, a tag starts a block of HTML that takes in the fence. */
    g_autofree char *after_table = page_of("a|b\n-|-\n<x>\n" ONE_CELL, NULL, "");
    assert_has(after_table, "no access");
    g_assert_null(strstr(after_table, "FROM"));
}

static void test_a_table(void)
{
    g_autoptr(RouxResult) result = table_of("<i>:text|n:double\nNULL|1.5\n<b>\033|0.125\n");
    result->sql = g_strdup("SELECT 'a<b' -- why\nFROM t");
    g_autofree char *html = page_of(ONE_CELL, result, "draw()");
    assert_has(html, "&#39;a&lt;b&#39;</span><span class=\"comment\"> -- why\n</span>");
    assert_has(html, "<th>&lt;i&gt;</th><th class=\"number\">n</th>");
    assert_has(html, "<td class=\"null\">NULL</td><td class=\"number\" data-pad=\"00\">1.5</td>");
    assert_has(html, "<td>&lt;b&gt;\\x1b</td>");
    assert_has(html, "1970-01-01 00:00 UTC</time> · 2 days ago");
    g_assert_null(strstr(html, "Compiled SQL"));
    g_assert_null(strstr(html, "more rows"));
    g_assert_null(strstr(html, "<script"));

    result->sql[0] = 's';
    g_autofree char *compiled = page_of(ONE_CELL, result, "");
    assert_has(compiled, "<summary>Compiled SQL</summary>");
}

static void test_a_long_table_is_cut(void)
{
    g_autoptr(GString) rows = g_string_new("n:integer\n");
    for (int i = 1; i <= ROUX_SHOWN_ROWS + 1; i++)
        g_string_append_printf(rows, "%d\n", i);
    g_autoptr(RouxResult) result = table_of(rows->str);
    g_autofree char *html = page_of(ONE_CELL, result, "");
    assert_has(html, ">1000</td></tr>\n</tbody>");
    assert_has(html, "more rows than these 1,000.");
}

static void test_a_value_and_printed_lines(void)
{
    g_autoptr(RouxResult) result = roux_result_new();
    result->value = json_pack("[sf]", "<", 0.1);
    result->printed = g_strdup("<hello>\n");
    g_autofree char *html = page_of("```lua c\nreturn 1\n```", result, "");
    assert_has(html, "<samp>&lt;hello&gt;\n</samp>");
    assert_has(html, "<samp>[\n  &quot;&lt;&quot;,\n  0.1\n]</samp>");
}

static void test_a_chart_with_and_without_its_libraries(void)
{
    g_autoptr(RouxResult) result = table_of("a:text\n</script><!--\n");
    result->chart = json_pack("{ss}", "mark", "bar");
    g_autofree char *drawn = page_of("```chart c\n{}\n```", result, "draw()");
    assert_has(drawn, "{\"a\":\"\\u003c/script>\\u003c!--\"}");
    assert_has(drawn, "<script>draw()</script>");

    g_autofree char *plain = page_of("```chart c\n{}\n```", result, "");
    assert_has(plain, "<td>&lt;/script&gt;&lt;!--</td>");
    assert_has(plain, "Install npm");
    assert_has(plain, "</html>\ncharts are shown as tables");
    g_assert_null(strstr(plain, "<script"));
}

/* A "@" stands for each cell. */
static char *prose_of(const char *markdown, bool colour)
{
    g_autoptr(RouxNotebook) notebook = roux_notebook_parse("n.md", markdown, NULL);
    g_auto(GStrv) pieces = roux_prose_render(notebook, 20, colour);
    return g_strjoinv("@", pieces);
}

static void test_prose_for_a_terminal(void)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"# Title\none two three four five six  \nseven", //
         "Title\n=====\n\none two three four\nfive six\nseven\n"},
        {"a\n" ONE_CELL "```sql d\n```\nb\n\nc", "a\n@@b\n\nc\n"},
        {"9. one two three four five\n   ```sql c\n   ```\n9. b\n   - [ ] c",
         "9. one two three\n   four five\n@10. b\n    - [ ] c\n"},
        {"> `a` ~~b~~ [c](d) <e>", "> `a` ~~b~~ c (d)\n> <e>\n"},
        {"a|bb\n-|-:\n語語|1", "a     bb\n--------\n語語   1\n"},
        {"\033[2J &#27;\n\n```\n\ta\a\n```", "\\x1b[2J \\x1b\n\n        a\\x07\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = prose_of(cases[i][0], false);
        g_assert_cmpstr(text, ==, cases[i][1]);
    }
    g_autofree char *styled = prose_of("**one** two three four five", true);
    g_assert_cmpstr(styled, ==, "\033[1mone\033[22m two three four\nfive\n");
}

static void test_deep_nesting(void)
{
    g_autofree char *quotes = g_strnfill(50000, '>');
    g_autofree char *markdown = g_strconcat(quotes, " deep", NULL);
    g_autofree char *text = prose_of(markdown, false);
    g_assert_cmpstr(text, ==, "> > > > > deep\n");
    g_autofree char *html = page_of(markdown, NULL, "");
    assert_has(html, "<p>deep</p>");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/page/prose", test_prose_is_markdown_and_never_html);
    g_test_add_func("/page/no-access", test_a_cell_without_a_result_shows_only_its_name);
    g_test_add_func("/page/table", test_a_table);
    g_test_add_func("/page/long-table", test_a_long_table_is_cut);
    g_test_add_func("/page/value", test_a_value_and_printed_lines);
    g_test_add_func("/page/chart", test_a_chart_with_and_without_its_libraries);
    g_test_add_func("/page/terminal", test_prose_for_a_terminal);
    g_test_add_func("/page/deep-nesting", test_deep_nesting);
    return g_test_run();
}
