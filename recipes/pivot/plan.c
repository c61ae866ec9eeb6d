/* From the options, and the input's columns, to a pivot. */
#include "base/reader.h"
#include "base/value.h"
#include "recipes/pivot/pivot.h"
#include "sql/expression.h"
#include "sql/quote.h"

static bool has_option(const RouxRecipe *recipe, const char *option)
{
    return json_object_get(roux_recipe_options(recipe), option) != NULL;
}

static size_t count_items(const RouxRecipe *recipe, const char *option)
{
    return json_array_size(json_object_get(roux_recipe_options(recipe), option));
}

/* Declaring. */

static bool claim_name(GHashTable *taken, const char *name, RouxError **err)
{
    if (g_hash_table_add(taken, g_utf8_casefold(name, -1)))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "the name \"%s\" is used twice", name);
    return roux_error_hint(err, "Give one of them another name; case alone is not enough.");
}

/* `taken` is NULL for an expression without a name. */
static bool declare_expression(RouxRecipe *recipe, const char *option, const char *text,
                               GHashTable *taken, RouxError **err)
{
    g_autoptr(RouxExpression) expression =
        roux_expression_parse(&roux_any_dialect, option, text, taken != NULL, err);
    if (!expression || (taken && !claim_name(taken, expression->name, err)) ||
        !roux_recipe_add_sql_inputs(recipe, (RouxSource){.text = text}, err))
        return roux_recipe_blame(recipe, option, err);
    return true;
}

static bool declare_list(RouxRecipe *recipe, const char *option, GHashTable *taken, RouxError **err)
{
    const char *text;
    for (size_t i = 0; (text = roux_options_item(roux_recipe_options(recipe), option, i)); i++) {
        if (!declare_expression(recipe, option, text, taken, err))
            return false;
    }
    return true;
}

static bool declare_columns(RouxRecipe *recipe, RouxError **err)
{
    const RouxOptions *options = roux_recipe_options(recipe);
    g_autoptr(GHashTable) leading = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) cells = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count_items(recipe, "rows"); i++) {
        if (!claim_name(leading, roux_options_item(options, "rows", i), err))
            return roux_recipe_blame(recipe, "rows", err);
    }
    if (count_items(recipe, "cells") == 0) {
        roux_error_set(err, ROUX_ERROR_USAGE, "option \"cells\" is empty");
        roux_error_hint(err, "List an aggregate, as in { \"SUM(amount) AS total\" }.");
        return roux_recipe_blame(recipe, "cells", err);
    }
    const char *pattern = roux_options_text(options, "names", ROUX_PIVOT_DEFAULT_NAMES);
    if (!roux_pivot_check_pattern(pattern, count_items(recipe, "cells"), err))
        return roux_recipe_blame(recipe, "names", err);
    return declare_list(recipe, "totals", leading, err) &&
           declare_list(recipe, "cells", cells, err);
}

static bool declare_choice(RouxRecipe *recipe, RouxError **err)
{
    const RouxOptions *options = roux_recipe_options(recipe);
    const char *ranking_option = has_option(recipe, "top") ? "top" : "rank_by";
    if (has_option(recipe, "values") && has_option(recipe, ranking_option)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "options \"values\" and \"%s\" exclude each other",
                       ranking_option);
        roux_error_hint(err, "Either list the values, or have them ranked.");
        return roux_recipe_blame(recipe, ranking_option, err);
    }
    if (roux_options_integer(options, "top", 1) < 1) {
        roux_error_set(err, ROUX_ERROR_USAGE, "option \"top\" must be at least 1");
        roux_error_hint(err, "Leave it out to keep every value.");
        return roux_recipe_blame(recipe, "top", err);
    }
    for (size_t i = 0; i < count_items(recipe, "values"); i++) {
        RouxValue value;
        if (!roux_value_from_json(json_array_get(json_object_get(options, "values"), i), &value)) {
            roux_error_set(err, ROUX_ERROR_USAGE, "item %zu of \"values\" is a table", i + 1);
            roux_error_hint(err, "List texts, numbers, true, false or roux.null.");
            return roux_recipe_blame(recipe, "values", err);
        }
    }
    const char *rank_by = roux_options_text(options, "rank_by", NULL);
    return !rank_by || declare_expression(recipe, "rank_by", rank_by, NULL, err);
}

bool roux_pivot_declare(RouxRecipe *recipe, RouxError **err)
{
    return roux_recipe_add_inputs(recipe, "input", err) && declare_columns(recipe, err) &&
           declare_choice(recipe, err);
}

/* Binding to the input. */

static const RouxField *find_column(const RouxPivot *pivot, const char *option, const char *name,
                                    RouxError **err)
{
    long index = roux_schema_require(pivot->columns, name, err);
    if (index >= 0)
        return &pivot->columns->fields[index];
    roux_recipe_blame(pivot->recipe, option, err);
    return NULL;
}

static bool bind_columns(RouxPivot *pivot, RouxError **err)
{
    const char *name;
    for (size_t i = 0; (name = roux_options_item(pivot->options, "rows", i)); i++) {
        const RouxField *field = find_column(pivot, "rows", name, err);
        if (!field)
            return false;
        roux_schema_add(pivot->rows, field->name, field->type);
    }
    pivot->on = find_column(pivot, "on", roux_options_text(pivot->options, "on", NULL), err);
    if (!pivot->on)
        return false;
    pivot->key = roux_pivot_key(pivot->dialect, pivot->on);
    return true;
}

static const RouxSchema *known_columns(const RouxPivot *pivot)
{
    return pivot->columns_guessed ? NULL : pivot->columns;
}

static bool bind_list(const RouxPivot *pivot, const char *option, GPtrArray *list, RouxError **err)
{
    const char *text;
    for (size_t i = 0; (text = roux_options_item(pivot->options, option, i)); i++) {
        RouxExpression *expression = roux_expression_parse(pivot->dialect, option, text, true, err);
        if (expression)
            g_ptr_array_add(list, expression);
        if (!expression ||
            !roux_expression_bind(expression, known_columns(pivot), pivot->rows, err))
            return roux_recipe_blame(pivot->recipe, option, err);
    }
    return true;
}

static bool bind_ranking(RouxPivot *pivot, RouxError **err)
{
    const char *text = roux_options_text(pivot->options, "rank_by", "COUNT(*)");
    const RouxSchema no_keys = {0};
    pivot->rank_by = roux_expression_parse(pivot->dialect, "rank_by", text, false, err);
    if (!pivot->rank_by ||
        !roux_expression_bind(pivot->rank_by, known_columns(pivot), &no_keys, err))
        return roux_recipe_blame(pivot->recipe, "rank_by", err);
    return true;
}

static bool bind_fill(RouxPivot *pivot, RouxError **err)
{
    RouxValue fill;
    roux_value_from_json(json_object_get(pivot->options, "fill"), &fill);
    if (fill.is_null)
        return true;
    /* As a bare numeral, 0.5 takes the cell's type. As a double, it would make one of a decimal. */
    RouxDialect bare_numerals = *pivot->dialect;
    bare_numerals.literals[ROUX_DOUBLE] = (RouxAffixes){"", ""};
    GString *literal = g_string_new(NULL);
    bool spelt = roux_sql_value(literal, &bare_numerals, &fill, err);
    pivot->fill = g_string_free(literal, FALSE);
    return spelt || roux_recipe_blame(pivot->recipe, "fill", err);
}

/* As the database sees them: a file's long names are shortened there. No row is read. */
static RouxSchema *query_columns(const RouxPivot *pivot, RouxError **err)
{
    g_autofree char *sql =
        roux_sql_format(pivot->dialect, "SELECT * FROM %I WHERE 1 = 0", pivot->input);
    return roux_reader_columns_take(roux_run_query(pivot->run, &(RouxQuery){.sql.text = sql}, err),
                                    err);
}

/* A dry run loads no file, and its input may not be built yet. Then the options are believed. */
static RouxSchema *foresee_columns(RouxPivot *pivot)
{
    RouxSchema *columns = roux_run_schema(pivot->run, pivot->input, NULL);
    if (columns)
        return columns;
    pivot->columns_guessed = true;
    columns = roux_schema_new();
    const char *name = roux_options_text(pivot->options, "on", NULL);
    for (size_t i = 0; name; name = roux_options_item(pivot->options, "rows", i++))
        roux_schema_add(columns, name, roux_type(ROUX_TEXT));
    return columns;
}

static bool find_input(RouxPivot *pivot, bool dry_run, RouxError **err)
{
    const char *connection = roux_run_connection_of(pivot->run, pivot->input, err);
    pivot->dialect = connection ? roux_run_dialect(pivot->run, connection, err) : NULL;
    if (pivot->dialect)
        pivot->columns = dry_run ? foresee_columns(pivot) : query_columns(pivot, err);
    if (!pivot->columns)
        roux_recipe_blame(pivot->recipe, "input", err);
    return pivot->columns != NULL;
}

RouxPivot *roux_pivot_new(RouxRun *run, bool dry_run, RouxError **err)
{
    const RouxRecipe *recipe = roux_run_recipe(run);
    const RouxOptions *options = roux_recipe_options(recipe);
    g_autoptr(RouxPivot) pivot = g_new(RouxPivot, 1);
    *pivot = (RouxPivot){
        .run = run,
        .recipe = recipe,
        .options = options,
        .input = roux_options_text(options, "input", NULL),
        .rows = roux_schema_new(),
        .totals = g_ptr_array_new_with_free_func((GDestroyNotify)roux_expression_free),
        .cells = g_ptr_array_new_with_free_func((GDestroyNotify)roux_expression_free),
        .other = roux_options_boolean(options, "other", false),
    };
    if (!find_input(pivot, dry_run, err) || !bind_columns(pivot, err) ||
        !bind_ranking(pivot, err) || !bind_list(pivot, "totals", pivot->totals, err) ||
        !bind_list(pivot, "cells", pivot->cells, err) || !bind_fill(pivot, err))
        return NULL;
    return g_steal_pointer(&pivot);
}

void roux_pivot_free(RouxPivot *pivot)
{
    if (!pivot)
        return;
    g_clear_pointer(&pivot->values, g_array_unref);
    g_ptr_array_unref(pivot->totals);
    g_ptr_array_unref(pivot->cells);
    roux_expression_free(pivot->rank_by);
    roux_schema_free(pivot->rows);
    roux_schema_free(pivot->columns);
    g_free(pivot->key);
    g_free(pivot->fill);
    g_free(pivot);
}
