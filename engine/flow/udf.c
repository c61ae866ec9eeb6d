/* Declared udfs. Their code is not read until it is needed. */
#include "base/duration.h"
#include "base/options.h"
#include "base/type.h"
#include "flow/internal.h"
#include "sql/reserved.h"

enum { DEFAULT_TIMEOUT_SECONDS = 5, DEFAULT_MEMORY_MB = 256, MAX_MEMORY_MB = 4000 };

static const RouxOptionSpec udf_options[] = {
    {"wasm", ROUX_OPTION_TEXT, false},        {"source", ROUX_OPTION_TEXT, false},
    {"lua", ROUX_OPTION_TEXT, false}, /* by now, the function's digest */
    {"export", ROUX_OPTION_TEXT, false},      {"args", ROUX_OPTION_TEXTS, false},
    {"returns", ROUX_OPTION_TEXT, false},     {"takes_null", ROUX_OPTION_BOOLEAN, false},
    {"timeout", ROUX_OPTION_SCALAR, false},   {"memory", ROUX_OPTION_INTEGER, false},
    {"description", ROUX_OPTION_TEXT, false}, {0},
};

bool roux_registry_has_function(const RouxRegistry *registry, const char *name, size_t n_args)
{
    for (const RouxConnector *const *connector = registry->connectors; *connector; connector++)
        if ((*connector)->has_function && (*connector)->has_function(name, n_args))
            return true;
    return false;
}

/* Taking such a name would change what other SQL means, Roux's own included. */
static bool check_name(const RouxRegistry *registry, const RouxUdf *udf, RouxError **err)
{
    if (roux_sql_may_name_function(udf->name) && !g_str_has_prefix(udf->name, "roux_") &&
        !roux_registry_has_function(registry, udf->name, udf->n_args))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "SQL has a function or a keyword of that name already");
    if (udf->digest)
        return roux_error_hint(err, "Rename it, say to \"my_%s\".", udf->name);
    return roux_error_hint(err, "Rename it, as in udf \"my_%s\" { export = \"%s\", ... }.",
                           udf->name, udf->export);
}

static bool check_source(const char *path, RouxError **err)
{
    static const char *const not_c[] = {".wasm", ".wat", ".rs", ".cpp", ".cc", ".cxx", NULL};
    const char *extension = strrchr(path, '.');
    if (!extension || !g_strv_contains(not_c, extension))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "\"source\" takes a C file, not %s", path);
    return roux_error_hint(err, "%s wasm = \"%.*s.wasm\".",
                           g_str_equal(extension, ".wasm") ? "Write"
                                                           : "Compile it to a module, and write",
                           (int)(extension - path), path);
}

static bool check_code(const RouxUdf *udf, const json_t *options, const char **culprit,
                       RouxError **err)
{
    int n_kinds = (udf->wasm != NULL) + (udf->source != NULL) + (udf->digest != NULL);
    if (n_kinds != 1) {
        roux_error_set(err, ROUX_ERROR_USAGE, "it has %s",
                       n_kinds ? "more than one kind of code" : "no code");
        return roux_error_hint(err, "Give it one of wasm = \"f.wasm\", source = \"f.c\" and "
                                    "lua = function(x) ... end.");
    }
    *culprit = "export";
    if (udf->digest && json_object_get(options, "export")) {
        roux_error_set(err, ROUX_ERROR_USAGE, "a Lua function has no \"export\"");
        return roux_error_hint(err, "Remove the option.");
    }
    *culprit = "source";
    return !udf->source || check_source(udf->source, err);
}

static bool read_types(RouxUdf *udf, const json_t *options, const char **culprit, RouxError **err)
{
    *culprit = "args";
    udf->n_args = json_array_size(json_object_get(options, "args"));
    if (udf->n_args > ROUX_UDF_MAX_ARGS)
        return roux_error_set(err, ROUX_ERROR_USAGE, "it has %zu arguments, but the limit is %d",
                              udf->n_args, ROUX_UDF_MAX_ARGS);
    for (size_t i = 0; i < udf->n_args; i++)
        if (!roux_type_parse(roux_options_item(options, "args", i), &udf->args[i], err))
            return roux_error_wrap(err, "argument %zu", i + 1);
    *culprit = "returns";
    if (!json_object_get(options, "returns")) {
        roux_error_set(err, ROUX_ERROR_USAGE, "option \"returns\" is missing");
        return roux_error_hint(err, "Give the type of its result, as in returns = \"integer\".");
    }
    return roux_type_parse(roux_options_text(options, "returns", ""), &udf->returns, err) ||
           roux_error_wrap(err, "option \"returns\"");
}

static bool read_limits(RouxUdf *udf, const json_t *options, const char **culprit, RouxError **err)
{
    *culprit = "memory";
    int64_t memory_mb = roux_options_integer(options, "memory", DEFAULT_MEMORY_MB);
    if (memory_mb < 1 || memory_mb > MAX_MEMORY_MB)
        return roux_error_set(err, ROUX_ERROR_USAGE, "\"memory\" is not from 1 to %d megabytes",
                              MAX_MEMORY_MB);
    udf->memory_mb = (size_t)memory_mb;
    *culprit = "timeout";
    udf->timeout_seconds = DEFAULT_TIMEOUT_SECONDS;
    return roux_duration_option(options, "timeout", &udf->timeout_seconds, err);
}

bool roux_flow_add_udf(RouxFlow *flow, const RouxDeclaration *declaration, const char **culprit,
                       RouxError **err)
{
    json_t *options = declaration->options;
    if (!roux_options_check(options, udf_options, NULL, culprit, err))
        return false;
    const char *digest = roux_options_text(options, "lua", NULL);
    RouxUdf declared = {
        .name = declaration->name,
        .place = {.file = declaration->file ? declaration->file->path : NULL,
                  .line = declaration->line},
        .takes_null = roux_options_boolean(options, "takes_null", false),
        .wasm = roux_options_text(options, "wasm", NULL),
        .source = roux_options_text(options, "source", NULL),
        .export = roux_options_text(options, "export", declaration->name),
        .dir = flow->dir,
        .state_dir = flow->state_dir,
        .open_script = digest ? roux_flow_open_udf : NULL,
        .digest = digest,
        .data = flow,
    };
    *culprit = NULL;
    if (!check_code(&declared, options, culprit, err) ||
        !read_types(&declared, options, culprit, err) ||
        !read_limits(&declared, options, culprit, err))
        return false;
    *culprit = NULL;
    if (!check_name(flow->registry, &declared, err))
        return false;
    RouxUdf *udf = roux_udf_new(&declared);
    g_array_append_val(flow->udfs, udf);
    return true;
}

const RouxUdf *const *roux_flow_udfs(const RouxFlow *flow)
{
    return &g_array_index(flow->udfs, const RouxUdf *, 0);
}

const RouxUdf *roux_recipe_udf(const RouxRecipe *recipe, const char *name, RouxError **err)
{
    return roux_udf_find(roux_flow_udfs(recipe->flow), name, err);
}
