#include "build/follow.h"

#include <xxhash.h>

#include "base/hash.h"
#include "base/reader.h"
#include "build/changes.h"
#include "build/plan.h"

typedef struct {
    const RouxPeriods *periods;
    RouxPeriodRange range;
    size_t column;
    uint64_t seed;
    uint64_t *sums; /* for each period of the range; the order of rows does not count */
} Digest;

static uint64_t hash_row(const RouxBatch *batch, size_t row, uint64_t hash)
{
    for (size_t i = 0; i < batch->schema->n_fields; i++) {
        RouxValue value = roux_column_value(&batch->columns[i], row);
        if (value.is_null)
            hash = XXH3_64bits_withSeed(NULL, 0, hash + 1);
        else if (roux_kind_has_bytes(value.type.kind))
            hash = XXH3_64bits_withSeed(value.text.bytes, value.text.length, hash);
        else
            hash = XXH3_64bits_withSeed(&value.i64, sizeof value.i64, hash + value.type.kind);
    }
    return hash;
}

static bool digest_batch(void *data, const RouxBatch *batch, RouxError **err)
{
    const Digest *digest = data;
    for (size_t row = 0; row < batch->n_rows; row++) {
        RouxValue time = roux_column_value(&batch->columns[digest->column], row);
        int64_t period = 0;
        if (time.is_null)
            continue;
        if (!roux_period_of(digest->periods, &time, &period)) {
            roux_error_set(err, ROUX_ERROR_DATA, "column \"%s\" does not hold times",
                           batch->schema->fields[digest->column].name);
            return roux_error_hint(err, "Follow a column of dates, timestamps or their ISO text.");
        }
        if (period >= digest->range.first && period <= digest->range.last)
            digest->sums[period - digest->range.first] += hash_row(batch, row, digest->seed);
    }
    return true;
}

static json_t *digest_periods(RouxSession *session, const RouxWriting *writing,
                              const RouxDataset *input, RouxPeriodRange range, RouxError **err)
{
    g_autoptr(RouxReader) rows = roux_session_read(session, input, (RouxReadRequest){0}, err);
    const char *name = roux_options_text(writing->follows, input->name, NULL);
    long column = rows ? roux_schema_require(rows->schema, name, err) : -1;
    if (column < 0)
        return NULL;
    g_autofree uint64_t *sums = g_new0(uint64_t, range.last - range.first + 1);
    Digest digest = {&writing->periods, range, (size_t)column, 0, sums};
    for (size_t i = 0; i < rows->schema->n_fields; i++)
        digest.seed = XXH3_64bits_withSeed(rows->schema->fields[i].name,
                                           strlen(rows->schema->fields[i].name), digest.seed);
    if (!roux_reader_drain(rows, digest_batch, &digest, err))
        return NULL;
    json_t *digests = json_object();
    for (int64_t period = range.first; period <= range.last; period++) {
        g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT, period);
        if (sums[period - range.first])
            json_object_set_new(digests, key, json_integer((json_int_t)sums[period - range.first]));
    }
    return digests;
}

json_t *roux_follow_look(const RouxSession *base, const RouxRecipe *recipe,
                         const RouxDataset *input, const json_t *before, RouxError **err)
{
    g_autofree char *version = NULL;
    g_auto(RouxEntry) entry = {0};
    if (!roux_plan_version(base, input, &version, err) ||
        (input->producer &&
         !roux_warehouse_entry(base->warehouse, input, base->monitor, &entry, err)))
        return NULL;
    json_t *position = roux_changes_position(entry.record);
    if (position)
        return json_pack("{so sO}", "position", position, "record", entry.record);

    const RouxWriting *writing = &recipe->writing;
    RouxPeriodRange range = {writing->first_period,
                             roux_period_at(&writing->periods, base->now_us)};
    g_autofree char *periods = roux_periods_name(&writing->periods);
    g_autoptr(json_t) all = json_pack("[s? O? s O I I]", version, input->place.options, periods,
                                      json_object_get(writing->follows, input->name),
                                      (json_int_t)range.first, (json_int_t)range.last);
    g_autofree char *stamp = roux_hash_json(all);
    if (version && g_str_equal(stamp, roux_options_text(before, "stamp", "")))
        return json_deep_copy(before);
    RouxSession session = roux_session_beside(base, ROUX_ACCESS_LOOK);
    json_t *digests = digest_periods(&session, writing, input, range, err);
    roux_session_clear(&session, !digests);
    return digests ? json_pack("{ss so}", "stamp", stamp, "digests", digests) : NULL;
}

static bool holds_dates(RouxSession *session, const RouxDataset *input, const char *name,
                        bool *dates, RouxError **err)
{
    enum { SAMPLE_ROWS = 1000, DATE_BYTES = 10 };
    RouxReadRequest request = {.rows_wanted = SAMPLE_ROWS};
    g_autoptr(RouxBuilder) rows = roux_reader_head_take(
        roux_reader_settle_take(roux_session_read(session, input, request, err), NULL, err),
        SAMPLE_ROWS, err);
    long column = rows ? roux_schema_require(rows->batch.schema, name, err) : -1;
    if (column < 0)
        return false;
    RouxKind kind = rows->batch.schema->fields[column].type.kind;
    *dates = kind == ROUX_DATE;
    for (size_t row = 0; kind == ROUX_TEXT && row < rows->batch.n_rows; row++) {
        RouxValue time = roux_column_value(&rows->batch.columns[column], row);
        if (!time.is_null && !(*dates = time.text.length == DATE_BYTES))
            break;
    }
    return true;
}

bool roux_follow_only_dates(const RouxSession *base, const RouxRecipe *recipe, bool *only_dates,
                            RouxError **err)
{
    RouxSession session = roux_session_beside(base, ROUX_ACCESS_LOOK);
    const char *name;
    json_t *column;
    bool looked = true;
    *only_dates = json_object_size(recipe->writing.follows) > 0;
    json_object_foreach (recipe->writing.follows, name, column) {
        if (looked && *only_dates)
            looked = holds_dates(&session, roux_flow_dataset(recipe->flow, name, NULL),
                                 json_string_value(column), only_dates, err);
    }
    roux_session_clear(&session, !looked);
    return looked;
}

static void add_differences(json_t *some, const json_t *others, GArray *periods)
{
    const char *key;
    json_t *digest;
    json_object_foreach (some, key, digest) {
        int64_t period = g_ascii_strtoll(key, NULL, 10);
        if (!json_equal(digest, json_object_get(others, key)))
            g_array_append_val(periods, period);
    }
}

bool roux_follow_compare(const RouxRecipe *recipe, const RouxDataset *input, const json_t *before,
                         const json_t *now, GArray *periods)
{
    json_t *old = json_object_get(before, "digests"), *new = json_object_get(now, "digests");
    if (!new)
        return roux_changes_since(json_object_get(now, "record"),
                                  json_object_get(before, "position"),
                                  roux_options_text(recipe->writing.follows, input->name, NULL),
                                  &recipe->writing.periods, periods);
    add_differences(old, new, periods);
    add_differences(new, old, periods);
    return old != NULL;
}

json_t *roux_follow_to_keep(const json_t *look)
{
    json_t *kept = json_copy((json_t *)look);
    json_object_del(kept, "record");
    return kept;
}
