/* The server itself, signing in, and starting builds. */
#include "server/call.h"
#include "server/openapi.h"
#include "server/request.h"

static bool tell_health(RouxRequest *request, G_GNUC_UNUSED RouxError **err)
{
    return roux_answer_json_take(&request->answer, json_pack("{ss}", "status", "ok"));
}

static bool describe_api(RouxRequest *request, G_GNUC_UNUSED RouxError **err)
{
    return roux_answer_json_take(&request->answer, roux_openapi());
}

static bool describe_session(RouxCall *call, G_GNUC_UNUSED RouxError **err)
{
    g_autofree char *folder = g_filename_display_basename(call->dir);
    return roux_answer_json_take(&call->answer,
                                 json_pack("{ss ss? s[s* s* s*] ss}", "user", call->user, "role",
                                           call->role ? call->role->name : NULL, "can",
                                           roux_call_may(call, ROUX_RIGHT_BUILD) ? "build" : NULL,
                                           roux_call_may(call, ROUX_RIGHT_EDIT) ? "edit" : NULL,
                                           roux_call_may(call, ROUX_RIGHT_INGEST) ? "ingest" : NULL,
                                           "flow", folder));
}

static bool check_targets(RouxCall *call, RouxError **err)
{
    const char *target;
    for (size_t i = 0; (target = roux_options_item(call->params, "targets", i)); i++)
        if (!g_hash_table_contains(call->flow->recipes_by_name, target) &&
            !roux_flow_dataset(call->flow, target, err))
            return false;
    return true;
}

static const RouxOptionSpec sign_in_params[] = {
    {"token", ROUX_OPTION_TEXT, false},
    {"name", ROUX_OPTION_TEXT, false},
    {"password", ROUX_OPTION_TEXT, false},
    {0},
};

static const RouxOptionSpec build_params[] = {
    {"targets", ROUX_OPTION_TEXTS, false},        {"force", ROUX_OPTION_BOOLEAN, false},
    {"full_refresh", ROUX_OPTION_BOOLEAN, false}, {"only", ROUX_OPTION_BOOLEAN, false},
    {"downstream", ROUX_OPTION_BOOLEAN, false},   {0},
};

const RouxRoute roux_server_routes[] = {
    {"GET", "health", ROUX_RIGHT_PUBLIC, "Whether the server is ready", NULL, "Health",
     .handle = tell_health},
    {"GET", "openapi.json", ROUX_RIGHT_PUBLIC, "This description", NULL, "OpenApi",
     .handle = describe_api},
    {"POST", "session", ROUX_RIGHT_PUBLIC,
     "Sign in with a token, or a name and password, and get a cookie", sign_in_params, "Nothing",
     .handle = roux_request_sign_in},
    {"DELETE", "session", ROUX_RIGHT_PUBLIC, "Sign out", NULL, "Nothing",
     .handle = roux_request_sign_out},
    {"GET", "session", ROUX_RIGHT_VIEW, "Who you are, and what you may do", NULL, "Session",
     .work = describe_session, .needs_no_flow = true},
    {"POST", "builds", ROUX_RIGHT_BUILD, "Start a build, as \"roux build\" does", build_params,
     "StartedBuild", .work = check_targets, .handle = roux_request_build},
    {0},
};
