/* Sums of text columns. A file's column is text if it has a stray word, and also if it is empty. */
#include "base/reader.h"
#include "recipes/pivot/pivot.h"
#include "sql/quote.h"

static bool run_probe_take(const RouxPivot *pivot, char *sql, bool *found, RouxError **err)
{
    g_autoptr(RouxReader) reader = roux_run_query(pivot->run, &(RouxQuery){.sql.text = sql}, err);
    g_free(sql);
    int64_t n_rows = 0;
    bool ran = reader && roux_reader_drain(reader, roux_count_rows, &n_rows, err);
    *found = n_rows > 0;
    return ran;
}

/* Such a database adds up whatever digits a text starts with, and takes empty text for 0. */
static bool refuse_words(const RouxPivot *pivot, RouxExpression *expression, const char *column,
                         RouxError **err)
{
    char *sql = roux_sql_format(
        pivot->dialect, "SELECT 1 FROM %I WHERE %I <> CAST(%I AS NUMERIC) AND %I <> '' %s",
        pivot->input, column, column, column, roux_sql_limit(pivot->dialect, 1).text);
    bool has_word = false;
    if (!run_probe_take(pivot, sql, &has_word, err))
        return false;
    roux_expression_respell_summed(expression, column, "NULLIF(%I, '')");
    if (!has_word)
        return true;
    roux_error_set(err, ROUX_ERROR_DATA, "column \"%s\" holds text that cannot be added up",
                   column);
    return roux_error_hint(
        err,
        "Have the recipe that makes \"%s\", or a recipe.sync of it, give the column a "
        "number type in \"types\". That names the first value that does not fit.",
        pivot->input);
}

/* What Roux reads as text may have sums of its own, as an interval has. */
static bool blank_if_empty(const RouxPivot *pivot, RouxExpression *expression, const char *column,
                           RouxError **err)
{
    bool has_value = false;
    char *sum =
        roux_sql_format(pivot->dialect, "SELECT SUM(%I) FROM %I WHERE 1 = 0", column, pivot->input);
    if (run_probe_take(pivot, sum, &has_value, NULL))
        return true;
    char *any = roux_sql_format(pivot->dialect, "SELECT 1 FROM %I WHERE %I IS NOT NULL %s",
                                pivot->input, column, roux_sql_limit(pivot->dialect, 1).text);
    if (!run_probe_take(pivot, any, &has_value, err))
        return false;
    if (!has_value)
        roux_expression_respell_summed(expression, column, "CAST(NULL AS bigint)");
    return true;
}

static bool check_expression(const RouxPivot *pivot, RouxExpression *expression, RouxError **err)
{
    g_autoptr(GPtrArray) columns = roux_expression_summed(expression);
    for (unsigned i = 0; i < columns->len; i++) {
        const char *column = columns->pdata[i];
        if (pivot->columns->fields[roux_schema_find(pivot->columns, column)].type.kind != ROUX_TEXT)
            continue;
        if (pivot->dialect->typed_by_value ? !refuse_words(pivot, expression, column, err)
                                           : !blank_if_empty(pivot, expression, column, err))
            return roux_recipe_blame(pivot->recipe, expression->option, err);
    }
    return true;
}

static bool check_list(const RouxPivot *pivot, const GPtrArray *expressions, RouxError **err)
{
    for (unsigned i = 0; i < expressions->len; i++) {
        if (!check_expression(pivot, expressions->pdata[i], err))
            return false;
    }
    return true;
}

bool roux_pivot_check_sums(const RouxPivot *pivot, RouxError **err)
{
    return check_expression(pivot, pivot->rank_by, err) && check_list(pivot, pivot->totals, err) &&
           check_list(pivot, pivot->cells, err);
}
