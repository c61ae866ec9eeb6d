#include "server/openapi.h"

#include "base/embed.h"
#include "server/route.h"

#define EMBED_SCHEMAS(name)                                                                        \
    extern const char roux_##name##_schemas[];                                                     \
    ROUX_EMBED_TEXT(roux_##name##_schemas, ROUX_SOURCE_DIR "/engine/server/api/" #name ".json")

EMBED_SCHEMAS(server);
EMBED_SCHEMAS(query);
EMBED_SCHEMAS(flow);
EMBED_SCHEMAS(run);
EMBED_SCHEMAS(notebook);
EMBED_SCHEMAS(explore);
EMBED_SCHEMAS(intake);

static json_t *all_schemas(void)
{
    const char *const texts[] = {roux_server_schemas, roux_query_schemas,    roux_flow_schemas,
                                 roux_run_schemas,    roux_notebook_schemas, roux_explore_schemas,
                                 roux_intake_schemas};
    json_t *schemas = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        json_object_update_new(schemas, json_loads(texts[i], 0, NULL));
    return schemas;
}

static json_t *schema_of_kind(RouxOptionKind kind)
{
    switch (kind) {
    case ROUX_OPTION_TEXT:
        return json_pack("{ss}", "type", "string");
    case ROUX_OPTION_INTEGER:
        return json_pack("{ss}", "type", "integer");
    case ROUX_OPTION_BOOLEAN:
        return json_pack("{ss}", "type", "boolean");
    case ROUX_OPTION_TEXTS:
        return json_pack("{ss s{ss}}", "type", "array", "items", "type", "string");
    case ROUX_OPTION_LIST:
        return json_pack("{ss s{}}", "type", "array", "items");
    default:
        return json_object();
    }
}

/* `answer` is as a route's. */
static json_t *response(const char *description, const char *answer)
{
    if (strchr(answer, '/'))
        return json_pack("{ss s{s{}}}", "description", description, "content", answer);
    return json_pack("{ss s{s{s{ss+}}}}", "description", description, "content", "application/json",
                     "schema", "$ref", "#/components/schemas/", answer);
}

static void add_params(json_t *operation, const RouxRoute *route)
{
    g_autoptr(json_t) parameters = json_array();
    g_autoptr(json_t) properties = json_object();
    g_autoptr(json_t) required = json_array();
    for (const RouxOptionSpec *spec = route->params; spec && spec->name; spec++) {
        g_autofree char *part = g_strconcat("{", spec->name, "}", NULL);
        bool is_in_path = strstr(route->path, part);
        if (is_in_path || route->takes || g_str_equal(route->method, "GET")) {
            json_array_append_new(parameters, json_pack("{ss ss sb so}", "name", spec->name, "in",
                                                        is_in_path ? "path" : "query", "required",
                                                        is_in_path || spec->required, "schema",
                                                        schema_of_kind(spec->kind)));
            continue;
        }
        json_object_set_new(properties, spec->name, schema_of_kind(spec->kind));
        if (spec->required)
            json_array_append_new(required, json_string(spec->name));
    }
    if (json_array_size(parameters))
        json_object_set(operation, "parameters", parameters);
    if (json_object_size(properties))
        json_object_set_new(operation, "requestBody",
                            json_pack("{s{s{s{ss sO sO sb}}}}", "content", "application/json",
                                      "schema", "type", "object", "properties", properties,
                                      "required", required, "additionalProperties", false));
}

static json_t *describe(const RouxRoute *route)
{
    json_t *operation = json_pack("{ss ss s{so so}}", "summary", route->summary, "x-right",
                                  roux_right_name(route->right), "responses", "200",
                                  response("Done.", route->answer), "default",
                                  response("It failed, or was refused.", "Failure"));
    if (route->right == ROUX_RIGHT_PUBLIC)
        json_object_set_new(operation, "security", json_array());
    add_params(operation, route);
    if (route->takes)
        json_object_set_new(operation, "requestBody",
                            json_pack("{s{s{}}}", "content", route->takes));
    return operation;
}

json_t *roux_openapi(void)
{
    json_t *paths = json_object();
    const RouxRoute *route;
    for (size_t i = 0; (route = roux_route_at(i)); i++) {
        g_autofree char *path =
            g_strconcat(*route->path == '/' ? "" : ROUX_API_PREFIX, route->path, NULL);
        g_autofree char *method = g_ascii_strdown(route->method, -1);
        if (!json_object_get(paths, path))
            json_object_set_new(paths, path, json_object());
        json_object_set_new(json_object_get(paths, path), method, describe(route));
    }
    return json_pack("{ss s{ss ss} s[{s[]}] so s{so s{s{ss ss}}}}", "openapi", "3.1.0", "info",
                     "title", "Roux", "version", ROUX_VERSION, "security", "token", "paths", paths,
                     "components", "schemas", all_schemas(), "securitySchemes", "token", "type",
                     "http", "scheme", "bearer");
}
