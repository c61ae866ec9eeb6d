/* A recipe's common options, and what its type may ask while it is declared. */
#include "base/duration.h"
#include "base/options.h"
#include "base/script_file.h"
#include "flow/internal.h"
#include "flow/scan.h"

static const RouxOptionSpec common_options[] = {
    {"connection", ROUX_OPTION_TEXT, false},
    {"outputs", ROUX_OPTION_TEXTS, false},
    {"types", ROUX_OPTION_TYPES, false},
    {"description", ROUX_OPTION_TEXT, false},
    {"tags", ROUX_OPTION_TEXTS, false},
    {"indexes", ROUX_OPTION_LIST, false},
    {"write", ROUX_OPTION_TEXT, false},
    {"key", ROUX_OPTION_TEXTS, false},
    {"cursor", ROUX_OPTION_TEXT, false},
    {"lookback", ROUX_OPTION_SCALAR, false},
    {"delete_missing", ROUX_OPTION_BOOLEAN, false},
    {"partition", ROUX_OPTION_TABLE, false},
    {"checks", ROUX_OPTION_LIST, false},
    {"retries", ROUX_OPTION_INTEGER, false},
    {"retry_delay", ROUX_OPTION_SCALAR, false},
    {"timeout", ROUX_OPTION_SCALAR, false},
    {"min_coverage", ROUX_OPTION_SCALAR, false},
    {"always", ROUX_OPTION_BOOLEAN, false},
    {"protected", ROUX_OPTION_BOOLEAN, false},
    {0},
};

static void index_clear(void *index)
{
    g_free((void *)((RouxIndex *)index)->columns);
}

static bool read_indexes(RouxRecipe *recipe, RouxError **err)
{
    const json_t *all = json_object_get(roux_recipe_options(recipe), "indexes");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *entry = json_array_get(all, i);
        size_t n = MAX(json_array_size(entry), 1);
        const char **columns = g_new(const char *, n);
        RouxIndex index = {n, columns};
        g_array_append_val(recipe->indexes, index);
        for (size_t j = 0; j < n; j++) {
            columns[j] = json_string_value(json_is_array(entry) ? json_array_get(entry, j) : entry);
            if (!columns[j]) {
                roux_error_set(err, ROUX_ERROR_USAGE, "index %zu is not a list of columns", i + 1);
                return roux_error_hint(err, "Write indexes = { { \"a\" }, { \"b\", \"c\" } }.");
            }
        }
    }
    return true;
}

static bool read_timeout(RouxRecipe *recipe, RouxError **err)
{
    return roux_duration_option(roux_recipe_options(recipe), "timeout", &recipe->timeout_seconds,
                                err);
}

static bool read_retries(RouxRecipe *recipe, RouxError **err)
{
    enum { MAX_RETRIES = 100 };
    const json_t *options = roux_recipe_options(recipe);
    int64_t n_retries = roux_options_integer(options, "retries", 0);
    if (n_retries < 0 || n_retries > MAX_RETRIES)
        return roux_error_set(err, ROUX_ERROR_USAGE, "\"retries\" is not from 0 to %d",
                              MAX_RETRIES);
    recipe->n_retries = (int)n_retries;
    recipe->retry_delay_seconds = 1;
    return roux_duration_option(options, "retry_delay", &recipe->retry_delay_seconds, err);
}

static bool read_outputs(RouxRecipe *recipe, RouxError **err)
{
    const json_t *options = roux_recipe_options(recipe);
    const RouxRecipeType *type = recipe->declaration->type;
    const json_t *outputs = json_object_get(options, "outputs");
    size_t n = json_array_size(outputs);
    if (!outputs || (n == 0 && type->outputs_are_optional))
        return roux_flow_add_output(recipe->flow, recipe, roux_recipe_name(recipe), err);
    if (n == 0 || (n > 1 && !type->many_outputs))
        return roux_error_set(err, ROUX_ERROR_USAGE, "a %s recipe has %s one output", type->name,
                              type->many_outputs ? "at least" : "exactly");
    for (size_t i = 0; i < n; i++) {
        const char *name = roux_options_item(options, "outputs", i);
        if (!roux_flow_check_name("dataset", name, err) ||
            !roux_flow_add_output(recipe->flow, recipe, name, err))
            return false;
    }
    return true;
}

static bool check_min_coverage(const RouxRecipe *recipe, const char **culprit, RouxError **err)
{
    *culprit = "min_coverage";
    const json_t *option = json_object_get(roux_recipe_options(recipe), *culprit);
    double share = json_number_value(option);
    if (option && (share <= 0 || share > 1))
        return roux_error_set(err, ROUX_ERROR_USAGE,
                              "\"min_coverage\" is not a number above 0 and at most 1");
    if (!option || !(roux_writing_is_incremental(&recipe->writing) ||
                     recipe->declaration->type->writes_events))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE,
                   "\"min_coverage\" is for a recipe that replaces its output");
    return roux_error_hint(err,
                           "One that adds to it would never go back for the rows that it missed.");
}

bool roux_flow_add_recipe(RouxFlow *flow, const RouxDeclaration *declaration, const char **culprit,
                          RouxError **err)
{
    static const struct {
        const char *option;
        bool (*read)(RouxRecipe *, RouxError **);
    } readers[] = {{"indexes", read_indexes},
                   {"timeout", read_timeout},
                   {"retries", read_retries},
                   {"outputs", read_outputs},
                   {"checks", roux_recipe_read_checks}};
    json_t *options = declaration->options;
    if (!roux_options_check(options, declaration->type->options, common_options, culprit, err))
        return false;
    RouxRecipe *recipe = g_new(RouxRecipe, 1);
    *recipe = (RouxRecipe){
        .declaration = declaration,
        .flow = flow,
        .index = flow->recipes->len,
        .inputs = g_ptr_array_new(),
        .outputs = g_ptr_array_new(),
        .consumers = g_ptr_array_new(),
        .types = roux_options_types(options, "types"),
        .indexes = g_array_new(false, false, sizeof(RouxIndex)),
        .checks = g_array_new(false, false, sizeof(RouxCheck)),
    };
    g_array_set_clear_func(recipe->checks, roux_check_clear);
    g_array_set_clear_func(recipe->indexes, index_clear);
    g_ptr_array_add(flow->recipes, recipe);
    g_hash_table_insert(flow->recipes_by_name, declaration->name, recipe);
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        *culprit = readers[i].option;
        if (!readers[i].read(recipe, err))
            return false;
    }
    return roux_recipe_read_writing(recipe, culprit, err) &&
           check_min_coverage(recipe, culprit, err);
}

void roux_recipe_free(RouxRecipe *recipe)
{
    g_ptr_array_unref(recipe->inputs);
    g_ptr_array_unref(recipe->outputs);
    g_ptr_array_unref(recipe->consumers);
    g_array_unref(recipe->indexes);
    g_array_unref(recipe->checks);
    roux_periods_clear(&recipe->writing.periods);
    roux_schema_free(recipe->types);
    g_free(recipe->script);
    g_free(recipe);
}

const char *roux_recipe_name(const RouxRecipe *recipe)
{
    return recipe->declaration->name;
}

const RouxOptions *roux_recipe_options(const RouxRecipe *recipe)
{
    return recipe->declaration->options;
}

const char *roux_recipe_output(const RouxRecipe *recipe, size_t index)
{
    const RouxDataset *output = index < recipe->outputs->len ? recipe->outputs->pdata[index] : NULL;
    return output && output != recipe->rejects ? output->name : NULL;
}

RouxSource roux_recipe_source(const RouxRecipe *recipe, const char *option)
{
    return roux_declaration_source(recipe->declaration, option);
}

RouxSource roux_recipe_call_source(const RouxRecipe *recipe, const char *option, size_t index)
{
    const json_t *place =
        json_array_get(json_object_get(recipe->declaration->places, option), index);
    return (RouxSource){.file = roux_options_text(place, "file", NULL),
                        .line = (long)roux_options_integer(place, "line", 0)};
}

bool roux_recipe_blame(const RouxRecipe *recipe, const char *option, RouxError **err)
{
    return roux_declaration_blame(recipe->declaration, option, err);
}

bool roux_recipe_reads(const RouxRecipe *recipe, const RouxDataset *dataset)
{
    guint index = 0;
    return g_ptr_array_find(recipe->inputs, dataset, &index) && index < recipe->n_read_inputs;
}

void roux_recipe_add_input(RouxRecipe *recipe, RouxDataset *dataset)
{
    if (dataset && !g_ptr_array_find(recipe->inputs, dataset, NULL))
        g_ptr_array_add(recipe->inputs, dataset);
}

static void hint_if_file(const char *name, RouxError **err)
{
    if (!g_regex_match_simple("/|\\.(csv|tsv|txt|log|json|jsonl|ndjson|gz)$", name,
                              G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return;
    g_autofree char *hint = g_strdup_printf(
        "An input is a dataset's name. Declare the file first: dataset \"NAME\" { file = \"%s\" }",
        name);
    roux_error_replace_hint(err, hint);
}

bool roux_recipe_add_inputs(RouxRecipe *recipe, const char *option, RouxError **err)
{
    const json_t *options = roux_recipe_options(recipe);
    const char *name = roux_options_text(options, option, roux_options_item(options, option, 0));
    for (size_t i = 1; name; name = roux_options_item(options, option, i++)) {
        RouxDataset *dataset = roux_flow_dataset(recipe->flow, name, err);
        if (!dataset) {
            hint_if_file(name, err);
            return roux_recipe_blame(recipe, option, err);
        }
        roux_recipe_add_input(recipe, dataset);
    }
    return true;
}

bool roux_recipe_add_sql_inputs(RouxRecipe *recipe, RouxSource sql, G_GNUC_UNUSED RouxError **err)
{
    /* SQL that cannot be scanned fails when its recipe runs, and holds up no other. */
    const RouxDataset *output = recipe->outputs->pdata[0];
    g_autoptr(GPtrArray) statements =
        roux_flow_scan(recipe->flow, output->connection, sql.text, NULL);
    for (size_t i = 0; statements && i < statements->len; i++) {
        const GArray *tables = ((RouxStatement *)statements->pdata[i])->tables;
        for (size_t j = 0; j < tables->len; j++)
            roux_recipe_add_input(
                recipe,
                roux_flow_dataset_at(recipe->flow, &g_array_index(tables, RouxTableRef, j)));
    }
    return true;
}

bool roux_recipe_load_script(RouxRecipe *recipe, const char *option, RouxError **err)
{
    g_free(recipe->script);
    recipe->script_path = roux_options_text(roux_recipe_options(recipe), option, NULL);
    recipe->script = roux_read_script(recipe->flow->dir, recipe->script_path, err);
    if (recipe->script)
        return true;
    roux_error_hint(err, "A script's path is relative to the folder of flow.lua.");
    return roux_recipe_blame(recipe, option, err);
}

RouxSource roux_recipe_script(const RouxRecipe *recipe)
{
    return (RouxSource){recipe->script, recipe->script_path, 1};
}
