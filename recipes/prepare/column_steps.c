/* Steps that choose, name and type columns. */
#include "base/options.h"
#include "base/type.h"
#include "recipes/prepare/projection.h"

static bool fail_twice(const char *name, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_USAGE, "column \"%s\" is named twice", name);
    return roux_error_hint(err, "To copy a column, use step.formula.");
}

static bool rename_columns(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    g_autofree bool *renamed = g_new0(bool, projection->operations->len);
    const char *old;
    json_t *new;
    json_object_foreach (step->options, old, new) {
        long column = roux_pipeline_find(projection->pipeline, old, err);
        if (column < 0 || (renamed[column] && !fail_twice(old, err)))
            return false;
        RouxOperation *operation = projection->operations->pdata[column];
        g_free(operation->field.name);
        operation->field.name = g_strdup(json_string_value(new));
        renamed[column] = true;
    }
    return true;
}

/* Moves the columns that the step names, in its order, behind all the others. */
static bool move_to_end(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    GPtrArray *operations = projection->operations;
    size_t n_columns = operations->len;
    for (size_t i = 0; i < step->n_items; i++) {
        long column = roux_pipeline_find(projection->pipeline, roux_step_item(step, i), err);
        if (column < 0 || (!operations->pdata[column] && !fail_twice(roux_step_item(step, i), err)))
            return false;
        g_ptr_array_add(operations, g_steal_pointer(&operations->pdata[column]));
    }
    while (n_columns--)
        if (!operations->pdata[n_columns])
            g_ptr_array_remove_index(operations, (guint)n_columns);
    return true;
}

static bool select_columns(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    guint n_others = projection->operations->len - (guint)step->n_items;
    return move_to_end(step, projection, err) &&
           g_ptr_array_remove_range(projection->operations, 0, n_others);
}

static bool drop_columns(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    if (!move_to_end(step, projection, err))
        return false;
    guint n_others = projection->operations->len - (guint)step->n_items;
    g_ptr_array_remove_range(projection->operations, n_others, (guint)step->n_items);
    return n_others || projection->pipeline->blind ||
           roux_step_misused(step, err, "it would leave no columns");
}

static bool check_cast(const RouxStep *step, RouxError **err)
{
    return roux_options_check_types(step->options, err);
}

static bool casts_number_to_text(const RouxStep *step, const char *column, RouxKind kind)
{
    RouxType type;
    return roux_kind_is_number(kind) &&
           roux_type_parse(roux_step_text(step, column), &type, NULL) && type.kind == ROUX_TEXT;
}

static bool cast_columns(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    const char *name;
    json_t *type_name;
    json_object_foreach (step->options, name, type_name) {
        RouxType type;
        roux_type_parse(json_string_value(type_name), &type, NULL);
        bool needs_digits = type.kind == ROUX_TEXT;
        long column = roux_projection_operand(projection, name, needs_digits, err);
        if (column < 0)
            return false;
        RouxComputation cast = {name, type, NULL, column, type};
        if (!roux_projection_compute(projection, cast, err))
            return false;
    }
    return true;
}

const RouxStepType roux_column_steps[] = {
    {"rename", "{ [\"Old Name\"] = \"new_name\" }", ROUX_TAKES_ENTRIES, .project = rename_columns},
    {"select", "{ \"id\", \"name\" }", ROUX_TAKES_SOME, .project = select_columns},
    {"drop", "{ \"notes\" }", ROUX_TAKES_SOME, .project = drop_columns},
    {"cast", "{ price = \"decimal(10,2)\" }", ROUX_TAKES_ENTRIES, .check = check_cast,
     .project = cast_columns, .needs_spelling = casts_number_to_text},
    {0},
};
