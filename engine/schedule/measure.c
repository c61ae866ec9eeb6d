#include "schedule/measure.h"

#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "base/hash.h"
#include "base/reader.h"
#include "base/text.h"
#include "base/type.h"
#include "base/value.h"
#include "build/statement.h"
#include "flow/scan.h"

enum { MAX_KEY_BYTES = 200 };

typedef struct {
    RouxSession *session;
    const RouxAlert *alert;
    RouxQuery query;
    RouxParam bounds[2];
    json_t *rows; /* of the window that was last read, by label */
    bool is_whole_number;
} Measurer;

/* Keys are text, as a column's type may differ from window to window. */
static json_t *key_text(const RouxValue *value)
{
    if (value->is_null)
        return json_null();
    g_autoptr(GString) raw = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    roux_value_print(raw, value);
    roux_append_printable(text, raw->str, MIN(raw->len, MAX_KEY_BYTES));
    if (raw->len > MAX_KEY_BYTES) {
        g_autofree char *hash = roux_hash(raw->str, raw->len);
        g_string_append_printf(text, "...%.12s", hash);
    }
    return json_string(text->str);
}

/* `host=web-1 path="/a b"`, which no other key has. */
static char *label_of(json_t *key)
{
    GString *label = g_string_new(NULL);
    const char *name;
    json_t *value;
    json_object_foreach (key, name, value) {
        const char *text = json_string_value(value);
        g_autofree char *quoted = json_dumps(value, JSON_ENCODE_ANY);
        bool is_plain = text && *text && !strpbrk(text, " \"") && !g_str_equal(text, "null");
        g_string_append_printf(label, "%s%s=%s", label->len ? " " : "", name,
                               is_plain ? text : quoted);
    }
    return g_string_free(label, false);
}

/* NAN if it has none. */
static bool read_value(const RouxBatch *batch, size_t row, double *number, RouxError **err)
{
    size_t last = batch->schema->n_fields - 1;
    RouxValue value = roux_column_value(&batch->columns[last], row);
    *number = NAN;
    if (value.is_null)
        return true;
    if (!roux_kind_is_number(value.type.kind) && value.type.kind != ROUX_BOOLEAN) {
        roux_error_set(err, ROUX_ERROR_DATA, "the last column, \"%s\", is not a number",
                       batch->schema->fields[last].name);
        return roux_error_hint(err, "Select the keys first, if there are any, and then the value.");
    }
    g_autoptr(GString) text = g_string_new(NULL);
    roux_value_print(text, &value);
    *number = value.type.kind == ROUX_BOOLEAN ? (double)value.i64 : g_ascii_strtod(text->str, NULL);
    return true;
}

static bool add_row(Measurer *self, const RouxBatch *batch, size_t row, RouxError **err)
{
    size_t n_keys = batch->schema->n_fields - 1;
    g_autoptr(json_t) key = json_object();
    for (size_t i = 0; i < n_keys; i++) {
        RouxValue value = roux_column_value(&batch->columns[i], row);
        json_object_set_new(key, batch->schema->fields[i].name, key_text(&value));
    }
    g_autofree char *label = label_of(key);
    double number;
    if (!read_value(batch, row, &number, err))
        return false;
    if (json_object_get(self->rows, label)) {
        roux_error_set(err, ROUX_ERROR_DATA, "the query gives more than one row%s%s",
                       n_keys ? " for " : "", label);
        return roux_error_hint(err, "Aggregate, and group by each column but the last. CAST a key "
                                    "that has values of several types.");
    }
    if (json_object_size(self->rows) == ROUX_MAX_ALERT_GROUPS) {
        roux_error_set(err, ROUX_ERROR_LIMIT, "the query gives more than the limit of %d groups",
                       ROUX_MAX_ALERT_GROUPS);
        return roux_error_hint(err, "Group by less, or count the groups that are in trouble.");
    }
    self->is_whole_number &= isnan(number) || batch->columns[n_keys].type.kind == ROUX_INTEGER;
    /* json_real gives NULL for what is not finite. */
    json_object_set_new(self->rows, label,
                        json_pack("{sO so*}", "key", key, "value", json_real(number)));
    return true;
}

static bool add_batch(void *data, const RouxBatch *batch, RouxError **err)
{
    for (size_t row = 0; row < batch->n_rows; row++)
        if (!add_row(data, batch, row, err))
            return false;
    return true;
}

static void set_window(Measurer *self, int64_t to_us)
{
    self->bounds[0] =
        (RouxParam){"from", roux_value_i64(ROUX_TIMESTAMPTZ, to_us - self->alert->window_us)};
    self->bounds[1] = (RouxParam){"to", roux_value_i64(ROUX_TIMESTAMPTZ, to_us)};
}

static bool read_window(Measurer *self, RouxError **err)
{
    json_object_clear(self->rows);
    g_autoptr(GPtrArray) statements = roux_session_scan(self->session, &self->query, err);
    g_autoptr(RouxReader) rows =
        statements ? roux_session_ask(self->session, &self->query, statements->pdata[0], err)
                   : NULL;
    if (!rows || !roux_schema_check_distinct(rows->schema, err) ||
        !roux_reader_drain(rows, add_batch, self, err))
        return false;
    if (rows->schema->n_fields == 1 && json_object_size(self->rows) == 0)
        json_object_set_new(self->rows, "", json_pack("{s{}}", "key"));
    return true;
}

static bool holds_events(const Measurer *self, const RouxTableRef *table)
{
    const RouxFlow *flow = roux_session_flow(self->session);
    const RouxDataset *dataset = roux_flow_dataset_at(flow, table);
    const char *fallback = self->query.connection ? self->query.connection : "default";
    return roux_connection_holds_events(dataset ? dataset->connection
                                                : roux_flow_connection(flow, fallback, NULL));
}

static bool has_older_event(Measurer *self, const RouxTableRef *table, bool *has, RouxError **err)
{
    g_autofree char *sql = g_strdup_printf("SELECT time FROM %.*s WHERE time <= :from LIMIT 1",
                                           (int)(table->span.end - table->span.start),
                                           self->query.sql.text + table->span.start);
    RouxQuery probe = self->query;
    probe.sql = (RouxSource){.text = sql};
    RouxBound *bound = roux_session_bind(self->session, &probe, NULL, ROUX_BIND_UNWATCHED, err);
    g_autoptr(RouxReader) rows = roux_session_run_take(self->session, bound, err);
    int64_t n_rows = 0;
    bool was_read = rows && roux_reader_drain(rows, roux_count_rows, &n_rows, err);
    *has = n_rows > 0;
    return was_read;
}

/* Before a table's first event every count is 0, which would make any traffic look like a spike. */
static bool is_recorded(Measurer *self, bool *is, RouxError **err)
{
    g_autoptr(GPtrArray) statements = roux_session_scan(self->session, &self->query, err);
    if (!statements)
        return false;
    const GArray *tables = ((RouxStatement *)statements->pdata[0])->tables;
    *is = true;
    for (size_t i = 0; *is && i < tables->len; i++) {
        const RouxTableRef *table = &g_array_index(tables, RouxTableRef, i);
        if (holds_events(self, table) && !has_older_event(self, table, is, err))
            return false;
    }
    return true;
}

static json_t *group_for(json_t *groups, const char *label, const json_t *row)
{
    if (!json_object_get(groups, label))
        json_object_set_new(groups, label,
                            json_pack("{sO s[]}", "key", json_object_get(row, "key"), "past"));
    return json_object_get(groups, label);
}

static bool read_present(Measurer *self, json_t *groups, RouxError **err)
{
    const char *label;
    json_t *row;
    if (!read_window(self, err))
        return false;
    json_object_foreach (self->rows, label, row) {
        json_t *group = group_for(groups, label, row);
        json_object_update(group, row);
        json_object_set_new(group, "has_row", json_true());
    }
    return true;
}

/* From the oldest window on, so that none need be probed after the first that is recorded. */
static bool read_past(Measurer *self, int64_t to_us, json_t *groups, json_int_t *n_read,
                      RouxError **err)
{
    const RouxAlert *alert = self->alert;
    int64_t step_us = alert->season_us ? alert->season_us : alert->window_us;
    bool has_begun = false;
    for (int64_t back = alert->n_past; back > 0; back--) {
        set_window(self, to_us - back * step_us);
        if (!has_begun && !is_recorded(self, &has_begun, err))
            return false;
        if (!has_begun)
            continue;
        if (!read_window(self, err))
            return false;
        const char *label;
        json_t *row;
        json_object_foreach (self->rows, label, row)
            json_array_append(json_object_get(group_for(groups, label, row), "past"),
                              json_object_get(row, "value"));
        ++*n_read;
    }
    return true;
}

json_t *roux_alert_measure(RouxSession *session, const RouxAlert *alert, RouxError **err)
{
    g_autoptr(json_t) rows = json_object(), groups = json_object();
    Measurer self = {session, alert, .rows = rows, .is_whole_number = true};
    self.query = (RouxQuery){roux_declaration_source(alert->declaration, "query"),
                             G_N_ELEMENTS(self.bounds), self.bounds,
                             .connection = roux_options_text(alert->options, "connection", NULL)};
    int64_t to_us = roux_floor_divide(session->now_us, ROUX_US_PER_SECOND) * ROUX_US_PER_SECOND -
                    alert->delay_us;
    json_int_t n_past = 0;
    set_window(&self, to_us);
    if (!roux_check_env_is_set(json_object_get(alert->options, "query"), err) ||
        !read_present(&self, groups, err) || !read_past(&self, to_us, groups, &n_past, err)) {
        roux_declaration_blame(alert->declaration, "query", err);
        return NULL;
    }
    return json_pack("{so so sf sb sI sO}", "from", roux_instant_to_json(to_us - alert->window_us),
                     "to", roux_instant_to_json(to_us), "coverage",
                     roux_monitor_take_scans(session->monitor).coverage, "is_whole_number",
                     self.is_whole_number, "n_past", n_past, "groups", groups);
}
