/* The page around the cells: its prose, its head, and the policy that holds the browser to it. */
#include "notebook/page.h"

#include <string.h>

#include "notebook/assets.h"
#include "notebook/html.h"
#include "notebook/markdown.h"
#include "notebook/page_cell.h"

/* A web or mail address, a place on this page, or a file near it. */
static bool is_safe_link(const char *url)
{
    size_t scheme = strcspn(url, ":/?#");
    if (url[scheme] != ':')
        return g_ascii_isgraph(*url) && strspn(url, "/\\") < 2;
    return g_regex_match_simple("^(https?|mailto):", url, G_REGEX_CASELESS, 0);
}

/* A block that is written out as it is given. */
static cmark_node *html_node(const char *html)
{
    cmark_node *node = cmark_node_new(CMARK_NODE_CUSTOM_BLOCK);
    cmark_node_set_on_enter(node, html);
    return node;
}

static void replace_node(cmark_node *node, cmark_node *replacement)
{
    cmark_node_replace(node, replacement);
    for (cmark_node *child; (child = cmark_node_first_child(node));)
        cmark_node_append_child(replacement, child);
    cmark_node_free(node);
}

static void unwrap_node(cmark_node *node)
{
    for (cmark_node *child; (child = cmark_node_first_child(node));)
        cmark_node_insert_before(node, child);
    cmark_node_free(node);
}

static cmark_node *text_node(const char *text)
{
    cmark_node *node = cmark_node_new(CMARK_NODE_TEXT);
    cmark_node_set_literal(node, text);
    return node;
}

static void replace_code(cmark_node *node, bool is_sql)
{
    g_autoptr(GString) html = g_string_new("<pre><code>");
    (is_sql ? roux_html_sql : roux_html_text)(html, cmark_node_get_literal(node));
    replace_node(node, html_node(g_string_append(html, "</code></pre>")->str));
}

/* A picture would be fetched, so it becomes a link. An unsafe link becomes its own words. */
static void replace_link(cmark_node *node)
{
    const char *url = cmark_node_get_url(node);
    bool is_image = cmark_node_get_type(node) == CMARK_NODE_IMAGE;
    bool is_in_link = cmark_node_get_type(cmark_node_parent(node)) == CMARK_NODE_LINK;
    if (is_image && !cmark_node_first_child(node))
        cmark_node_append_child(node, text_node("image"));
    if (!is_safe_link(url) || is_in_link) {
        unwrap_node(node);
    } else if (is_image) {
        cmark_node *link = cmark_node_new(CMARK_NODE_LINK);
        cmark_node_set_url(link, url);
        replace_node(node, link);
    }
}

static void make_inert(cmark_node *node, cmark_event_type event)
{
    cmark_node_type type = cmark_node_get_type(node);
    if (type == CMARK_NODE_HTML_INLINE)
        replace_node(node, text_node(cmark_node_get_literal(node)));
    else if (type == CMARK_NODE_HTML_BLOCK)
        replace_code(node, false);
    else if (type == CMARK_NODE_CODE_BLOCK)
        replace_code(node, g_ascii_strcasecmp(cmark_node_get_fence_info(node), "sql") == 0);
    else if ((type == CMARK_NODE_LINK || type == CMARK_NODE_IMAGE) && event == CMARK_EVENT_EXIT)
        replace_link(node);
}

static void append_body(GString *out, const RouxPage *page, cmark_node *document, bool can_draw)
{
    size_t next = 0;
    g_autoptr(cmark_iter) walk = cmark_iter_new(document);
    for (cmark_event_type event; (event = cmark_iter_next(walk)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(walk);
        if (roux_markdown_is_cell(node, page->notebook, next)) {
            g_autoptr(GString) html = g_string_new(NULL);
            roux_page_append_cell(html, page, next++, can_draw);
            replace_node(node, html_node(html->str));
        } else {
            make_inert(node, event);
        }
    }
    g_autofree char *html = cmark_render_html(document, CMARK_OPT_DEFAULT, NULL);
    g_string_append(out, html);
}

static void allow_by_hash(GString *policy, const char *directive, const char *text)
{
    uint8_t digest[32];
    gsize length = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &length);
    g_autofree char *encoded = g_base64_encode(digest, length);
    g_string_append_printf(policy, "; %s 'sha256-%s'", directive, encoded);
}

static void append_head(GString *out, const char *title, const char *script)
{
    g_string_append(out, ROUX_PAGE_OPENING);
    allow_by_hash(out, "style-src", roux_page_style);
    if (script)
        allow_by_hash(out, "script-src", script);
    g_string_append(out,
                    "\">\n<meta http-equiv=\"X-DNS-Prefetch-Control\" content=\"off\">\n"
                    "<meta name=\"referrer\" content=\"no-referrer\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<title>");
    roux_html_text(out, title);
    g_string_append_printf(out, "</title>\n<style>%s</style>\n</head>\n", roux_page_style);
}

static void append_footer(GString *out, const RouxPage *page)
{
    g_autofree char *file = g_path_get_basename(page->notebook->path);
    g_string_append(out, "<footer>Exported from ");
    roux_html_text(out, file);
    if (page->role) {
        g_string_append(out, " for the role ");
        roux_html_text(out, page->role);
    }
    g_string_append(out, " by Roux at ");
    roux_page_append_time(out, page->now_us);
    g_string_append(out, ". The age of each result is as of then.</footer>\n");
}

static bool has_chart(const RouxPage *page)
{
    for (size_t i = 0; i < page->notebook->cells->len; i++)
        if (page->results[i] && page->results[i]->chart)
            return true;
    return false;
}

void roux_page_render_with(GString *out, const RouxPage *page, const char *chart_script)
{
    const char *script = has_chart(page) && *chart_script ? chart_script : NULL;
    if (has_chart(page) && !script)
        roux_monitor_notice(page->monitor, "charts are shown as tables, since Roux was built "
                                           "without their libraries; install npm and build again");
    g_autoptr(cmark_node) document = roux_markdown_parse(page->notebook);
    g_autofree char *title = roux_markdown_title(document, page->notebook->path);
    append_head(out, title, script);
    g_string_append(out, "<body>\n<main>\n");
    append_body(out, page, document, script != NULL);
    g_string_append(out, "</main>\n");
    append_footer(out, page);
    if (script)
        g_string_append_printf(out, "<script>%s</script>\n", script);
    g_string_append(out, "</body>\n</html>\n");
}

void roux_page_render(GString *out, const RouxPage *page)
{
    roux_page_render_with(out, page, roux_chart_script);
}

char *roux_page_prose(const char *markdown)
{
    g_autoptr(GPtrArray) no_cells = g_ptr_array_new();
    RouxNotebook notebook = {.text = (char *)markdown, .cells = no_cells};
    g_autoptr(cmark_node) document = roux_markdown_parse(&notebook);
    GString *html = g_string_new(NULL);
    append_body(html, &(RouxPage){.notebook = &notebook}, document, false);
    return g_string_free(html, false);
}
