#include "flow/select.h"

#include "base/suggest.h"

static void include(RouxChoice *choices, const RouxRecipe *recipe)
{
    if (recipe && choices[recipe->index] == ROUX_LEFT_OUT)
        choices[recipe->index] = ROUX_INCLUDED;
}

static bool choose_target(const RouxFlow *flow, const char *name, bool downstream,
                          RouxChoice *choices, RouxError **err)
{
    const RouxRecipe *recipe = g_hash_table_lookup(flow->recipes_by_name, name);
    const RouxDataset *dataset = recipe ? NULL : roux_flow_dataset(flow, name, err);
    if (!recipe && !dataset)
        return false;
    if (recipe || dataset->producer) {
        choices[(recipe ? recipe : dataset->producer)->index] = ROUX_NAMED;
        return true;
    }
    if (!downstream) {
        roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is a source: no recipe builds it", name);
        return roux_error_hint(err, "Add --downstream for the recipes that read it.");
    }
    for (size_t i = 0; i < flow->recipes->len; i++) {
        const RouxRecipe *reader = flow->recipes->pdata[i];
        if (g_ptr_array_find(reader->inputs, dataset, NULL))
            include(choices, reader);
    }
    return true;
}

static bool choose_tag(const RouxFlow *flow, const char *wanted, RouxChoice *choices,
                       RouxError **err)
{
    g_autoptr(GPtrArray) tags = g_ptr_array_new();
    for (size_t i = 0; i < flow->recipes->len; i++) {
        const RouxRecipe *recipe = flow->recipes->pdata[i];
        const char *tag;
        for (size_t j = 0; (tag = roux_options_item(roux_recipe_options(recipe), "tags", j)); j++) {
            if (g_str_equal(tag, wanted))
                include(choices, recipe);
            if (!g_ptr_array_find_with_equal_func(tags, tag, g_str_equal, NULL))
                g_ptr_array_add(tags, (char *)tag);
        }
    }
    if (g_ptr_array_find_with_equal_func(tags, wanted, g_str_equal, NULL))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "no recipe has the tag \"%s\"", wanted);
    return roux_error_suggest(err, wanted, (const char *const *)tags->pdata, tags->len);
}

RouxChoice *roux_flow_select(const RouxFlow *flow, const RouxSelection *selection, RouxError **err)
{
    size_t n = flow->recipes->len;
    g_autofree RouxChoice *choices = g_new0(RouxChoice, n + 1);
    bool everything = true;
    for (char **name = selection->targets; name && *name; name++, everything = false)
        if (!choose_target(flow, *name, selection->downstream, choices, err))
            return NULL;
    for (char **tag = selection->tags; tag && *tag; tag++, everything = false)
        if (!choose_tag(flow, *tag, choices, err))
            return NULL;

    /* The recipes are in dependency order, so one pass each way reaches everything. */
    for (size_t i = 0; i < n; i++) {
        const RouxRecipe *recipe = flow->recipes->pdata[i];
        if (everything)
            include(choices, recipe);
        for (size_t j = 0; selection->downstream && choices[i] && j < recipe->consumers->len; j++)
            include(choices, recipe->consumers->pdata[j]);
    }
    for (size_t i = n; !selection->only && i-- > 0;) {
        const RouxRecipe *recipe = flow->recipes->pdata[i];
        for (size_t j = 0; choices[i] && j < recipe->inputs->len; j++)
            include(choices, ((RouxDataset *)recipe->inputs->pdata[j])->producer);
    }
    return g_steal_pointer(&choices);
}
