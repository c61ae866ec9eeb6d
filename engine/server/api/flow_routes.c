/* The flow: its graph, the states of its recipes, and what there is to know of each part. */
#include "base/monitor.h"
#include "base/reader.h"
#include "flow/describe.h"
#include "flow/excerpt.h"
#include "profile/profile.h"
#include "server/api/catalog.h"
#include "server/api/past.h"
#include "server/api/states.h"

enum { PROFILE_ROWS = 200000 };

static void drop_folders(json_t *datasets)
{
    size_t i;
    json_t *dataset;
    json_array_foreach (datasets, i, dataset) {
        const char *slash = strrchr(roux_options_text(dataset, "file", ""), '/');
        if (slash)
            json_object_set_new(dataset, "file", json_string(slash + 1));
    }
}

static bool show_flow(RouxCall *call, RouxError **err)
{
    g_autofree RouxChoice *all = roux_flow_select(call->flow, &(RouxSelection){0}, err);
    if (!all)
        return false;
    json_t *graph = roux_flow_describe(call->flow, all);
    if (!roux_call_may(call, ROUX_RIGHT_BUILD))
        drop_folders(json_object_get(graph, "datasets"));
    return roux_answer_json_take(&call->answer, graph);
}

static bool show_pulse(RouxCall *call, G_GNUC_UNUSED RouxError **err)
{
    return roux_answer_json_take(&call->answer, roux_states_pulse(call->flow));
}

static bool show_states(RouxCall *call, RouxError **err)
{
    json_t *states = roux_states_find(call, err);
    return states && roux_answer_json_take(&call->answer, states);
}

static const RouxDataset *find_dataset(RouxCall *call, RouxError **err)
{
    const char *name = roux_options_text(call->params, "dataset", "");
    const RouxDataset *dataset = roux_flow_dataset(call->flow, name, err);
    if (!dataset)
        (*err)->code = ROUX_ERROR_NOT_FOUND;
    return dataset;
}

static bool show_profile(RouxCall *call, RouxError **err)
{
    const RouxDataset *dataset = find_dataset(call, err);
    if (!dataset)
        return false;
    bool is_cut;
    RouxReader *first = roux_catalog_sample(&call->session, dataset->connection, dataset->name,
                                            PROFILE_ROWS + 1, err);
    g_autoptr(RouxReader) rows =
        roux_reader_settle_take(roux_reader_limit_take(first, PROFILE_ROWS, &is_cut), NULL, err);
    json_t *columns = rows ? roux_profile(rows, err) : NULL;
    g_clear_pointer(&rows, roux_reader_close); /* a scan that is cut short reports only now */
    double coverage = roux_monitor_take_scans(call->monitor).coverage;
    return columns && roux_answer_json_take(
                          &call->answer, json_pack("{so sb sf}", "columns", columns, "is_partial",
                                                   is_cut || coverage < 1, "coverage", coverage));
}

/* Takes the check's result on that output out of `results`, since checks may share a title. Gives
 * an empty object if it has not run, and NULL if it is for other outputs. */
static json_t *take_result(json_t *results, const RouxCheck *check, const char *output)
{
    bool is_for_others = !g_str_equal(roux_options_text(check->options, "output", output), output);
    size_t i;
    json_t *result;
    json_array_foreach (results, i, result) {
        if (!g_str_equal(roux_options_text(result, "check", ""), check->title))
            continue;
        if (g_str_equal(roux_options_text(result, "output", ""), output)) {
            json_incref(result);
            json_array_remove(results, i);
            return result;
        }
        is_for_others = true;
    }
    return is_for_others ? NULL : json_object();
}

/* Only its kind, unless all its columns are `readable`, which is NULL if none is. */
static const char *title_for_role(const RouxCheck *check, const RouxSchema *readable)
{
    for (size_t i = 0; i < json_array_size(check->columns); i++)
        if (!readable ||
            roux_schema_find(readable, json_string_value(json_array_get(check->columns, i))) < 0)
            return roux_options_text(check->call, "name", "");
    return check->title;
}

static bool show_checks(RouxCall *call, RouxError **err)
{
    const RouxDataset *dataset = find_dataset(call, err);
    if (!dataset)
        return false;
    const RouxRecipe *recipe = dataset->producer;
    size_t n_checks = recipe && recipe->rejects != dataset ? recipe->checks->len : 0;
    g_autoptr(json_t) last = n_checks ? roux_past_attempt(recipe) : NULL;
    bool sees_all = roux_call_may(call, ROUX_RIGHT_BUILD);
    g_autoptr(RouxReader) readable =
        n_checks && !sees_all
            ? roux_catalog_sample(&call->session, dataset->connection, dataset->name, 1, NULL)
            : NULL;
    json_t *checks = json_array();
    for (size_t i = 0; i < n_checks; i++) {
        const RouxCheck *check = &g_array_index(recipe->checks, RouxCheck, i);
        g_autoptr(json_t) result =
            take_result(json_object_get(last, "checks"), check, dataset->name);
        const char *title =
            sees_all ? check->title : title_for_role(check, readable ? readable->schema : NULL);
        if (result)
            json_array_append_new(checks,
                                  json_pack("{ss sO? sO?}", "check", title, "status",
                                            json_object_get(result, "status"), "message",
                                            sees_all ? json_object_get(result, "message") : NULL));
    }
    return roux_answer_json_take(
        &call->answer,
        json_pack("{sO? so}", "run", json_object_get(last, "run"), "checks", checks));
}

static json_t *describe_declaration(const RouxDeclaration *declaration)
{
    if (!declaration->file)
        return NULL;
    g_autofree char *text = roux_declaration_excerpt(declaration);
    return json_pack("{ss sI ss?}", "file", declaration->file->path, "line",
                     (json_int_t)declaration->line, "text", text);
}

static json_t *describe_script(const RouxCall *call, const RouxRecipe *recipe)
{
    bool is_notebook = json_object_get(roux_recipe_options(recipe), "notebook");
    if (!recipe->script || (is_notebook && !roux_call_may(call, ROUX_RIGHT_EDIT)))
        return NULL;
    return json_pack("{ss ss}", "file", recipe->script_path, "text", recipe->script);
}

static bool show_recipe(RouxCall *call, RouxError **err)
{
    const char *name = roux_options_text(call->params, "recipe", "");
    const RouxRecipe *recipe = g_hash_table_lookup(call->flow->recipes_by_name, name);
    if (!recipe) {
        roux_error_set(err, ROUX_ERROR_NOT_FOUND, "there is no recipe \"%s\"", name);
        return roux_error_hint(err, "GET " ROUX_API_PREFIX "flow lists them.");
    }
    return roux_answer_json_take(&call->answer, json_pack("{so? so? so?}", "declaration",
                                                          describe_declaration(recipe->declaration),
                                                          "script", describe_script(call, recipe),
                                                          "last", roux_past_attempt(recipe)));
}

static const RouxOptionSpec dataset_params[] = {{"dataset", ROUX_OPTION_TEXT, true}, {0}};
static const RouxOptionSpec recipe_params[] = {{"recipe", ROUX_OPTION_TEXT, true}, {0}};

const RouxRoute roux_flow_routes[] = {
    {"GET", "flow", ROUX_RIGHT_VIEW, "Describe the flow, as \"roux graph --json\" does", NULL,
     "Flow", .work = show_flow},
    {"GET", "flow/pulse", ROUX_RIGHT_VIEW,
     "Tell cheaply whether the flow has been edited, or a run has begun or ended", NULL, "Pulse",
     .work = show_pulse},
    {"GET", "flow/states", ROUX_RIGHT_VIEW, "Find the state of each recipe", NULL, "States",
     .work = show_states},
    {"GET", "datasets/{dataset}/profile", ROUX_RIGHT_VIEW,
     "Describe the values in a dataset's first 200,000 rows", dataset_params, "Profile",
     .work = show_profile},
    {"GET", "datasets/{dataset}/checks", ROUX_RIGHT_VIEW,
     "List a dataset's checks, with their last results", dataset_params, "Checks",
     .work = show_checks},
    {"GET", "recipes/{recipe}", ROUX_RIGHT_BUILD, "Give a recipe's source, and its last outcome",
     recipe_params, "Recipe", .work = show_recipe},
    {0},
};
