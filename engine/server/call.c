#include "server/call.h"

#include "base/render.h"

bool roux_call_may(const RouxCall *call, RouxRight right)
{
    if (!call->role || right == ROUX_RIGHT_VIEW)
        return true;
    return right != ROUX_RIGHT_OWNER && roux_role_can(call->role, roux_right_name(right));
}

bool roux_call_limit(const RouxCall *call, size_t usual, size_t *limit, RouxError **err)
{
    int64_t given = roux_options_integer(call->params, "limit", (int64_t)usual);
    *limit = (size_t)given;
    return given >= 0 || roux_error_set(err, ROUX_ERROR_USAGE, "\"limit\" must not be negative");
}

void roux_call_end_answer(RouxCall *call, const json_t *stats)
{
    GString *out = call->answer.body;
    roux_render_json(g_string_append(out, ",\"notices\":"), call->notices);
    if (stats)
        roux_render_json(g_string_append(out, ",\"stats\":"), stats);
    g_string_append_c(out, '}');
}
