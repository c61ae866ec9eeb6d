#include "recipes/sql/recipe.h"

static const RouxOptionSpec options[] = {
    {"query", ROUX_OPTION_TEXT, false},
    {"script", ROUX_OPTION_TEXT, false},
    {0},
};

static RouxQuery query_of(const RouxRecipe *recipe)
{
    RouxSource script = roux_recipe_script(recipe);
    return (RouxQuery){.sql = script.text ? script : roux_recipe_source(recipe, "query")};
}

static bool declare(RouxRecipe *recipe, RouxError **err)
{
    bool has_query = roux_options_text(roux_recipe_options(recipe), "query", NULL);
    bool has_script = roux_options_text(roux_recipe_options(recipe), "script", NULL);
    if (has_query == has_script) {
        roux_error_set(err, ROUX_ERROR_USAGE, "it needs either \"query\" or \"script\"");
        return roux_error_hint(err,
                               "Set \"query\" to the SQL, or \"script\" to a file holding it.");
    }
    return (has_query || roux_recipe_load_script(recipe, "script", err)) &&
           roux_recipe_add_sql_inputs(recipe, query_of(recipe).sql, err);
}

static bool run_query(RouxRun *run, RouxError **err)
{
    const RouxRecipe *recipe = roux_run_recipe(run);
    RouxQuery query = query_of(recipe);
    return roux_run_write_query(run, roux_recipe_output(recipe, 0), &query, err);
}

static char *explain(RouxRun *run, RouxError **err)
{
    RouxQuery query = query_of(roux_run_recipe(run));
    return roux_run_resolve(run, &query, err);
}

const RouxRecipeType roux_sql_recipe = {
    .struct_size = sizeof(RouxRecipeType),
    .name = "sql",
    .options = options,
    .declare = declare,
    .run = run_query,
    .explain = explain,
};
