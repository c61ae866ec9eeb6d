#include "build/changes.h"

#include "base/reader.h"

enum { MAX_PERIODS = 4096 };

static char *key_for(const char *column, const RouxPeriods *periods)
{
    g_autofree char *name = roux_periods_name(periods);
    return g_strjoin(" by ", column, name, NULL);
}

/* The time column by which the output's consumer number `index` follows it; may be NULL. */
static const char *followed_column(const RouxIncrement *self, size_t index,
                                   const RouxPeriods **periods)
{
    const RouxRecipe *consumer = self->session->recipe->consumers->pdata[index];
    *periods = &consumer->writing.periods;
    return roux_options_text(consumer->writing.follows, self->output->name, NULL);
}

static json_t *empty_log(int64_t floor)
{
    return json_pack("{sI s{}}", "floor", (json_int_t)floor, "periods");
}

void roux_changes_begin(RouxIncrement *self)
{
    int64_t serial = roux_options_integer(self->state, "serial", 0);
    json_t *old = json_object_get(self->state, "changes"), *logs = json_object();
    if (!json_object_get(self->state, "lineage")) {
        g_autofree char *lineage = g_uuid_string_random();
        json_object_set_new(self->state, "lineage", json_string(lineage));
        old = NULL;
    }
    for (size_t i = 0; i < self->session->recipe->consumers->len; i++) {
        const RouxPeriods *periods = NULL;
        const char *column = followed_column(self, i, &periods);
        g_autofree char *key = column ? key_for(column, periods) : NULL;
        json_t *log = key ? json_object_get(old, key) : NULL;
        if (key)
            json_object_set_new(logs, key, log ? json_incref(log) : empty_log(serial));
    }
    json_object_set_new(self->state, "changes", logs);
    json_object_set_new(self->state, "serial", json_integer(serial + 1));
}

typedef struct {
    const RouxPeriods *periods;
    json_t *log;
    int64_t serial;
} Noting;

/* They are in the order of their last change, so the first is the one to forget. */
static void note_period(const Noting *noting, int64_t period)
{
    json_t *periods = json_object_get(noting->log, "periods");
    g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT, period);
    json_object_del(periods, key);
    json_object_set_new(periods, key, json_integer(noting->serial));
    if (json_object_size(periods) <= MAX_PERIODS)
        return;
    void *oldest = json_object_iter(periods);
    if (json_integer_value(json_object_iter_value(oldest)) >
        roux_options_integer(noting->log, "floor", 0))
        json_object_set(noting->log, "floor", json_object_iter_value(oldest));
    json_object_del(periods, json_object_iter_key(oldest));
}

static bool note_times(void *data, const RouxBatch *batch, G_GNUC_UNUSED RouxError **err)
{
    const Noting *noting = data;
    int64_t period = 0, last = INT64_MIN;
    for (size_t row = 0; row < batch->n_rows; row++) {
        RouxValue time = roux_column_value(batch->columns, row);
        if (time.is_null)
            continue;
        if (!roux_period_of(noting->periods, &time, &period))
            json_object_set_new(noting->log, "floor", json_integer(noting->serial));
        else if (period != last)
            note_period(noting, last = period);
    }
    return true;
}

bool roux_changes_note(RouxIncrement *self, const RouxTable *table, const char *condition,
                       RouxError **err)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < self->session->recipe->consumers->len; i++) {
        Noting noting = {.serial = roux_options_integer(self->state, "serial", 0)};
        const char *column = followed_column(self, i, &noting.periods);
        g_autofree char *key = column ? key_for(column, noting.periods) : NULL;
        noting.log = key ? json_object_get(json_object_get(self->state, "changes"), key) : NULL;
        if (!noting.log || !g_hash_table_add(done, noting.log))
            continue;
        /* A column that the rows do not bring, such as valid_to, can change without a trace. */
        const RouxField *field = roux_table_field(table, column, NULL);
        if (!field) {
            json_object_set_new(noting.log, "floor", json_integer(noting.serial));
            continue;
        }
        g_autoptr(RouxReader) times =
            roux_conn_query(self->conn,
                            ROUX_SQL(self, "SELECT DISTINCT %I FROM %s WHERE %s", field->name,
                                     table->sql, condition),
                            err);
        if (!times || !roux_reader_drain(times, note_times, &noting, err))
            return false;
    }
    return true;
}

json_t *roux_changes_position(const json_t *record)
{
    const json_t *state = json_object_get(record, "increment");
    return state ? json_pack("{sO? sO?}", "lineage", json_object_get(state, "lineage"), "serial",
                             json_object_get(state, "serial"))
                 : NULL;
}

bool roux_changes_since(const json_t *record, const json_t *position, const char *column,
                        const RouxPeriods *of, GArray *periods)
{
    const json_t *state = json_object_get(record, "increment");
    g_autofree char *key = key_for(column, of);
    const json_t *log = json_object_get(json_object_get(state, "changes"), key);
    int64_t seen = roux_options_integer(position, "serial", -1),
            serial = roux_options_integer(state, "serial", 0);
    if (!json_equal(json_object_get(state, "lineage"), json_object_get(position, "lineage")) ||
        seen > serial)
        return false;
    if (seen < serial && (!log || seen < roux_options_integer(log, "floor", 0)))
        return false;
    const char *name;
    json_t *changed_at;
    json_object_foreach (json_object_get(log, "periods"), name, changed_at) {
        int64_t period = g_ascii_strtoll(name, NULL, 10);
        if (json_integer_value(changed_at) > seen)
            g_array_append_val(periods, period);
    }
    return true;
}
