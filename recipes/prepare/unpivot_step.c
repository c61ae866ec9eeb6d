/* unpivot turns columns into rows. */
#include "base/type.h"
#include "recipes/prepare/projection.h"

static bool is_listed(const RouxStep *step, const char *option, const RouxSchema *schema,
                      size_t column)
{
    const char *name;
    for (size_t i = 0; (name = roux_options_item(step->options, option, i)); i++)
        if (roux_schema_find(schema, name) == (long)column)
            return true;
    return false;
}

static bool is_turned(const RouxStep *step, const RouxSchema *schema, size_t column)
{
    return json_object_get(step->options, "columns") ? is_listed(step, "columns", schema, column)
                                                     : !is_listed(step, "keep", schema, column);
}

static bool is_kept(const RouxStep *step, const RouxSchema *schema, size_t column)
{
    return json_object_get(step->options, "keep") ? is_listed(step, "keep", schema, column)
                                                  : !is_turned(step, schema, column);
}

static bool check_names(const RouxStep *step, const char *option, RouxPipeline *pipeline,
                        RouxError **err)
{
    const char *name;
    for (size_t i = 0; (name = roux_options_item(step->options, option, i)); i++)
        if (roux_pipeline_find(pipeline, name, err) < 0)
            return false;
    return true;
}

/* A column with no values is typed as text, which must not make the numbers beside it text. */
static bool has_text(RouxPipeline *pipeline, const RouxField *field, bool *found, RouxError **err)
{
    *found = field->type.kind == ROUX_TEXT;
    if (!*found || pipeline->account)
        return true;
    g_auto(RouxComposer) composer = roux_composer_make(pipeline);
    return roux_pipeline_has_row(
        pipeline, roux_compose(&composer, "%s <> ''", roux_compose_column(&composer, field)), found,
        err);
}

static bool find_common_type(const RouxStep *step, RouxPipeline *pipeline, RouxType *common,
                             RouxError **err)
{
    const RouxSchema *schema = pipeline->schema;
    bool all_text = true;
    *common = roux_type(ROUX_TEXT);
    for (size_t i = 0; i < schema->n_fields; i++) {
        RouxType type = schema->fields[i].type;
        if (!is_turned(step, schema, i) || type.kind == ROUX_TEXT)
            continue;
        *common = all_text ? type : roux_type_widen(*common, type);
        all_text = false;
    }
    for (size_t i = 0; common->kind != ROUX_TEXT && i < schema->n_fields; i++) {
        bool found = false;
        if (is_turned(step, schema, i) && !has_text(pipeline, &schema->fields[i], &found, err))
            return false;
        if (found)
            *common = roux_type(ROUX_TEXT);
    }
    return true;
}

static bool give_one_type(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    RouxPipeline *pipeline = projection->pipeline;
    const RouxSchema *schema = pipeline->schema;
    for (size_t i = 0; i < schema->n_fields; i++)
        if (is_turned(step, schema, i) &&
            roux_projection_operand(projection, schema->fields[i].name, true, err) < 0)
            return false;
    RouxType *common = projection->context;
    if (pipeline->in_database && !find_common_type(step, pipeline, common, err))
        return false;
    for (size_t i = 0; i < schema->n_fields; i++)
        if (is_turned(step, schema, i) &&
            !roux_projection_compute(projection,
                                     (RouxComputation){NULL, *common, NULL, (long)i, *common}, err))
            return false;
    return true;
}

/* Joins each row to a list of the turned columns, all of which are of type `common`. */
static bool add_turning_layer(const RouxStep *step, RouxPipeline *pipeline, RouxType common,
                              RouxError **err)
{
    const RouxSchema *schema = pipeline->schema;
    g_auto(RouxComposer) composer = roux_composer_make(pipeline);
    g_autoptr(RouxSchema) result = roux_schema_new();
    g_autoptr(GString) columns = g_string_new(NULL);
    g_autoptr(GString) names = g_string_new("(_roux_number, _roux_name) AS (VALUES ");
    g_autoptr(GString) cases = g_string_new(NULL);
    size_t n = 0;
    for (size_t i = 0; i < schema->n_fields; i++) {
        const RouxField *field = &schema->fields[i];
        if (is_kept(step, schema, i)) {
            roux_schema_add(result, field->name, field->type)->inferred = field->inferred;
            g_string_append_printf(columns, "%s, ", roux_pipeline_name(pipeline, field->name));
        }
        if (!is_turned(step, schema, i))
            continue;
        g_string_append_printf(names, "%s(%zu, %s)", n ? ", " : "", n,
                               roux_compose_text(&composer, field->name));
        g_string_append_printf(cases, " WHEN %zu THEN %s", n++,
                               roux_compose_column(&composer, field));
    }
    if (n == 0 && !pipeline->blind)
        return roux_step_misused(step, err, "it keeps every column");

    const char *name = roux_options_text(step->options, "names", "name");
    const char *value = roux_options_text(step->options, "values", "value");
    roux_schema_add(result, name, roux_type(ROUX_TEXT));
    roux_schema_add(result, value, common);
    g_string_append_printf(columns, "_roux_name AS %s, CASE _roux_number%s END AS %s",
                           roux_pipeline_name(pipeline, name), cases->str,
                           roux_pipeline_name(pipeline, value));
    g_string_append(columns, roux_pipeline_traces(pipeline));
    if (pipeline->traced) /* the order is the last trace */
        g_string_append_printf(columns, " * %zu + _roux_number AS " ROUX_ORDER_COLUMN, n);
    g_autofree char *join = g_strconcat(
        "CROSS JOIN ", roux_pipeline_add_table(pipeline, g_string_append_c(names, ')')->str), NULL);
    roux_pipeline_add_layer(pipeline, columns->str, join, true);
    roux_pipeline_take_schema(pipeline, g_steal_pointer(&result));
    pipeline->shuffled = true;
    return true;
}

static bool unpivot(const RouxStep *step, RouxPipeline *pipeline, RouxError **err)
{
    RouxType common = roux_type(ROUX_TEXT);
    return roux_pipeline_enter_database(pipeline, err) &&
           check_names(step, "keep", pipeline, err) &&
           check_names(step, "columns", pipeline, err) &&
           roux_projection_perform_with(step, give_one_type, &common, pipeline, err) &&
           roux_pipeline_enter_database(pipeline, err) &&
           add_turning_layer(step, pipeline, common, err);
}

static bool check_unpivot(const RouxStep *step, RouxError **err)
{
    static const char *const never_empty[] = {"columns", "names", "values"};
    for (size_t i = 0; i < G_N_ELEMENTS(never_empty); i++)
        if (json_object_get(step->options, never_empty[i]) &&
            !roux_step_check_filled(step, never_empty[i], err))
            return false;
    return true;
}

static const RouxOptionSpec options[] = {
    {"keep", ROUX_OPTION_TEXTS, false},
    {"columns", ROUX_OPTION_TEXTS, false},
    {"names", ROUX_OPTION_TEXT, false},
    {"values", ROUX_OPTION_TEXT, false},
    {0},
};

const RouxStepType roux_unpivot_steps[] = {
    {"unpivot", "{ keep = { \"year\" }, names = \"month\", values = \"amount\" }",
     ROUX_TAKES_NOTHING, options, check_unpivot, .perform = unpivot},
    {0},
};
