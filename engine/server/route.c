#include "server/route.h"

#include "base/number.h"

const char *roux_right_name(RouxRight right)
{
    static const char *const names[] = {
        [ROUX_RIGHT_VIEW] = "view",   [ROUX_RIGHT_BUILD] = "build",
        [ROUX_RIGHT_EDIT] = "edit",   [ROUX_RIGHT_INGEST] = "ingest",
        [ROUX_RIGHT_OWNER] = "owner", [ROUX_RIGHT_PUBLIC] = "public",
    };
    return names[right];
}

const RouxRoute *roux_route_at(size_t index)
{
    static const RouxRoute *const groups[] = {
        roux_server_routes,   roux_query_routes,   roux_flow_routes,  roux_run_routes,
        roux_notebook_routes, roux_explore_routes, roux_intake_routes};
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        for (const RouxRoute *route = groups[i]; route->method; route++)
            if (index-- == 0)
                return route;
    return NULL;
}

/* `params` may be NULL. */
static bool match(const char *pattern, const char *path, json_t *params)
{
    if (*pattern != '/' && !g_str_has_prefix(path, ROUX_API_PREFIX))
        return false;
    path += *pattern == '/' ? 0 : strlen(ROUX_API_PREFIX);
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *path++)
                return false;
            continue;
        }
        size_t name_length = strcspn(++pattern, "}"), length = strcspn(path, "/");
        json_t *value = length ? json_stringn(path, length) : NULL;
        if (!value)
            return false;
        json_object_setn_new(params, pattern, name_length, value);
        pattern += name_length + 1;
        path += length;
    }
    return !*path;
}

const RouxRoute *roux_route_find(const char *method, const char *path, json_t *params,
                                 GString *allowed)
{
    const RouxRoute *route;
    for (size_t i = 0; (route = roux_route_at(i)); i++) {
        if (!match(route->path, path, NULL))
            continue;
        if (g_str_equal(route->method, method) && match(route->path, path, params))
            return route;
        g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", route->method);
    }
    return NULL;
}

bool roux_route_type_params(const RouxRoute *route, json_t *params, RouxError **err)
{
    for (const RouxOptionSpec *spec = route->params; spec && spec->name; spec++) {
        const char *text = roux_options_text(params, spec->name, NULL);
        int64_t number = 0;
        if (text && spec->kind == ROUX_OPTION_INTEGER) {
            if (!roux_integer_parse(text, strlen(text), &number))
                return roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" must be a whole number",
                                      spec->name);
            json_object_set_new(params, spec->name, json_integer(number));
        } else if (text && spec->kind == ROUX_OPTION_BOOLEAN &&
                   (g_str_equal(text, "true") || g_str_equal(text, "false"))) {
            json_object_set_new(params, spec->name, json_boolean(*text == 't'));
        }
    }
    return true;
}
