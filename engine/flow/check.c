#include "flow/check.h"

#include "base/duration.h"
#include "base/options.h"
#include "base/suggest.h"
#include "flow/flow.h"

typedef struct {
    const char *name, *example;
    size_t min_items, max_items;
    const RouxOptionSpec *options;
} CheckType;

#define OPTIONS(...) ((const RouxOptionSpec[]){__VA_ARGS__, {0}})

static const CheckType types[] = {
    [ROUX_CHECK_NOT_NULL] = {"not_null", "\"id\"", 1, SIZE_MAX, NULL},
    [ROUX_CHECK_ACCEPTED_VALUES] = {"accepted_values",
                                    "{ \"status\", values = { \"open\", \"paid\" } }", 1, 1,
                                    OPTIONS({"values", ROUX_OPTION_LIST, true})},
    [ROUX_CHECK_RANGE] = {"range", "{ \"amount\", min = 0, max = 100 }", 1, 1,
                          OPTIONS({"min", ROUX_OPTION_SCALAR, false},
                                  {"max", ROUX_OPTION_SCALAR, false})},
    [ROUX_CHECK_UNIQUE] = {"unique", "\"id\"", 1, SIZE_MAX, NULL},
    [ROUX_CHECK_RELATIONSHIP] =
        {"relationship", "{ \"customer_id\", to = \"customers\", column = \"id\" }", 1, SIZE_MAX,
         OPTIONS({"to", ROUX_OPTION_TEXT, true}, {"column", ROUX_OPTION_TEXTS, false})},
    [ROUX_CHECK_SQL] = {"sql", "\"SELECT * FROM orders WHERE amount < 0\"", 1, 1, NULL},
    [ROUX_CHECK_ROW_COUNT] = {"row_count", "{ min = 1 }", 0, 0,
                              OPTIONS({"min", ROUX_OPTION_INTEGER, false},
                                      {"max", ROUX_OPTION_INTEGER, false})},
    [ROUX_CHECK_FRESHNESS] = {"freshness", "{ \"updated_at\", max_age = \"2 days\" }", 1, 1,
                              OPTIONS({"max_age", ROUX_OPTION_SCALAR, true})},
    [ROUX_CHECK_VOLUME] = {"volume", "{ tolerance = 0.5, builds = 5 }", 0, 0,
                           OPTIONS({"tolerance", ROUX_OPTION_SCALAR, false},
                                   {"builds", ROUX_OPTION_INTEGER, false})},
};

static const RouxOptionSpec common_options[] = {
    {"severity", ROUX_OPTION_TEXT, false},
    {"name", ROUX_OPTION_TEXT, false},
    {"output", ROUX_OPTION_TEXT, false},
    {0},
};

void roux_check_clear(void *check)
{
    g_free(((RouxCheck *)check)->title);
}

static bool misused(const RouxCheck *check, const char *fact, RouxError **err)
{
    const CheckType *type = &types[check->kind];
    roux_error_set(err, ROUX_ERROR_USAGE, "%s", fact);
    return roux_error_hint(err, "Write it like check.%s %s.", type->name, type->example);
}

static bool find_kind(RouxCheck *check, RouxError **err)
{
    const char *name = roux_options_text(check->call, "name", ""), *names[G_N_ELEMENTS(types)];
    if (!g_str_equal(roux_options_text(check->call, "family", ""), "check")) {
        roux_error_set(err, ROUX_ERROR_USAGE, "an item of \"checks\" is not a check");
        return roux_error_hint(err, "Write checks = { check.not_null \"id\", ... }.");
    }
    for (check->kind = 0; check->kind < G_N_ELEMENTS(types); check->kind++)
        if (g_str_equal(name, names[check->kind] = types[check->kind].name))
            return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no check \"%s\"", name);
    return roux_error_suggest(err, name, names, G_N_ELEMENTS(names));
}

static bool read_items(RouxCheck *check, RouxError **err)
{
    const CheckType *type = &types[check->kind];
    const json_t *items = json_object_get(check->call, "items");
    g_autoptr(GString) title = g_string_new(type->name);
    size_t n = json_array_size(items);
    if (n < type->min_items || n > type->max_items)
        return misused(check, n ? "it has too many items" : "it names nothing to check", err);
    for (size_t i = 0; i < n; i++) {
        const char *item = json_string_value(json_array_get(items, i));
        if (!item)
            return misused(check, "one of its items is not a text", err);
        if (check->kind == ROUX_CHECK_SQL)
            check->source.text = item;
        else
            g_string_append_printf(title, "%s%s", i ? ", " : " ", item);
    }
    check->columns = check->kind == ROUX_CHECK_SQL ? NULL : items;
    check->title = g_strdup(roux_options_text(check->options, "name", title->str));
    return true;
}

static bool read_severity(RouxCheck *check, RouxError **err)
{
    static const char *const severities[] = {"error", "warn"};
    const char *severity = roux_options_text(check->options, "severity", "error");
    check->only_warns = g_str_equal(severity, "warn");
    if (check->only_warns || g_str_equal(severity, "error"))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no severity \"%s\"", severity);
    return roux_error_suggest(err, severity, severities, G_N_ELEMENTS(severities));
}

static bool read_own_options(RouxCheck *check, RouxError **err)
{
    const json_t *options = check->options, *tolerance = json_object_get(options, "tolerance");
    const json_t *theirs = json_object_get(options, "column");
    int64_t n_builds = roux_options_integer(options, "builds", 1);
    switch (check->kind) {
    case ROUX_CHECK_RANGE:
    case ROUX_CHECK_ROW_COUNT:
        return json_object_get(options, "min") || json_object_get(options, "max") ||
               misused(check, "it has neither \"min\" nor \"max\"", err);
    case ROUX_CHECK_ACCEPTED_VALUES:
        return json_array_size(json_object_get(options, "values")) ||
               misused(check, "it accepts no value", err);
    case ROUX_CHECK_RELATIONSHIP:
        return !theirs || json_array_size(theirs) == json_array_size(check->columns) ||
               misused(check, "its two sides have different numbers of columns", err);
    case ROUX_CHECK_FRESHNESS:
        return roux_duration_from_json(json_object_get(options, "max_age"), &check->max_age_seconds,
                                       err);
    case ROUX_CHECK_VOLUME:
        if (n_builds < 1 || n_builds > ROUX_MAX_VOLUME_BUILDS)
            return roux_error_set(err, ROUX_ERROR_USAGE, "\"builds\" is not from 1 to %d",
                                  ROUX_MAX_VOLUME_BUILDS);
        return !tolerance || (json_is_number(tolerance) && json_number_value(tolerance) >= 0) ||
               misused(check, "\"tolerance\" is not a fraction", err);
    default:
        return true;
    }
}

static bool check_output(const RouxRecipe *recipe, const RouxCheck *check, RouxError **err)
{
    const char *name = roux_options_text(check->options, "output", NULL);
    const RouxDataset *output = name ? roux_flow_dataset(recipe->flow, name, err) : NULL;
    return !name || (output && output->producer == recipe) ||
           roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is not an output of this recipe", name);
}

static bool read_check(const RouxRecipe *recipe, RouxCheck *check, RouxError **err)
{
    json_t *options = json_object_get(check->call, "options");
    const char *culprit = NULL;
    check->options = options;
    if (!find_kind(check, err))
        return false;
    return (roux_options_check(options, types[check->kind].options, common_options, &culprit,
                               err) &&
            read_items(check, err) && read_severity(check, err) && read_own_options(check, err) &&
            check_output(recipe, check, err)) ||
           roux_error_wrap(err, "check.%s", types[check->kind].name);
}

bool roux_recipe_read_checks(RouxRecipe *recipe, RouxError **err)
{
    const json_t *calls = json_object_get(roux_recipe_options(recipe), "checks");
    for (size_t i = 0; i < json_array_size(calls); i++) {
        RouxCheck check = {.call = json_array_get(calls, i),
                           .source = roux_recipe_call_source(recipe, "checks", i)};
        bool read = read_check(recipe, &check, err);
        g_array_append_val(recipe->checks, check);
        if (!read)
            return roux_error_at(err, check.source.file, check.source.line);
    }
    return true;
}

bool roux_recipe_add_check_inputs(RouxRecipe *recipe, RouxError **err)
{
    for (size_t i = 0; i < recipe->checks->len; i++) {
        const RouxCheck *check = &g_array_index(recipe->checks, RouxCheck, i);
        const char *name = roux_options_text(check->options, "to", NULL);
        RouxDataset *parent = name ? roux_flow_dataset(recipe->flow, name, err) : NULL;
        if (name && !parent)
            return roux_error_at(err, check->source.file, check->source.line);
        roux_recipe_add_input(recipe, parent);
        if (check->source.text && !roux_recipe_add_sql_inputs(recipe, check->source, err))
            return false;
    }
    for (size_t i = recipe->inputs->len; i-- > recipe->n_read_inputs;)
        if (((RouxDataset *)recipe->inputs->pdata[i])->producer == recipe)
            g_ptr_array_remove_index(recipe->inputs, i);
    return true;
}
