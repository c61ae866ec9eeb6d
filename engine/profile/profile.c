/* Two passes: the first finds ranges and candidates, and sets the rows aside; the second counts. */
#include "profile/profile.h"

#include "base/reader.h"
#include "base/spool.h"
#include "base/type.h"
#include "base/value.h"
#include "profile/histogram.h"
#include "profile/meaning.h"
#include "profile/sketch.h"

enum {
    HASHES_IN_ALL = 3000000, /* shared among the columns */
    CANDIDATES_IN_ALL = 200000,
    MAX_CANDIDATES = 2000,
    N_TOP_VALUES = 5,
};
/* Above the share of, say, US states whose codes are also countries'. */
static const double least_share_of_meaning = 0.6;

/* A value that owns its bytes, and how often it came. */
typedef struct {
    RouxValue value;
    char *bytes;
    int64_t count;
} Kept;

typedef struct {
    int64_t n_values, n_nulls;
    Kept min, max;
    RouxDistinct distinct;
    RouxFrequent frequent;
    GHashTable *counted; /* a candidate's hash to its Kept */
    RouxHistogram histogram;
    int64_t meanings[ROUX_N_MEANINGS];
} Column;

typedef struct {
    Column *columns;
    RouxSpool *spool;
} Profile;

static void keep(Kept *kept, const RouxValue *value)
{
    kept->value = *value;
    if (roux_kind_has_bytes(value->type.kind)) {
        g_free(kept->bytes);
        kept->bytes = g_memdup2(value->text.bytes, value->text.length);
        kept->value.text.bytes = kept->bytes;
    }
}

static void kept_free(void *kept)
{
    g_free(((Kept *)kept)->bytes);
    g_free(kept);
}

static void survey_value(Column *column, const RouxValue *value)
{
    uint64_t hash = roux_value_hash(value);
    if (!column->n_values || roux_value_compare(value, &column->min.value) < 0)
        keep(&column->min, value);
    if (!column->n_values || roux_value_compare(value, &column->max.value) > 0)
        keep(&column->max, value);
    column->n_values++;
    roux_distinct_add(&column->distinct, hash);
    roux_frequent_add(&column->frequent, hash);
    roux_histogram_widen(&column->histogram, value);
    if (value->type.kind == ROUX_TEXT)
        column->meanings[roux_meaning_of(value->text.bytes, value->text.length)]++;
}

static void count_value(Column *column, const RouxValue *value)
{
    uint64_t hash = roux_value_hash(value);
    roux_histogram_count(&column->histogram, value);
    Kept *kept = g_hash_table_lookup(column->counted, (void *)hash);
    if (!kept && roux_frequent_has(&column->frequent, hash)) {
        keep(kept = g_new0(Kept, 1), value);
        g_hash_table_insert(column->counted, (void *)hash, kept);
    }
    if (kept)
        kept->count++;
}

static void visit(Column *columns, const RouxBatch *batch, void (*see)(Column *, const RouxValue *))
{
    for (size_t i = 0; i < batch->schema->n_fields; i++) {
        for (size_t row = 0; row < batch->n_rows; row++) {
            RouxValue value = roux_column_value(&batch->columns[i], row);
            if (!value.is_null)
                see(&columns[i], &value);
            else if (see == survey_value)
                columns[i].n_nulls++;
        }
    }
}

static bool survey_batch(void *data, const RouxBatch *batch, RouxError **err)
{
    Profile *profile = data;
    visit(profile->columns, batch, survey_value);
    return roux_spool_add(profile->spool, batch, err);
}

static bool count_batch(void *columns, const RouxBatch *batch, G_GNUC_UNUSED RouxError **err)
{
    visit(columns, batch, count_value);
    return true;
}

static int most_frequent_first(const void *a, const void *b)
{
    const Kept *x = a, *y = b;
    if (x->count != y->count)
        return x->count > y->count ? -1 : 1;
    return roux_value_compare(&x->value, &y->value);
}

static json_t *top_values(const Column *column)
{
    /* Below this count, a value that was dropped may be more frequent. */
    int64_t sure_above =
        column->frequent.dropped_some ? column->n_values / (int64_t)column->frequent.capacity : 0;
    g_autoptr(GList) all =
        g_list_sort(g_hash_table_get_values(column->counted), most_frequent_first);
    json_t *top = json_array();
    for (const GList *at = all; at && json_array_size(top) < N_TOP_VALUES; at = at->next) {
        const Kept *kept = at->data;
        if (kept->count > sure_above)
            json_array_append_new(top,
                                  json_pack("{so sI}", "value", roux_value_to_json(&kept->value),
                                            "count", (json_int_t)kept->count));
    }
    return top;
}

static json_t *likely_meaning(const Column *column)
{
    for (int meaning = ROUX_MEANS_NOTHING + 1; column->n_values && meaning < ROUX_N_MEANINGS;
         meaning++) {
        double share = (double)column->meanings[meaning] / (double)column->n_values;
        if (share >= least_share_of_meaning)
            return json_pack("{ss sf}", "name", roux_meaning_name((RouxMeaning)meaning), "share",
                             share);
    }
    return json_null();
}

static json_t *column_to_json(const Column *column, const RouxField *field)
{
    int64_t n_distinct = MIN(roux_distinct_count(&column->distinct), column->n_values);
    json_int_t n_rows = column->n_values + column->n_nulls;
    return json_pack("{ss ss sI sI sI sb so so so so so}", "name", field->name, "type",
                     roux_type_name(field->type).text, "rows", n_rows, "nulls",
                     (json_int_t)column->n_nulls, "distinct", (json_int_t)n_distinct,
                     "distinct_is_exact", column->distinct.n_halvings == 0, "min",
                     roux_value_to_json(&column->min.value), "max",
                     roux_value_to_json(&column->max.value), "top", top_values(column), "histogram",
                     roux_histogram_to_json(&column->histogram, field->type.kind), "meaning",
                     likely_meaning(column));
}

static Column column_new(size_t n_columns)
{
    return (Column){
        .min.value.is_null = true,
        .max.value.is_null = true,
        .distinct = roux_distinct_new(HASHES_IN_ALL / n_columns),
        .frequent =
            roux_frequent_new(CLAMP(CANDIDATES_IN_ALL / n_columns, N_TOP_VALUES, MAX_CANDIDATES)),
        .counted = g_hash_table_new_full(NULL, NULL, NULL, kept_free),
    };
}

static void column_clear(Column *column)
{
    g_free(column->min.bytes);
    g_free(column->max.bytes);
    roux_distinct_clear(&column->distinct);
    roux_frequent_clear(&column->frequent);
    g_hash_table_unref(column->counted);
}

json_t *roux_profile(RouxReader *rows, RouxError **err)
{
    size_t n = rows->schema->n_fields;
    g_autofree Column *columns = g_new(Column, n);
    for (size_t i = 0; i < n; i++)
        columns[i] = column_new(n);
    Profile profile = {columns, roux_spool_new(rows->schema)};
    bool surveyed = roux_reader_drain(rows, survey_batch, &profile, err);
    g_autoptr(RouxReader) again = roux_spool_read_take(profile.spool);
    json_t *result =
        surveyed && roux_reader_drain(again, count_batch, columns, err) ? json_array() : NULL;
    for (size_t i = 0; i < n; i++) {
        if (result)
            json_array_append_new(result, column_to_json(&columns[i], &rows->schema->fields[i]));
        column_clear(&columns[i]);
    }
    return result;
}
