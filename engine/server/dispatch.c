#include "server/dispatch.h"

#include "base/options.h"
#include "server/request.h"

bool roux_request_route(RouxRequest *request, const char *method, const char *path, RouxError **err)
{
    g_autoptr(GString) allowed = g_string_new(NULL);
    request->route = roux_route_find(method, path, request->params, allowed);
    if (request->route)
        return true;
    if (allowed->len) {
        roux_request_add_header(request, MHD_HTTP_HEADER_ALLOW, "%s", allowed->str);
        roux_request_refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED, err, "that is the wrong method");
        return roux_error_hint(err, "Use %s.", allowed->str);
    }
    roux_request_refuse(request, MHD_HTTP_NOT_FOUND, err, "there is no such route");
    return roux_error_hint(err, "They are listed in " ROUX_API_PREFIX "openapi.json.");
}

static enum MHD_Result add_argument(void *given, G_GNUC_UNUSED enum MHD_ValueKind kind,
                                    const char *name, const char *value)
{
    return json_object_set_new(given, name, json_string(value ? value : "")) == 0 ? MHD_YES
                                                                                  : MHD_NO;
}

static bool read_query(RouxRequest *request, RouxError **err)
{
    g_autoptr(json_t) given = json_object();
    int n =
        MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, add_argument, given);
    json_object_update_missing(request->params, given);
    return json_object_size(given) == (size_t)n ||
           roux_error_set(err, ROUX_ERROR_USAGE, "a parameter is given twice, or is not UTF-8");
}

/* A null stands for a parameter that is left out. */
static bool read_body(RouxRequest *request, RouxError **err)
{
    if (!request->body->len)
        return true;
    json_error_t fault;
    g_autoptr(json_t) given =
        json_loadb(request->body->str, request->body->len, JSON_REJECT_DUPLICATES, &fault);
    if (!given) /* the fault's text could quote a password */
        return roux_error_set(err, ROUX_ERROR_USAGE, "the body is not JSON, at line %d, column %d",
                              fault.line, fault.column);
    if (!json_is_object(given))
        return roux_error_set(err, ROUX_ERROR_USAGE, "the body is not a JSON object");
    const char *name;
    json_t *value;
    json_object_foreach (given, name, value)
        if (!json_is_null(value) && !json_object_get(request->params, name))
            json_object_set(request->params, name, value);
    return true;
}

static bool read_params(RouxRequest *request, RouxError **err)
{
    const RouxRoute *route = request->route;
    const char *culprit;
    return read_query(request, err) && roux_route_type_params(route, request->params, err) &&
           read_body(request, err) &&
           roux_options_check(request->params, route->params, NULL, &culprit, err);
}

bool roux_request_ask_worker(RouxRequest *request, RouxAnswer *answer, RouxError **err)
{
    RouxServer *server = request->server;
    const RouxUser *user = &request->user;
    json_int_t number = 0, now_us = roux_server_now_us(server);
    while (roux_route_at((size_t)number) != request->route)
        number++;
    g_autoptr(GString) text = g_string_new(NULL);
    roux_answer_json_take(&(RouxAnswer){.body = text},
                          json_pack("{sI ss ss* sO sI}", "route", number, "user", user->name,
                                    "role", user->role, "params", request->params, "now", now_us));
    RouxErrand errand = {text, user->role ? user->name : NULL, roux_request_socket(request)};
    return roux_workers_call(server->workers, errand, answer, err);
}

bool roux_request_admit(RouxRequest *request, RouxError **err)
{
    const RouxRoute *route = request->route;
    if (!route->admit)
        return true;
    roux_patience_rest(request->server->patience, roux_request_socket(request));
    bool is_admitted = read_params(request, err) && route->admit(request, err);
    roux_patience_wait(request->server->patience, roux_request_socket(request));
    return is_admitted;
}

bool roux_request_dispatch(RouxRequest *request, RouxError **err)
{
    const RouxRoute *route = request->route;
    if (route->takes)
        return route->handle(request, err);
    if (strchr(route->answer, '/'))
        request->media_type = route->answer;
    if (!read_params(request, err) ||
        (route->work && !roux_request_ask_worker(request, &request->answer, err)))
        return false;
    return !route->handle || request->answer.status >= MHD_HTTP_BAD_REQUEST ||
           route->handle(request, err);
}
