#include "recipes/prepare/recipe.h"

#include "recipes/prepare/projection.h"
#include "recipes/prepare/source.h"

static const RouxOptionSpec options[] = {
    {"input", ROUX_OPTION_TEXT, true},
    {"steps", ROUX_OPTION_LIST, false},
    {"max_rejects", ROUX_OPTION_INTEGER, false},
    {0},
};

static bool check_max_rejects(const RouxRecipe *recipe, RouxError **err)
{
    int64_t most = roux_options_integer(roux_recipe_options(recipe), "max_rejects", 0);
    if (most < 0)
        return roux_error_set(err, ROUX_ERROR_USAGE, "option \"max_rejects\" cannot be negative");
    if (most == 0 || !roux_steps_make_view(recipe))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "a view cannot keep account of the rows that it rejects");
    return roux_error_hint(err, "Remove max_rejects or write = \"view\".");
}

static bool declare(RouxRecipe *recipe, RouxError **err)
{
    if (!check_max_rejects(recipe, err))
        return roux_recipe_blame(recipe, "max_rejects", err);
    return roux_recipe_add_inputs(recipe, "input", err) && roux_steps_declare(recipe, err);
}

static bool perform(const RouxStep *step, RouxPipeline *pipeline, RouxError **err)
{
    roux_pipeline_begin_step(pipeline, step);
    bool done = step->type->project ? roux_projection_perform(step, pipeline, err)
                                    : step->type->perform(step, pipeline, err);
    if (!done || !roux_pipeline_check_names(pipeline, err))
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

static bool set_up_all(const GArray *steps, RouxRun *run, RouxError **err)
{
    for (size_t i = 0; i < steps->len; i++) {
        const RouxStep *step = &g_array_index(steps, RouxStep, i);
        if (step->type->set_up && !step->type->set_up(step, run, err))
            return roux_step_blame(step, err);
    }
    return true;
}

static bool run_steps(RouxRun *run, RouxError **err)
{
    const RouxRecipe *recipe = roux_run_recipe(run);
    const char *input = roux_options_text(roux_recipe_options(recipe), "input", NULL);
    g_autoptr(GArray) steps = roux_steps_of(recipe);
    if (steps->len == 0)
        return roux_run_copy(run, input, roux_recipe_output(recipe, 0), err);
    g_auto(RouxPipeline) pipeline = roux_pipeline_make(run, NULL);
    return set_up_all(steps, run, err) && roux_pipeline_start(&pipeline, steps, err) &&
           perform_all(steps, &pipeline, err);
}

static char *rehearse(RouxRun *run, const GArray *steps, bool blind, RouxError **err)
{
    g_autoptr(GString) account = g_string_new(NULL);
    g_auto(RouxPipeline) pipeline = roux_pipeline_make(run, account);
    pipeline.blind = blind;
    if (!roux_pipeline_start(&pipeline, steps, NULL)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" cannot be read yet", pipeline.input);
        return NULL;
    }
    return perform_all(steps, &pipeline, err) ? g_strchomp(g_strdup(account->str)) : NULL;
}

/* An input may be unbuilt, or about to change, so steps that do not fit it are no error yet. */
static char *explain(RouxRun *run, RouxError **err)
{
    g_autoptr(GArray) steps = roux_steps_of(roux_run_recipe(run));
    g_autoptr(RouxError) obstacle = NULL;
    char *full = steps->len ? rehearse(run, steps, false, &obstacle) : NULL;
    if (!obstacle)
        return full;
    g_autofree char *outline = rehearse(run, steps, true, err);
    if (!outline)
        return NULL;
    GString *account = g_string_append(g_string_new(outline), "\n-- no SQL to show: ");
    roux_error_print_message(account, obstacle);
    return g_string_free(account, false);
}

const RouxRecipeType roux_prepare_recipe = {
    .struct_size = sizeof(RouxRecipeType),
    .name = "prepare",
    .options = options,
    .declare = declare,
    .run = run_steps,
    .explain = explain,
};
