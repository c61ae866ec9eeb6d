#include "flow/flow.h"

#include <string.h>

#include "base/hash.h"
#include "base/suggest.h"
#include "flow/alert.h"
#include "flow/internal.h"
#include "flow/role.h"
#include "flow/schedule.h"

enum { DEFAULT_HISTORY_SECONDS = 90 * 86400 };

static RouxFlow *flow_new(const RouxRegistry *registry, const char *dir)
{
    RouxFlow *flow = g_new(RouxFlow, 1);
    *flow = (RouxFlow){
        .registry = registry,
        .dir = g_canonicalize_filename(dir, NULL),
        .variables = json_object(),
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                       (GDestroyNotify)roux_source_file_free),
        .declarations = g_ptr_array_new_with_free_func((GDestroyNotify)roux_declaration_free),
        .connections = g_ptr_array_new_with_free_func(g_free),
        .datasets = g_ptr_array_new_with_free_func((GDestroyNotify)roux_dataset_free),
        .recipes = g_ptr_array_new_with_free_func((GDestroyNotify)roux_recipe_free),
        .schedules = g_ptr_array_new_with_free_func((GDestroyNotify)roux_schedule_free),
        .alerts = g_ptr_array_new_with_free_func((GDestroyNotify)roux_alert_free),
        .roles = g_ptr_array_new_with_free_func((GDestroyNotify)roux_role_free),
        .udfs = g_array_new(true, false, sizeof(RouxUdf *)),
        .datasets_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .recipes_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .file_hashes = json_object(),
        .environment = json_object(),
        .history_seconds = DEFAULT_HISTORY_SECONDS,
    };
    return flow;
}

RouxFlow *roux_flow_load(const RouxRegistry *registry, const char *dir, char *const *overrides,
                         RouxMonitor *monitor, RouxError **err)
{
    g_autoptr(RouxFlow) flow = flow_new(registry, dir);
    flow->state_dir = g_build_filename(flow->dir, ROUX_STATE_DIR, NULL);
    flow->overrides = g_strdupv((char **)overrides);
    if (roux_flow_evaluate(flow, monitor, err) && roux_flow_link(flow, err))
        return g_steal_pointer(&flow);
    if (err && (*err)->code != ROUX_ERROR_CANCELLED)
        (*err)->code = ROUX_ERROR_USAGE;
    return NULL;
}

/* An empty flow in which to run flow.lua again. */
static RouxFlow *flow_like(const RouxFlow *model)
{
    RouxFlow *flow = flow_new(model->registry, model->dir);
    flow->overrides = g_strdupv(model->overrides);
    return flow;
}

bool roux_recipe_use_function(const RouxRecipe *recipe, const json_t *call,
                              const RouxFunctionUser *user, RouxError **err)
{
    g_autoptr(RouxFlow) again = flow_like(recipe->flow);
    return roux_flow_evaluate_for(again, call, user, err);
}

RouxSandbox *roux_flow_open_udf(const RouxUdf *udf, RouxMonitor *monitor, RouxError **err)
{
    return roux_flow_open_for_take(flow_like(udf->data), udf, monitor, err);
}

RouxFlow *roux_flow_for_file(const RouxRegistry *registry, const char *dir, const char *path,
                             char *const *options, RouxError **err)
{
    g_autoptr(RouxFlow) flow = flow_new(registry, dir);
    const RouxConnector *files = roux_registry_connector(registry, ROUX_FILE_SYSTEM_URL);
    RouxDeclaration *dataset = roux_flow_declare(flow, "dataset", "file");
    dataset->options = json_object();
    for (; options && *options; options++)
        if (!roux_argument_set_option(dataset->options, files->dataset_options, *options, err))
            return NULL;
    json_object_set_new(dataset->options, "file", json_string_nocheck(path));
    const char *culprit;
    if (!roux_flow_add_standard_connections(flow, err) ||
        !roux_flow_add_dataset(flow, dataset, &culprit, err))
        return NULL;
    return g_steal_pointer(&flow);
}

void roux_flow_free(RouxFlow *flow)
{
    if (!flow)
        return;
    g_hash_table_unref(flow->recipes_by_name);
    g_hash_table_unref(flow->datasets_by_name);
    g_ptr_array_unref(flow->roles);
    g_ptr_array_unref(flow->alerts);
    g_ptr_array_unref(flow->schedules);
    g_ptr_array_unref(flow->recipes);
    g_ptr_array_unref(flow->datasets);
    g_ptr_array_unref(flow->connections);
    for (size_t i = 0; i < flow->udfs->len; i++)
        roux_udf_free(g_array_index(flow->udfs, RouxUdf *, i));
    g_array_unref(flow->udfs);
    g_ptr_array_unref(flow->declarations);
    g_hash_table_unref(flow->files);
    json_decref(flow->environment);
    json_decref(flow->file_hashes);
    json_decref(flow->variables);
    g_strfreev(flow->overrides);
    g_free(flow->program);
    g_free(flow->state_dir);
    g_free(flow->dir);
    g_free(flow);
}

RouxDeclaration *roux_flow_declare(RouxFlow *flow, const char *kind, const char *name)
{
    RouxDeclaration *declaration = g_new(RouxDeclaration, 1);
    *declaration = (RouxDeclaration){.kind = kind, .name = g_strdup(name)};
    g_ptr_array_add(flow->declarations, declaration);
    return declaration;
}

void roux_flow_note_file(json_t *file_hashes, const char *path, const char *text)
{
    g_autofree char *hash = text ? roux_hash(text, strlen(text)) : NULL;
    json_object_set_new(file_hashes, path, hash ? json_string(hash) : json_null());
}

RouxDataset *roux_flow_dataset(const RouxFlow *flow, const char *name, RouxError **err)
{
    RouxDataset *dataset = g_hash_table_lookup(flow->datasets_by_name, name);
    if (dataset || !err)
        return dataset;
    g_autofree const char **names = g_new(const char *, flow->datasets->len);
    for (size_t i = 0; i < flow->datasets->len; i++)
        names[i] = ((RouxDataset *)flow->datasets->pdata[i])->name;
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no dataset \"%s\"", name);
    roux_error_suggest(err, name, names, flow->datasets->len);
    return NULL;
}

const RouxConnection *roux_flow_connection(const RouxFlow *flow, const char *name, RouxError **err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < flow->connections->len; i++) {
        const RouxConnection *connection = flow->connections->pdata[i];
        if (connection == flow->file_system)
            continue;
        if (g_str_equal(connection->name, name))
            return connection;
        g_ptr_array_add(names, (char *)connection->name);
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no connection \"%s\"", name);
    roux_error_suggest(err, name, (const char *const *)names->pdata, names->len);
    return NULL;
}

const json_t *roux_flow_variable(const RouxFlow *flow, const char *name, RouxError **err)
{
    return roux_variable_among(flow->variables, name, err);
}

const json_t *roux_variable_among(json_t *all, const char *name, RouxError **err)
{
    const json_t *value = json_object_get(all, name);
    if (value)
        return value;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (void *at = json_object_iter(all); at; at = json_object_iter_next(all, at))
        g_ptr_array_add(names, (char *)json_object_iter_key(at));
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no variable \"%s\"", name);
    roux_error_suggest(err, name, (const char *const *)names->pdata, names->len);
    roux_error_hint(err, "Declare it in flow.lua first: variables { %s = ... }", name);
    return NULL;
}
