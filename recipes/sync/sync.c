#include "recipes/sync/recipe.h"

static const RouxOptionSpec options[] = {{"input", ROUX_OPTION_TEXT, true}, {0}};

static bool declare(RouxRecipe *recipe, RouxError **err)
{
    return roux_recipe_add_inputs(recipe, "input", err);
}

static bool copy(RouxRun *run, RouxError **err)
{
    const RouxRecipe *recipe = roux_run_recipe(run);
    const char *input = roux_options_text(roux_recipe_options(recipe), "input", NULL);
    return roux_run_copy(run, input, roux_recipe_output(recipe, 0), err);
}

const RouxRecipeType roux_sync_recipe = {
    .struct_size = sizeof(RouxRecipeType),
    .name = "sync",
    .options = options,
    .declare = declare,
    .run = copy,
};
