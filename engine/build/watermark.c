#include "build/watermark.h"

#include <math.h>

#include "base/calendar.h"
#include "base/duration.h"
#include "base/type.h"
#include "base/value.h"

bool roux_watermark_value(RouxIncrement *self, RouxValue *value, RouxError **err)
{
    const RouxField *cursor = roux_table_field(&self->table, self->writing->cursor, err);
    const char *text = roux_options_text(self->state, "watermark", NULL);
    *value = roux_value_text(text, text ? strlen(text) : 0);
    value->is_null = !text;
    return (cursor && roux_value_cast_into(value, cursor->type, self->strings, err)) ||
           roux_increment_blame(self, "cursor", err);
}

static bool raise_to_greatest(RouxIncrement *self, const RouxTable *table, RouxError **err)
{
    const RouxField *cursor = roux_table_field(table, self->writing->cursor, err);
    RouxValue old;
    if (!cursor || !roux_watermark_value(self, &old, err))
        return roux_increment_blame(self, "cursor", err);
    /* A single-precision 0.1 is read as 0.1, but compares as more. */
    const char *max = ROUX_SQL(self, "MAX(%I)", cursor->name);
    if (cursor->type.kind == ROUX_DOUBLE)
        max = ROUX_SQL(self, "CAST(%s AS %s)", max,
                       roux_sql_kind_name(self->conn->dialect, ROUX_DOUBLE));
    g_autoptr(RouxBuilder) result =
        roux_increment_ask(self, ROUX_SQL(self, "SELECT %s FROM %s", max, table->sql), err);
    if (!result)
        return false;
    RouxValue greatest = roux_column_value(result->batch.columns, 0);
    if (!roux_value_cast_into(&greatest, roux_table_field(&self->table, cursor->name, NULL)->type,
                              self->strings, err))
        return roux_increment_blame(self, "cursor", err);
    if (greatest.is_null || (!old.is_null && roux_value_compare(&greatest, &old) <= 0))
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    roux_value_print(text, &greatest);
    json_object_set_new(self->state, "watermark", json_string(text->str));
    return true;
}

static RouxValue time_before(RouxValue time, double seconds)
{
    if (time.type.kind == ROUX_DATE)
        time.i64 = MAX(time.i64 - (int64_t)ceil(seconds / 86400), ROUX_MIN_DAY);
    else
        time.i64 = MAX(time.i64 - (int64_t)ceil(seconds * 1e6), ROUX_MIN_DAY * ROUX_US_PER_DAY);
    return time;
}

/* A time that is kept as text keeps its spelling, which is what the database compares. */
static bool move_text_back(RouxIncrement *self, double seconds)
{
    enum { DATE_BYTES = 10, MINUTE_BYTES = 16 };
    const char *text = self->bound.text.bytes;
    size_t length = MIN(self->bound.text.length, strlen("2026-01-31 08:00:00"));
    RouxValue time;
    if (!roux_time_parse(text, length, &time) &&
        !roux_time_parse(text, length = MIN(length, MINUTE_BYTES), &time))
        return false;
    g_autoptr(GString) earlier = g_string_new(NULL);
    time = time_before(time, seconds);
    roux_value_print(earlier, &time);
    if (length > DATE_BYTES)
        earlier->str[DATE_BYTES] = text[DATE_BYTES];
    self->bound = roux_value_text(
        g_string_chunk_insert_len(self->strings, earlier->str, (gssize)length), length);
    return true;
}

/* Whoever writes `lookback = 2` for a cursor of times may well mean days. */
static void notice_if_unitless(const RouxIncrement *self)
{
    const json_t *lookback = self->writing->lookback;
    char *unit = NULL;
    double count = json_is_string(lookback) ? g_ascii_strtod(json_string_value(lookback), &unit)
                                            : json_number_value(lookback);
    if (count != 0 && !(unit && *unit))
        roux_monitor_notice(self->session->monitor,
                            "lookback has no unit, so it is taken as seconds; write \"%.15gs\" to "
                            "say so, or \"%.15g days\"",
                            count, count);
}

static bool look_back(RouxIncrement *self, RouxError **err)
{
    const json_t *lookback = self->writing->lookback;
    RouxValue *bound = &self->bound;
    double amount = 0;
    if (!lookback || bound->is_null || !roux_duration_from_json(lookback, &amount, NULL))
        return true;
    if (roux_kind_is_time(bound->type.kind)) {
        *bound = time_before(*bound, amount);
        notice_if_unitless(self);
        return true;
    }
    if (bound->type.kind == ROUX_INTEGER && json_is_number(lookback)) {
        bound->i64 = MAX(bound->i64, INT64_MIN + (int64_t)ceil(amount)) - (int64_t)ceil(amount);
        return true;
    }
    if (roux_kind_is_number(bound->type.kind) && json_is_number(lookback) &&
        roux_value_cast_into(bound, roux_type(ROUX_DOUBLE), self->strings, NULL)) {
        bound->f64 = nextafter(bound->f64 - amount, -INFINITY);
        return true;
    }
    if (bound->type.kind == ROUX_TEXT && move_text_back(self, amount)) {
        notice_if_unitless(self);
        return true;
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "it cannot be taken from a cursor of type %s",
                   roux_type_name(bound->type).text);
    roux_error_hint(
        err, "Give a number for a cursor of numbers, and a length of time for one of times.");
    return roux_increment_blame(self, "lookback", err);
}

/* One mistyped year would otherwise hide every later row, and each build would still succeed. */
static void notice_if_far_ahead(const RouxIncrement *self)
{
    enum { FAR_DAYS = 31 };
    const RouxValue *mark = &self->bound;
    if (mark->is_null || !roux_kind_is_time(mark->type.kind))
        return;
    int64_t day = mark->type.kind == ROUX_DATE ? mark->i64 : roux_date_of(mark->i64);
    if (day > roux_date_of(self->session->now_us) + FAR_DAYS)
        roux_monitor_notice(self->session->monitor,
                            "its watermark, %s, is far in the future, and no earlier row is read; "
                            "mend the source, and then build it with --full-refresh",
                            roux_options_text(self->state, "watermark", ""));
}

bool roux_watermark_start(RouxIncrement *self, RouxError **err)
{
    const char *cursor = self->writing->cursor;
    bool is_another = g_strcmp0(cursor, roux_options_text(self->state, "cursor", NULL)) != 0;
    if (is_another)
        json_object_del(self->state, "watermark");
    json_object_set_new(self->state, "cursor", cursor ? json_string(cursor) : json_null());
    /* With a key, reading every row again is harmless; without one, the table says where it is. */
    if (!cursor || !self->table.name || (is_another && self->writing->key))
        return true;
    if ((is_another && !raise_to_greatest(self, &self->table, err)) ||
        !roux_watermark_value(self, &self->bound, err))
        return false;
    notice_if_far_ahead(self);
    return look_back(self, err);
}

static char *compare_with_bound(const RouxIncrement *self, const RouxDialect *dialect,
                                const char *column, const char *operator)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    roux_sql_append(sql, dialect, "%I %s ", column, operator);
    return roux_sql_value(sql, dialect, &self->bound, NULL) ? g_strdup(sql->str) : NULL;
}

char *roux_watermark_push_down(const RouxIncrement *self, const RouxDialect *dialect,
                               const RouxField *cursor)
{
    const RouxSchema *declared = self->session->recipe->types;
    RouxKind kind = self->bound.type.kind;
    bool is_converted = declared && roux_schema_find(declared, cursor->name) >= 0;
    bool compares_alike = cursor->type.kind == kind ||
                          (roux_kind_is_number(kind) && roux_kind_is_number(cursor->type.kind)) ||
                          (dialect->typed_by_value &&
                           (roux_kind_is_time(kind) || (cursor->inferred && !is_converted)));
    g_autofree char *condition =
        compares_alike
            ? compare_with_bound(self, dialect, cursor->name, self->writing->key ? ">=" : ">")
            : NULL;
    return condition ? roux_sql_format(dialect, "%s OR %I IS NULL", condition, cursor->name) : NULL;
}

static bool check_cursors(RouxIncrement *self, const RouxField *cursor, RouxError **err)
{
    bool has_null = false;
    if (cursor->type.kind == ROUX_BOOLEAN || cursor->type.kind == ROUX_BLOB)
        return roux_error_set(err, ROUX_ERROR_USAGE, "column \"%s\" is %s, which does not grow",
                              cursor->name, roux_type_name(cursor->type).text);
    if (self->writing->mode != ROUX_WRITE_MERGE &&
        !roux_increment_any(self, &self->batch, ROUX_SQL(self, "%I IS NULL", cursor->name),
                            &has_null, err))
        return false;
    if (!has_null)
        return true;
    roux_error_set(err, ROUX_ERROR_DATA,
                   "column \"%s\" has a NULL, so that row is neither old nor new", cursor->name);
    return roux_error_hint(err, "Leave such rows out, or give them a value with COALESCE.");
}

bool roux_watermark_advance(RouxIncrement *self, const char *condition, RouxError **err)
{
    if (!self->writing->cursor)
        return true;
    const RouxField *cursor = roux_table_field(&self->batch, self->writing->cursor, err);
    if (!cursor || !check_cursors(self, cursor, err))
        return roux_increment_blame(self, "cursor", err);
    if (roux_kind_is_time(cursor->type.kind) && self->bound.is_null) /* or look_back has said so */
        notice_if_unitless(self);
    /* The column may have been widened since the bound was set. */
    if (roux_kind_is_time(self->bound.type.kind) &&
        !roux_value_cast_into(&self->bound, cursor->type, self->strings, err))
        return false;
    g_autofree char *is_old = self->bound.is_null
                                  ? NULL
                                  : compare_with_bound(self, self->conn->dialect, cursor->name,
                                                       self->writing->key ? "<" : "<=");
    return (!is_old ||
            roux_increment_delete(self, &self->batch,
                                  ROUX_SQL(self, "%s AND %s", is_old, condition), err)) &&
           raise_to_greatest(self, &self->batch, err);
}
