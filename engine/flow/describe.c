#include "flow/describe.h"

#include "flow/schedule.h"

static json_t *names_of(const GPtrArray *datasets, bool *touched)
{
    json_t *names = json_array();
    for (size_t i = 0; i < datasets->len; i++) {
        const RouxDataset *dataset = datasets->pdata[i];
        json_array_append_new(names, json_string(dataset->name));
        touched[dataset->index] = true;
    }
    return names;
}

static json_t *describe_recipe(const RouxRecipe *recipe, bool *touched)
{
    const json_t *options = roux_recipe_options(recipe);
    json_t *tags = json_object_get(options, "tags");
    return json_pack("{ss ss so so so ss?}", "name", roux_recipe_name(recipe), "type",
                     recipe->declaration->type->name, "inputs", names_of(recipe->inputs, touched),
                     "outputs", names_of(recipe->outputs, touched), "tags",
                     tags ? json_incref(tags) : json_array(), "description",
                     roux_options_text(options, "description", NULL));
}

static json_t *describe_dataset(const RouxFlow *flow, const RouxDataset *dataset)
{
    const json_t *options = dataset->place.options;
    bool is_file = dataset->connection == flow->file_system;
    return json_pack("{ss ss? ss? ss? ss? ss?}", "name", dataset->name, "connection",
                     is_file ? NULL : dataset->connection->name, "table",
                     is_file ? NULL : roux_options_text(options, "table", dataset->name), "file",
                     is_file ? dataset->place.name : NULL, "recipe",
                     dataset->producer ? roux_recipe_name(dataset->producer) : NULL, "description",
                     roux_options_text(options, "description", NULL));
}

json_t *roux_flow_describe(const RouxFlow *flow, const RouxChoice *choices)
{
    g_autofree bool *touched = g_new0(bool, flow->datasets->len);
    json_t *recipes = json_array(), *datasets = json_array();
    for (size_t i = 0; i < flow->recipes->len; i++)
        if (choices[i] != ROUX_LEFT_OUT)
            json_array_append_new(recipes, describe_recipe(flow->recipes->pdata[i], touched));
    for (size_t i = 0; i < flow->datasets->len; i++)
        if (touched[i] || json_array_size(recipes) == flow->recipes->len)
            json_array_append_new(datasets, describe_dataset(flow, flow->datasets->pdata[i]));
    json_t *schedules = json_array();
    for (size_t i = 0; i < flow->schedules->len; i++)
        json_array_append_new(schedules, roux_schedule_describe(flow->schedules->pdata[i]));
    return json_pack("{so so so}", "datasets", datasets, "recipes", recipes, "schedules",
                     schedules);
}
