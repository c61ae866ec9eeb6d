/* step.apply streams the rows through a udf. */
#include "recipes/prepare/pipeline.h"
#include "udf/apply.h"

static const RouxUdf *udf_of(const RouxStep *step, RouxError **err)
{
    return roux_recipe_udf(step->recipe, roux_step_item(step, 0), err);
}

static const char *result_name(const RouxStep *step)
{
    return roux_options_text(step->options, "as", roux_step_item(step, 0));
}

static bool check(const RouxStep *step, RouxError **err)
{
    const RouxUdf *udf = udf_of(step, err);
    g_autoptr(GPtrArray) args = roux_step_columns(step);
    if (!udf)
        return false;
    return roux_udf_check_arity(udf, args->len, err) ||
           roux_error_hint(err, "Name a column for each in \"args\".");
}

static bool needs_spelling(const RouxStep *step, const char *column, RouxKind kind)
{
    /* As in roux_step_needs_text. */
    if (kind == ROUX_INTEGER && g_ascii_strcasecmp(column, result_name(step)) != 0)
        return false;
    const RouxUdf *udf = udf_of(step, NULL);
    g_autoptr(GPtrArray) args = roux_step_columns(step);
    for (size_t i = 0; i < args->len; i++)
        if (g_str_equal(args->pdata[i], column) && udf->args[i].kind == ROUX_TEXT)
            return true;
    return false;
}

static bool set_up(const RouxStep *step, RouxRun *run, RouxError **err)
{
    return roux_run_udf(run, roux_step_item(step, 0), err) != NULL;
}

static bool find_arguments(const RouxStep *step, RouxPipeline *pipeline,
                           RouxApplication *application, RouxError **err)
{
    g_autoptr(GPtrArray) args = roux_step_columns(step);
    for (size_t i = 0; i < args->len; i++) {
        long column = roux_pipeline_find(pipeline, args->pdata[i], err);
        if (column < 0)
            return false;
        application->args[i] = (size_t)column;
    }
    return true;
}

static bool check_known_types(const RouxSchema *schema, const RouxApplication *application,
                              RouxError **err)
{
    for (size_t i = 0; i < application->udf->n_args; i++) {
        const RouxField *field = &schema->fields[application->args[i]];
        if (!field->inferred && !roux_udf_check_column(application->udf, i, field, err))
            return false;
    }
    return true;
}

static void place_result(RouxSchema *schema, const char *name, RouxApplication *application)
{
    long replaced = roux_schema_find(schema, name);
    RouxType type = application->udf->returns;
    application->replaces = replaced >= 0;
    application->position = replaced >= 0 ? (size_t)replaced : schema->n_fields;
    if (replaced < 0)
        roux_schema_add(schema, name, type);
    RouxField *field = &schema->fields[application->position];
    *field = (RouxField){field->name, type, false};
    application->name = field->name;
}

/* The pipeline has gone on to other steps by the time that the rows come. */
typedef struct {
    RouxPipeline *pipeline;
    const RouxStep *step;
} Rejecter;

static bool reject(void *data, const RouxBatch *batch, size_t row, const RouxError *fault,
                   RouxError **err)
{
    const Rejecter *self = data;
    if (fault->code != ROUX_ERROR_DATA)
        roux_error_take(err, roux_error_copy(fault));
    else if (roux_pipeline_reject(self->pipeline, self->step, batch, row, fault, err))
        return true;
    return roux_pipeline_blame(self->pipeline, self->step, err);
}

static bool apply(const RouxStep *step, RouxPipeline *pipeline, RouxError **err)
{
    RouxApplication application = {
        .udf = udf_of(step, NULL),
        .monitor = roux_run_monitor(pipeline->run),
        .on_fault = reject,
        .max_faults = roux_run_max_rejects(pipeline->run),
        .free_data = g_free,
    };
    if (!find_arguments(step, pipeline, &application, err) ||
        !roux_pipeline_leave_database(pipeline, err) ||
        !check_known_types(pipeline->schema, &application, err))
        return false;
    roux_pipeline_tell(pipeline, NULL);
    place_result(pipeline->schema, result_name(step), &application);
    if (pipeline->account)
        return true;
    application.data = g_memdup2(&(Rejecter){pipeline, step}, sizeof(Rejecter));
    pipeline->stream = roux_udf_apply_take(pipeline->stream, &application);
    return true;
}

static const RouxOptionSpec options[] = {
    {"args", ROUX_OPTION_TEXTS, false},
    {"as", ROUX_OPTION_TEXT, false},
    {0},
};

const RouxStepType roux_apply_steps[] = {
    {"apply", "{ \"collatz\", args = { \"landings\" }, as = \"hops\" }", ROUX_TAKES_UDF, options,
     check, .perform = apply, .needs_spelling = needs_spelling, .set_up = set_up},
    {0},
};
