#include "recipes/pivot/recipe.h"

#include "base/reader.h"
#include "recipes/pivot/pivot.h"

static const RouxOptionSpec options[] = {
    {"input", ROUX_OPTION_TEXT, true},
    {"rows", ROUX_OPTION_TEXTS, false},
    {"on", ROUX_OPTION_TEXT, true},
    {"top", ROUX_OPTION_INTEGER, false},
    {"rank_by", ROUX_OPTION_TEXT, false},
    {"values", ROUX_OPTION_LIST, false},
    {"totals", ROUX_OPTION_TEXTS, false},
    {"cells", ROUX_OPTION_TEXTS, true},
    {"fill", ROUX_OPTION_SCALAR, false},
    {"other", ROUX_OPTION_BOOLEAN, false},
    {"names", ROUX_OPTION_TEXT, false},
    {"pin", ROUX_OPTION_BOOLEAN, false},
    {0},
};

/* If the database rejects this one expression, its error replaces `*err`. */
static bool is_culprit(const RouxPivot *pivot, const RouxExpression *expression, const char *fill,
                       RouxError **err)
{
    g_autofree char *sql = roux_pivot_trial_query(pivot, expression, fill);
    g_autoptr(RouxError) error = NULL;
    g_autoptr(RouxReader) reader =
        roux_run_query(pivot->run, &(RouxQuery){.sql.text = sql}, &error);
    if ((reader && roux_reader_drain(reader, NULL, NULL, &error)) || error->code != ROUX_ERROR_SQL)
        return false;

    if (fill)
        roux_error_hint(&error, "The fill must be of the type of every cell.");
    else if (expression->near_column)
        roux_error_hint(&error, "Did you mean \"%s\"?", expression->near_column);
    roux_recipe_blame(pivot->recipe, fill ? "fill" : expression->option, &error);
    roux_error_free(*err);
    *err = g_steal_pointer(&error);
    return true;
}

static bool holds_culprit(const RouxPivot *pivot, const GPtrArray *expressions, const char *fill,
                          RouxError **err)
{
    for (unsigned i = 0; i < expressions->len; i++) {
        if (is_culprit(pivot, expressions->pdata[i], fill, err))
            return true;
    }
    return false;
}

/* Nobody wants to search a generated query for a slip, so each option is tried on its own. */
static bool blame_an_option(const RouxPivot *pivot, RouxError **err)
{
    if (!err || (*err)->code != ROUX_ERROR_SQL)
        return false;
    if (!is_culprit(pivot, pivot->rank_by, NULL, err) &&
        !holds_culprit(pivot, pivot->totals, NULL, err) &&
        !holds_culprit(pivot, pivot->cells, NULL, err) && pivot->fill)
        holds_culprit(pivot, pivot->cells, pivot->fill, err);
    return false;
}

static bool run_pivot(RouxRun *run, RouxError **err)
{
    g_autoptr(RouxPivot) pivot = roux_pivot_new(run, false, err);
    if (!pivot || !roux_pivot_check_sums(pivot, err))
        return false;
    if (!roux_pivot_choose_values(pivot, err))
        return blame_an_option(pivot, err);
    g_autofree char *sql = roux_pivot_query(pivot);
    const char *output = roux_recipe_output(pivot->recipe, 0);
    if (roux_run_write_query(run, output, &(RouxQuery){.sql.text = sql}, err))
        return true;
    if (err && (*err)->code == ROUX_ERROR_LIMIT)
        return roux_error_hint(err,
                               "The pivot has %u values. Try fewer, with \"top\" or \"values\".",
                               pivot->values->len);
    return blame_an_option(pivot, err);
}

static char *explain_pivot(RouxRun *run, RouxError **err)
{
    g_autoptr(RouxPivot) pivot = roux_pivot_new(run, true, err);
    if (!pivot)
        return NULL;
    bool listed = json_object_get(pivot->options, "values") != NULL;
    if (listed && !roux_pivot_choose_values(pivot, err))
        return NULL;
    g_autofree char *sql = listed ? roux_pivot_query(pivot) : roux_pivot_ranking_query(pivot);
    return roux_run_resolve(run, &(RouxQuery){.sql.text = sql}, err);
}

const RouxRecipeType roux_pivot_recipe = {
    .struct_size = sizeof(RouxRecipeType),
    .name = "pivot",
    .options = options,
    .declare = roux_pivot_declare,
    .run = run_pivot,
    .explain = explain_pivot,
};
