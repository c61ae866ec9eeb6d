#include "connectors/trino/page.h"

#include <string.h>
#include <yajl/yajl_parse.h>

/* Finds where the top-level "data" lies, and keeps nothing of it. */
typedef struct {
    yajl_handle parser;
    int depth;
    bool in_data;
    size_t start, end;
} Finder;

static int on_key(void *data, const unsigned char *key, size_t length)
{
    Finder *finder = data;
    if (finder->depth == 1)
        finder->in_data = length == strlen("data") && memcmp(key, "data", length) == 0;
    return true;
}

static int on_open(void *data)
{
    Finder *finder = data;
    if (++finder->depth == 2 && finder->in_data)
        finder->start = yajl_get_bytes_consumed(finder->parser) - 1;
    return true;
}

static int on_close(void *data)
{
    Finder *finder = data;
    if (finder->depth-- == 2 && finder->in_data)
        finder->end = yajl_get_bytes_consumed(finder->parser);
    return true;
}

bool roux_trino_page_parse(const GString *answer, RouxTrinoPage *page)
{
    static const yajl_callbacks callbacks = {.yajl_start_map = on_open,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_close,
                                             .yajl_start_array = on_open,
                                             .yajl_end_array = on_close};
    Finder finder = {0};
    finder.parser = yajl_alloc(&callbacks, NULL, &finder);
    bool is_json =
        yajl_parse(finder.parser, (guchar *)answer->str, answer->len) == yajl_status_ok &&
        yajl_complete_parse(finder.parser) == yajl_status_ok;
    yajl_free(finder.parser);
    *page = (RouxTrinoPage){0};
    if (!is_json)
        return false;

    g_autofree char *about = g_strdup_printf("%.*s%s%s", (int)finder.start, answer->str,
                                             finder.end ? "null" : "", answer->str + finder.end);
    page->about = json_loads(about, JSON_ALLOW_NUL, NULL);
    page->rows = finder.end ? answer->str + finder.start : NULL;
    page->rows_length = finder.end - finder.start;
    /* Any other object would pass for the last page, and so cut the rows short. */
    return json_object_get(page->about, "id") && json_object_get(page->about, "stats");
}
