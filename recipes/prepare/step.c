#include "recipes/prepare/step.h"

#include <string.h>

#include "base/options.h"
#include "base/suggest.h"

static const RouxStepType *const families[] = {
    roux_column_steps, roux_sql_steps,     roux_row_steps,   roux_unpivot_steps,
    roux_text_steps,   roux_pattern_steps, roux_value_steps, roux_number_steps,
    roux_date_steps,   roux_lua_steps,     roux_apply_steps,
};

static const RouxStepType *find_type(const char *name, RouxError **err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        for (const RouxStepType *type = families[i]; type->name; type++) {
            if (g_str_equal(type->name, name))
                return type;
            g_ptr_array_add(names, (char *)type->name);
        }
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no step \"%s\"", name);
    roux_error_suggest(err, name, (const char *const *)names->pdata, names->len);
    return NULL;
}

static const json_t *calls_of(const RouxRecipe *recipe)
{
    return json_object_get(roux_recipe_options(recipe), "steps");
}

static bool find_step(const RouxRecipe *recipe, size_t index, RouxStep *step, RouxError **err)
{
    json_t *call = json_array_get(calls_of(recipe), index);
    *step = (RouxStep){
        .recipe = (RouxRecipe *)recipe,
        .number = index + 1,
        .place = roux_recipe_call_source(recipe, "steps", index),
        .call = call,
        .options = json_object_get(call, "options"),
        .n_items = json_array_size(json_object_get(call, "items")),
    };
    if (!g_str_equal(roux_options_text(call, "family", ""), "step")) {
        roux_error_set(err, ROUX_ERROR_USAGE, "item %zu of \"steps\" is not a step", index + 1);
        roux_error_hint(err, "Write each as a call, such as step.trim { \"name\" }.");
        roux_recipe_blame(recipe, "steps", err);
        return false;
    }
    step->type = find_type(roux_options_text(call, "name", ""), err);
    if (!step->type)
        roux_error_at(err, step->place.file, step->place.line);
    return step->type != NULL;
}

static bool is_name(const json_t *json)
{
    return json_string_length(json) && strlen(json_string_value(json)) == json_string_length(json);
}

static bool check_items(const RouxStep *step, RouxError **err)
{
    RouxTakes takes = step->type->takes;
    bool has_function = json_object_get(step->call, "function");
    if (has_function != (takes == ROUX_TAKES_FUNCTION))
        return roux_step_misused(step, err, "it %s function",
                                 has_function ? "takes no" : "needs a");
    size_t least = takes >= ROUX_TAKES_ONE && takes <= ROUX_TAKES_SEVERAL;
    size_t most = takes >= ROUX_TAKES_SOME && takes <= ROUX_TAKES_ANY ? SIZE_MAX : least;
    if (step->n_items < least)
        return roux_step_misused(step, err, "it does not say what to work on");
    if (step->n_items > most)
        return roux_step_misused(step, err, "it takes %s without a name",
                                 most ? "only one item" : "no item");
    for (size_t i = 0; i < step->n_items; i++)
        if (!is_name(json_array_get(json_object_get(step->call, "items"), i)))
            return roux_step_misused(step, err, "item %zu must be a text, and not empty", i + 1);
    return true;
}

static bool check_entries(const RouxStep *step, RouxError **err)
{
    const char *name;
    json_t *value;
    json_object_foreach (step->options, name, value)
        if (!*name || !is_name(value))
            return roux_step_misused(step, err, "entry \"%s\" must be a text, and not empty", name);
    return json_object_size(step->options) || roux_step_misused(step, err, "it has no entries");
}

static bool check_options(const RouxStep *step, RouxError **err)
{
    const char *culprit, *as = roux_step_text(step, "as");
    if (!roux_options_check(step->options, step->type->options, NULL, &culprit, err))
        return roux_error_hint(err, "Write it like step.%s %s.", step->type->name,
                               step->type->example);
    if (as && !roux_step_check_filled(step, "as", err))
        return false;
    if (as && step->n_items != 1 && step->type->takes != ROUX_TAKES_SEVERAL)
        return roux_step_misused(step, err, "with \"as\", it takes exactly one column");
    return true;
}

bool roux_steps_declare(RouxRecipe *recipe, RouxError **err)
{
    for (size_t i = 0; i < json_array_size(calls_of(recipe)); i++) {
        RouxStep step;
        if (!find_step(recipe, i, &step, err))
            return false;
        const RouxStepType *type = step.type;
        if (!check_items(&step, err) ||
            !(type->takes == ROUX_TAKES_ENTRIES ? check_entries : check_options)(&step, err) ||
            (type->check && !type->check(&step, err)))
            return roux_step_blame(&step, err);
    }
    return true;
}

bool roux_steps_make_view(const RouxRecipe *recipe)
{
    return g_str_equal(roux_options_text(roux_recipe_options(recipe), "write", ""), "view");
}

GArray *roux_steps_of(const RouxRecipe *recipe)
{
    GArray *steps = g_array_new(false, false, sizeof(RouxStep));
    g_array_set_size(steps, (guint)json_array_size(calls_of(recipe)));
    for (size_t i = 0; i < steps->len; i++)
        find_step(recipe, i, &g_array_index(steps, RouxStep, i), NULL);
    return steps;
}

bool roux_step_needs_text(const RouxStep *step, G_GNUC_UNUSED const char *column, RouxKind kind)
{
    return kind != ROUX_INTEGER || !roux_step_text(step, "as");
}

const char *roux_step_item(const RouxStep *step, size_t index)
{
    return roux_options_item(step->call, "items", index);
}

GPtrArray *roux_step_columns(const RouxStep *step)
{
    GPtrArray *names = g_ptr_array_new();
    bool has_args = step->type->takes == ROUX_TAKES_UDF;
    const char *name;
    for (size_t i = 0;
         (name = has_args ? roux_options_item(step->options, "args", i) : roux_step_item(step, i));
         i++)
        g_ptr_array_add(names, (char *)name);
    json_t *value;
    json_object_foreach (step->options, name, value)
        if (step->type->takes == ROUX_TAKES_ENTRIES)
            g_ptr_array_add(names, (char *)name);
    return names;
}

const char *roux_step_text(const RouxStep *step, const char *option)
{
    return roux_options_text(step->options, option, NULL);
}

bool roux_step_check_filled(const RouxStep *step, const char *option, RouxError **err)
{
    const json_t *value = json_object_get(step->options, option);
    bool filled = json_array_size(value) || is_name(value);
    for (size_t i = 0; filled && i < json_array_size(value); i++)
        filled = is_name(json_array_get(value, i));
    return filled || roux_step_misused(step, err, "option \"%s\" is empty", option);
}

bool roux_step_blame(const RouxStep *step, RouxError **err)
{
    RouxError *root = err ? roux_error_root(*err) : NULL;
    if (root && !root->line && g_strcmp0(root->file, step->place.file) == 0)
        root->line = step->place.line;
    roux_error_at(err, step->place.file, step->place.line);
    return roux_error_wrap(err, "step %zu (%s)", step->number, step->type->name);
}

bool roux_step_misused(const RouxStep *step, RouxError **err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    roux_error_set(err, ROUX_ERROR_USAGE, "%s", message);
    return roux_error_hint(err, "Write it like step.%s %s.", step->type->name, step->type->example);
}
