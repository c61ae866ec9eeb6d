#include "connectors/leaves/message.h"

#include <string.h>

#include "eventstore/query/wire.h"
#include "roux/options.h"

enum { MAX_HEAD_BYTES = 16 << 20 };

GString *roux_leaf_message_write(const json_t *head, const GString *bytes)
{
    g_autofree char *line = json_dumps(head, JSON_COMPACT);
    GString *body = g_string_append_c(g_string_new(line), '\n');
    return bytes ? g_string_append_len(body, bytes->str, (gssize)bytes->len) : body;
}

bool roux_leaf_message_read(const GString *body, RouxLeafMessage *message, RouxError **err)
{
    const char *end = memchr(body->str, '\n', MIN(body->len, MAX_HEAD_BYTES));
    size_t length = end ? (size_t)(end - body->str) : 0;
    g_autoptr(json_t) head = json_loadb(body->str, length, 0, NULL);
    if (!end || !json_is_object(head))
        return roux_error_set(err, ROUX_ERROR_CONNECTION, "the message is malformed");
    *message = (RouxLeafMessage){g_steal_pointer(&head), end + 1, body->len - length - 1};
    return true;
}

json_t *roux_leaf_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *roux_leaf_error_write(RouxError *error)
{
    const RouxError *root = roux_error_root(error);
    g_autoptr(GString) message = g_string_new(NULL);
    roux_error_print_message(message, error);
    return json_pack("{si so so*}", "code", (int)error->code, "message",
                     roux_leaf_text(message->str), "hint",
                     root->hint ? roux_leaf_text(root->hint) : NULL);
}

bool roux_leaf_error_read(const json_t *json, RouxError **err)
{
    int64_t code = roux_leaf_count(json, "code");
    const char *hint = roux_options_text(json, "hint", NULL);
    /* A leaf that stops has not cancelled the caller's work. */
    roux_error_set(err, code < ROUX_ERROR_CANCELLED ? (RouxErrorCode)code : ROUX_ERROR_CONNECTION,
                   "%s", roux_options_text(json, "message", "it failed"));
    return hint && roux_error_hint(err, "%s", hint);
}

int64_t roux_leaf_count(const json_t *object, const char *name)
{
    int64_t count = json_integer_value(json_object_get(object, name));
    return CLAMP(count, 0, (int64_t)ROUX_WIRE_MAX_COUNT);
}

void roux_leaf_pass_on_notices(const json_t *head, RouxMonitor *monitor)
{
    const char *notice;
    for (size_t i = 0; (notice = roux_options_item(head, "notices", i)); i++)
        roux_monitor_notice(monitor, "%s", notice);
}
