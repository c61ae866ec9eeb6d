#include "base/json_faults.h"

#include <string.h>

bool roux_json_fail_syntax(yajl_handle yajl, const char *line, size_t offset, RouxError **err)
{
    unsigned char *reason = yajl_get_error(yajl, 0, NULL, 0);
    const char *colon = strchr(g_strchomp((char *)reason), ':');
    roux_error_set(err, ROUX_ERROR_DATA, "bad JSON near character %ld%s",
                   MAX(g_utf8_strlen(line, (gssize)offset), 1), colon ? colon : "");
    yajl_free_error(yajl, reason);
    return false;
}

/* 1 for the first half of a surrogate pair, 2 for the second, 0 for any other text. */
static int surrogate_half(const char *at, const char *end)
{
    if (end - at < (ptrdiff_t)strlen("\\ud800") || g_ascii_strncasecmp(at, "\\ud", 3) != 0)
        return 0;
    return MAX(g_ascii_xdigit_value(at[3]) / 4 - 1, 0);
}

bool roux_json_check_surrogates(const char *line, size_t length, RouxError **err)
{
    const char *at = line, *end = line + length;
    while (at < end && (at = memchr(at, '\\', (size_t)(end - at)))) {
        int half = surrogate_half(at, end);
        if (half == 2 || (half == 1 && surrogate_half(at + strlen("\\ud800"), end) != 2))
            return roux_error_set(err, ROUX_ERROR_DATA, "%.6s is half of a character", at);
        at += MIN(half ? 2 * (ptrdiff_t)strlen("\\ud800") : 2, end - at);
    }
    return true;
}
