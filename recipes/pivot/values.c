/* Choosing the values that get columns. */
#include <string.h>

#include "base/reader.h"
#include "base/text.h"
#include "base/type.h"
#include "base/value.h"
#include "recipes/pivot/pivot.h"
#include "sql/quote.h"

enum { MAX_LISTED_VALUES = 5 };

typedef struct {
    const RouxPivot *pivot;
    GArray *values;
} Ranking;

static void value_clear(void *data)
{
    RouxPivotValue *value = data;
    g_free(value->label);
    g_free(value->stored);
    g_free(value->literal);
}

static GArray *values_new(void)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(RouxPivotValue));
    g_array_set_clear_func(values, value_clear);
    return values;
}

static const char *label_at(const GArray *values, unsigned index)
{
    return g_array_index(values, RouxPivotValue, index).label;
}

static bool has_label(const GArray *values, unsigned n_values, const char *label)
{
    for (unsigned i = 0; i < n_values; i++) {
        if (g_strcmp0(label_at(values, i), label) == 0)
            return true;
    }
    return false;
}

static char *print(const RouxValue *value)
{
    GString *text = g_string_new(NULL);
    roux_value_print(text, value);
    return g_string_free(text, FALSE);
}

/* A decimal is never rounded to fit: 1.005 must not stand for 1.01. Without a declared scale, it
 * takes the fewest digits that hold it. */
static RouxType exact_type(const RouxField *on, const char *text)
{
    if (on->type.kind != ROUX_DECIMAL)
        return on->type;
    const char *point = strchr(text, '.');
    size_t scale = point ? MIN(strspn(point + 1, "0123456789"), ROUX_MAX_DECIMAL_DIGITS) : 0;
    while (scale > 0 && point[scale] == '0')
        scale--;
    int declared = on->inferred ? 0 : on->type.scale;
    return (RouxType){ROUX_DECIMAL, ROUX_MAX_DECIMAL_DIGITS, (int16_t)MAX((int)scale, declared)};
}

/* A value that came `from_database` is matched as it is spelt there. */
static bool add_value(const RouxPivot *pivot, GArray *values, const RouxValue *value,
                      bool from_database, RouxError **err)
{
    RouxPivotValue added = {0};
    if (!value->is_null) {
        g_autofree char *stored = print(value);
        g_autoptr(GString) scratch = g_string_new(NULL);
        g_autoptr(GString) literal = g_string_new(NULL);
        bool as_spelt = from_database && roux_pivot_matches_as_text(pivot->dialect, pivot->on);
        RouxValue typed;
        if (!roux_value_cast(value, exact_type(pivot->on, stored), scratch, &typed, err) ||
            !roux_sql_value(literal, pivot->dialect, as_spelt ? value : &typed, err))
            return roux_error_wrap(err, "cannot pivot on column \"%s\"", pivot->on->name);
        added = (RouxPivotValue){print(&typed), g_steal_pointer(&stored), g_strdup(literal->str)};
    }
    g_array_append_val(values, added);
    return true;
}

static GArray *values_from_json(const RouxPivot *pivot, const json_t *list, bool from_database,
                                RouxError **err)
{
    g_autoptr(GArray) values = values_new();
    for (size_t i = 0; i < json_array_size(list); i++) {
        RouxValue value;
        roux_value_from_json(json_array_get(list, i), &value);
        if (!add_value(pivot, values, &value, from_database, err))
            return NULL;
    }
    return g_steal_pointer(&values);
}

/* The column limit. */

static size_t count_columns(const RouxPivot *pivot, size_t n_values)
{
    return pivot->rows->n_fields + pivot->totals->len +
           (n_values + pivot->other) * pivot->cells->len;
}

static size_t max_values(const RouxPivot *pivot)
{
    size_t limit = pivot->dialect->max_columns;
    return (limit - MIN(limit, count_columns(pivot, 0))) / pivot->cells->len;
}

size_t roux_pivot_fetch_limit(const RouxPivot *pivot)
{
    size_t top = (size_t)roux_options_integer(pivot->options, "top", 0);
    if (!pivot->dialect->max_columns)
        return top;
    /* One more than fits is enough to know that there are too many. */
    return top && top <= max_values(pivot) ? top : max_values(pivot) + 1;
}

static bool check_width(const RouxPivot *pivot, const char *option, RouxError **err)
{
    size_t n_columns = count_columns(pivot, pivot->values->len);
    size_t limit = pivot->dialect->max_columns;
    if (n_columns == 0) {
        roux_error_set(err, ROUX_ERROR_DATA, "the pivot has no values, and so no columns");
        roux_error_hint(err, "Set \"rows\" or \"totals\", or list the \"values\".");
    } else if (limit && n_columns > limit) {
        roux_error_set(err, ROUX_ERROR_LIMIT,
                       "pivoting on \"%s\" needs more than the %zu columns that %s allows",
                       pivot->on->name, limit, pivot->dialect->name);
        roux_error_hint(err,
                        "There is room for %zu values. Choose fewer with \"top\" or \"values\"; "
                        "other = true gathers the rest.",
                        max_values(pivot));
    } else {
        return true;
    }
    return roux_recipe_blame(pivot->recipe, option, err);
}

/* Values that the user lists. */

static bool take_listed(RouxPivot *pivot, const json_t *list, RouxError **err)
{
    pivot->values = values_from_json(pivot, list, false, err);
    if (!pivot->values)
        return roux_recipe_blame(pivot->recipe, "values", err);
    if (!check_width(pivot, "values", err))
        return false;
    for (unsigned i = 0; i < pivot->values->len; i++) {
        const char *label = label_at(pivot->values, i);
        if (has_label(pivot->values, i, label)) {
            roux_error_set(err, ROUX_ERROR_USAGE, "option \"values\" lists \"%s\" twice",
                           label ? label : "NULL");
            return roux_recipe_blame(pivot->recipe, "values", err);
        }
    }
    return true;
}

/* Values that the database ranks. */

static bool add_ranked(void *data, const RouxBatch *batch, RouxError **err)
{
    Ranking *ranking = data;
    for (size_t row = 0; row < batch->n_rows; row++) {
        RouxValue value = roux_column_value(&batch->columns[0], row);
        if (!add_value(ranking->pivot, ranking->values, &value, true, err))
            return roux_recipe_blame(ranking->pivot->recipe, "on", err);
    }
    return true;
}

static bool take_ranked(RouxPivot *pivot, RouxError **err)
{
    g_autofree char *sql = roux_pivot_ranking_query(pivot);
    g_autoptr(RouxReader) reader = roux_run_query(pivot->run, &(RouxQuery){.sql.text = sql}, err);
    pivot->values = values_new();
    return reader && roux_reader_drain(reader, add_ranked, &(Ranking){pivot, pivot->values}, err);
}

/* The pin, which the memo holds as {"on": column, "values": [text or null]}. */

/* Appends the heading and those of `values` that `others` lacks, if there are any. */
static void list_missing(GString *out, const char *heading, const GArray *values,
                         const GArray *others)
{
    unsigned n_missing = 0;
    for (unsigned i = 0; i < values->len; i++) {
        const char *label = label_at(values, i);
        if (has_label(others, others->len, label) || n_missing++ >= MAX_LISTED_VALUES)
            continue;
        g_string_append(out, n_missing == 1 ? heading : ", ");
        g_autofree char *shown = label ? roux_excerpt(label, strlen(label)) : NULL;
        g_string_append_printf(out, shown ? "\"%s\"" : "%s", shown ? shown : "NULL");
    }
    if (n_missing > MAX_LISTED_VALUES)
        g_string_append_printf(out, " and %u more", n_missing - MAX_LISTED_VALUES);
}

static void warn_of_drift(const RouxPivot *pivot, const GArray *pinned)
{
    g_autoptr(GString) drift = g_string_new(NULL);
    list_missing(drift, "; would gain ", pivot->values, pinned);
    list_missing(drift, "; would lose ", pinned, pivot->values);
    if (drift->len)
        roux_monitor_notice(roux_run_monitor(pivot->run),
                            "the values of \"%s\" have drifted from the pinned ones (%s); "
                            "--full-refresh pins them anew",
                            pivot->on->name, drift->str + strlen("; "));
}

static void save_pin(const RouxPivot *pivot)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < pivot->values->len; i++) {
        const char *stored = g_array_index(pivot->values, RouxPivotValue, i).stored;
        json_array_append_new(list, stored ? json_string(stored) : json_null());
    }
    g_autoptr(json_t) pin = json_pack("{ss so}", "on", pivot->on->name, "values", list);
    g_autofree char *memo = json_dumps(pin, JSON_COMPACT);
    roux_run_set_memo(pivot->run, memo);
}

/* A pin of another column is void, and so is one from a build that found no values. */
static bool apply_pin(RouxPivot *pivot, RouxError **err)
{
    const char *memo = roux_run_memo(pivot->run);
    g_autoptr(json_t) pin = memo ? json_loads(memo, 0, NULL) : NULL;
    const json_t *list = json_object_get(pin, "values");
    if (json_array_size(list) && strcmp(roux_options_text(pin, "on", ""), pivot->on->name) == 0) {
        GArray *pinned = values_from_json(pivot, list, true, err);
        if (!pinned) {
            roux_error_hint(err, "That value is pinned; --full-refresh pins the values anew.");
            return roux_recipe_blame(pivot->recipe, "pin", err);
        }
        warn_of_drift(pivot, pinned);
        g_array_unref(pivot->values);
        pivot->values = pinned;
    }
    save_pin(pivot);
    return true;
}

bool roux_pivot_choose_values(RouxPivot *pivot, RouxError **err)
{
    const json_t *listed = json_object_get(pivot->options, "values");
    if (listed)
        return take_listed(pivot, listed, err);
    bool pinned = roux_options_boolean(pivot->options, "pin", false);
    return take_ranked(pivot, err) && (!pinned || apply_pin(pivot, err)) &&
           check_width(pivot, "on", err);
}
