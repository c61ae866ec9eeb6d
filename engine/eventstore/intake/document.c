#include "eventstore/intake/document.h"

#include <string.h>
#include <yajl/yajl_parse.h>

#include "base/bom.h"

/* One event may happen to fit where a line was torn, but not two. */
enum { TELLING_LINES = 3 };

struct RouxDocumentCheck {
    yajl_handle yajl; /* NULL once the input is known to be no document */
    size_t depth, n_lines;
};

static int on_open(void *check)
{
    ((RouxDocumentCheck *)check)->depth++;
    return true;
}

static int on_close(void *check)
{
    ((RouxDocumentCheck *)check)->depth--;
    return true;
}

RouxDocumentCheck *roux_document_check_new(void)
{
    static const yajl_callbacks callbacks = {.yajl_start_map = on_open,
                                             .yajl_end_map = on_close,
                                             .yajl_start_array = on_open,
                                             .yajl_end_array = on_close};
    RouxDocumentCheck *self = g_new0(RouxDocumentCheck, 1);
    self->yajl = yajl_alloc(&callbacks, NULL, self);
    yajl_config(self->yajl, yajl_dont_validate_strings, 1);
    return self;
}

void roux_document_check_free(RouxDocumentCheck *check)
{
    if (check)
        g_clear_pointer(&check->yajl, yajl_free);
    g_free(check);
}

static const char *skip_blanks(const char *at, const char *end)
{
    at += roux_bom_length(at, (size_t)(end - at));
    while (at < end && g_ascii_isspace(*at))
        at++;
    return at;
}

bool roux_document_check_lines(RouxDocumentCheck *check, const char *at, const char *end,
                               RouxError **err)
{
    while (check->yajl && (at = skip_blanks(at, end)) < end) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        size_t length = (size_t)((line_end ? line_end + 1 : end) - at);
        bool fits = yajl_parse(check->yajl, (const unsigned char *)at, length) == yajl_status_ok;
        at += length;
        check->n_lines++;
        if (!fits || (check->n_lines == 1 && check->depth == 0)) {
            g_clear_pointer(&check->yajl, yajl_free);
        } else if (check->depth == 0 || check->n_lines == TELLING_LINES) {
            roux_error_set(err, ROUX_ERROR_DATA,
                           "this is one JSON document over several lines, and not JSON lines");
            return roux_error_hint(err, "Put each event on a line of its own: jq -c '.[]' does so "
                                        "for an array, and jq -c . for objects.");
        }
    }
    return true;
}
