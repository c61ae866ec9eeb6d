#include "recipes/prepare/recipe.h"

#include "base/type.h"
#include "recipes/prepare/projection.h"
#include "recipes/prepare/source.h"

static const RouxOptionSpec options[] = {
    {"input", ROUX_OPTION_TEXT, true},
    {"steps", ROUX_OPTION_LIST, false},
    {"max_rejects", ROUX_OPTION_INTEGER, false},
    {0},
};

static bool declare(RouxRecipe *recipe, RouxError **err)
{
    if (roux_options_integer(roux_recipe_options(recipe), "max_rejects", 0) < 0) {
        roux_error_set(err, ROUX_ERROR_USAGE, "option \"max_rejects\" cannot be negative");
        return roux_recipe_blame(recipe, "max_rejects", err);
    }
    return roux_recipe_add_inputs(recipe, "input", err) && roux_steps_declare(recipe, err);
}

static bool perform(const RouxStep *step, RouxPipeline *pipeline, RouxError **err)
{
    roux_pipeline_begin_step(pipeline, step);
    bool done = step->type->project ? roux_projection_perform(step, pipeline, err)
                                    : step->type->perform(step, pipeline, err);
    if (!done || !roux_schema_check_distinct(pipeline->schema, err))
        return roux_pipeline_blame(pipeline, step, err);
    return true;
}

static bool perform_all(const GArray *steps, RouxPipeline *pipeline, RouxError **err)
{
    for (size_t i = 0; i < steps->len; i++)
        if (!perform(&g_array_index(steps, RouxStep, i), pipeline, err))
            return false;
    return roux_pipeline_finish(pipeline, err);
}

static bool run_steps(RouxRun *run, RouxError **err)
{
    const RouxRecipe *recipe = roux_run_recipe(run);
    const char *input = roux_options_text(roux_recipe_options(recipe), "input", NULL);
    g_autoptr(GArray) steps = roux_steps_of(recipe);
    if (steps->len == 0)
        return roux_run_copy(run, input, roux_recipe_output(recipe, 0), err);
    g_auto(RouxPipeline) pipeline = roux_pipeline_make(run, NULL);
    return roux_pipeline_start(&pipeline, steps, err) && perform_all(steps, &pipeline, err);
}

/* An input that is not built yet, or is about to change, has columns that are not known. */
static char *explain(RouxRun *run, RouxError **err)
{
    g_autoptr(GArray) steps = roux_steps_of(roux_run_recipe(run));
    for (int blind = false; steps->len && blind <= true; blind++) {
        g_autoptr(GString) account = g_string_new(NULL);
        g_autoptr(RouxError) error = NULL;
        g_auto(RouxPipeline) pipeline = roux_pipeline_make(run, account);
        pipeline.blind = blind;
        if (roux_pipeline_start(&pipeline, steps, &error) && perform_all(steps, &pipeline, &error))
            return g_strchomp(g_strdup(account->str));
        if (blind)
            roux_error_take(err, g_steal_pointer(&error));
    }
    return NULL;
}

const RouxRecipeType roux_prepare_recipe = {
    .struct_size = sizeof(RouxRecipeType),
    .name = "prepare",
    .options = options,
    .declare = declare,
    .run = run_steps,
    .explain = explain,
};
