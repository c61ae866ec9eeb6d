#include "server/answer.h"

#include "base/json_text.h"

#include <microhttpd.h>

static int append(const char *bytes, size_t length, void *body)
{
    g_string_append_len(body, bytes, (gssize)length);
    return 0;
}

bool roux_answer_json_take(RouxAnswer *answer, json_t *json)
{
    json_dump_callback(json, append, g_string_truncate(answer->body, 0),
                       JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(json);
    return true;
}

static unsigned status_for(RouxErrorCode code)
{
    switch (code) {
    case ROUX_ERROR_NOT_FOUND:
        return MHD_HTTP_NOT_FOUND;
    case ROUX_ERROR_REFUSED:
        return MHD_HTTP_FORBIDDEN;
    case ROUX_ERROR_LIMIT:
        return MHD_HTTP_UNPROCESSABLE_CONTENT;
    case ROUX_ERROR_IO:
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    case ROUX_ERROR_CONNECTION:
        return MHD_HTTP_BAD_GATEWAY;
    case ROUX_ERROR_CANCELLED:
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    case ROUX_ERROR_TIMEOUT:
        return MHD_HTTP_GATEWAY_TIMEOUT;
    default:
        return MHD_HTTP_BAD_REQUEST;
    }
}

void roux_answer_error(RouxAnswer *answer, const RouxError *error)
{
    if (answer->status < MHD_HTTP_BAD_REQUEST)
        answer->status = status_for(error->code);
    roux_answer_json_take(answer, json_pack("{so}", "error", roux_error_to_json(error)));
}

bool roux_answer_check_size(const RouxAnswer *answer, RouxError **err)
{
    if (answer->body->len <= (size_t)ROUX_MAX_ANSWER_MB << 20)
        return true;
    roux_error_set(err, ROUX_ERROR_LIMIT, "the answer is larger than %d MB", ROUX_MAX_ANSWER_MB);
    return roux_error_hint(err, "Ask for fewer rows, or use the command line.");
}

json_t *roux_error_to_json(const RouxError *error)
{
    g_autoptr(GString) message = g_string_new(NULL);
    roux_error_print_message(message, error);
    error = roux_error_root((RouxError *)error);
    bool has_offset = error->sql && error->sql_offset >= 0;
    return json_pack("{so so? so? so? so? so? so?}", "message", roux_json_text(message->str),
                     "hint", roux_json_text(error->hint), "file", roux_json_text(error->file),
                     "line", error->line ? json_integer(error->line) : NULL, "sql",
                     roux_json_text(error->sql), "offset",
                     has_offset ? json_integer(error->sql_offset) : NULL, "detail",
                     roux_json_text(error->detail));
}
