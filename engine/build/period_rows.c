#include "build/period_rows.h"

#include "base/reader.h"
#include "base/text.h"
#include "base/type.h"
#include "base/value.h"
#include "build/changes.h"

enum { DATE_BYTES = 10 };

RouxValue roux_period_bound(const RouxPeriods *periods, int64_t period, RouxKind kind)
{
    return roux_value_i64(kind, kind == ROUX_DATE ? roux_period_date(periods, period)
                                                  : roux_period_start(periods, period));
}

/* ISO text sorts as its time does, and a bound cut to the period's unit suits every spelling. */
static void append_text_bound(GString *sql, const RouxDialect *dialect, const RouxPeriods *periods,
                              int64_t period, bool is_date)
{
    static const int unit_bytes[] = {
        [ROUX_HOUR] = 19, [ROUX_DAY] = DATE_BYTES, [ROUX_MONTH] = 7, [ROUX_YEAR] = 4};
    RouxValue bound = roux_period_bound(periods, period, is_date ? ROUX_DATE : ROUX_TIMESTAMP);
    g_autoptr(GString) text = g_string_new(NULL);
    roux_value_print(text, &bound);
    roux_sql_text(sql, dialect,
                  is_date ? g_string_truncate(text, unit_bytes[periods->unit])->str : text->str);
}

static void append_comparison(GString *sql, const RouxDialect *dialect, const RouxPeriods *periods,
                              const RouxField *column, const char *operator, int64_t period)
{
    bool is_hourly = periods->unit == ROUX_HOUR;
    if (column->type.kind != ROUX_TEXT) {
        RouxValue bound = roux_period_bound(periods, period, column->type.kind);
        roux_sql_append(sql, dialect, "%I %s ", column->name, operator);
        roux_sql_value(sql, dialect, &bound, NULL);
    } else if (roux_periods_are_utc(periods) && !is_hourly) {
        roux_sql_append(sql, dialect, "%I %s ", column->name, operator);
        append_text_bound(sql, dialect, periods, period, true);
    } else {
        roux_sql_append(sql, dialect, "REPLACE(%I, 'T', ' ') %s CASE WHEN %I LIKE '%%:%%' THEN ",
                        column->name, operator, column->name);
        append_text_bound(sql, dialect, periods, period, false);
        g_string_append(sql, " ELSE ");
        append_text_bound(sql, dialect, periods, period, true);
        g_string_append(sql, " END");
    }
}

static bool can_tell_period(const RouxPeriods *periods, RouxKind kind)
{
    return kind == ROUX_TEXT ||
           (roux_kind_is_time(kind) && !(kind == ROUX_DATE && periods->unit == ROUX_HOUR));
}

static char *in_period(const RouxIncrement *self, const RouxDialect *dialect,
                       const RouxField *column)
{
    GString *sql = g_string_new(NULL);
    append_comparison(sql, dialect, &self->writing->periods, column, ">=", self->period);
    append_comparison(g_string_append(sql, " AND "), dialect, &self->writing->periods, column, "<",
                      self->period + 1);
    return g_string_free(sql, false);
}

char *roux_period_rows_push_down(const RouxIncrement *self, const RouxDialect *dialect,
                                 const RouxField *column)
{
    const RouxSchema *declared = self->session->recipe->types;
    long index = declared ? roux_schema_find(declared, column->name) : -1;
    if (!can_tell_period(&self->writing->periods, column->type.kind) ||
        (index >= 0 && declared->fields[index].type.kind != column->type.kind))
        return NULL;
    /* There a time may be spelt in any way. */
    RouxField as_text = {column->name, roux_type(ROUX_TEXT), false};
    return in_period(self, dialect, dialect->typed_by_value ? &as_text : column);
}

bool roux_period_rows_check_sample(const RouxIncrement *self, RouxConn *conn, const char *from,
                                   const RouxField *column, RouxError **err)
{
    if (roux_kind_is_time(column->type.kind))
        return true;
    g_autofree char *sql =
        roux_sql_format(conn->dialect, "SELECT %I FROM %s WHERE %I IS NOT NULL %s", column->name,
                        from, column->name, roux_sql_limit(conn->dialect, 1).text);
    g_autoptr(RouxBuilder) row = roux_reader_head_take(roux_conn_query(conn, sql, err), 1, err);
    if (!row || row->batch.n_rows == 0)
        return row != NULL;
    RouxValue value = roux_column_value(row->batch.columns, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    roux_value_print(text, &value);
    RouxPeriodRange range;
    if (value.type.kind == ROUX_TEXT &&
        roux_period_parse(&self->writing->periods, text->str, &range, NULL))
        return true;
    g_autofree char *shown = roux_excerpt(text->str, text->len);
    roux_error_set(err, ROUX_ERROR_DATA, "column \"%s\" holds %s, which is not a time",
                   column->name, shown);
    roux_error_hint(err, "Partition by a column of dates or timestamps, such as :partition_start.");
    return roux_recipe_blame(self->session->recipe, "partition", err);
}

/* A query that is told its period must keep to it. Any other is cut down to it. */
static bool deal_with_strays(RouxIncrement *self, const RouxField *column, RouxError **err)
{
    const char *inside =
        roux_increment_keep_take(self, in_period(self, self->conn->dialect, column));
    const char *strays = ROUX_SQL(self, "%I IS NULL OR NOT (%s)", column->name, inside);
    if (!self->session->params_were_read)
        return roux_increment_delete(self, &self->batch, strays, err);
    g_autoptr(RouxBuilder) row = roux_increment_ask(
        self,
        ROUX_SQL(self, "SELECT %I FROM %s WHERE %s %s", column->name, self->batch.sql, strays,
                 roux_sql_limit(self->conn->dialect, 1).text),
        err);
    if (!row || row->batch.n_rows == 0)
        return row != NULL;
    RouxValue value = roux_column_value(row->batch.columns, 0);
    g_autofree char *shown = roux_value_excerpt(&value);
    roux_error_set(err, ROUX_ERROR_DATA, "a row has %s = %s, which is outside the period",
                   column->name, shown);
    return roux_error_hint(
        err, "Select only the rows from :partition_start up to, but not at, :partition_end.");
}

static bool drop_before_since(RouxIncrement *self, const RouxField *column, RouxError **err)
{
    const RouxWriting *writing = self->writing;
    int64_t first = roux_period_start(&writing->periods, writing->first_period);
    bool has_moved = first > roux_options_integer(self->state, "since", first);
    json_object_set_new(self->state, "since", json_integer(first));
    g_autoptr(GString) sql = g_string_new(NULL);
    append_comparison(sql, self->conn->dialect, &writing->periods, column, "<",
                      writing->first_period);
    return !has_moved || roux_increment_delete(self, &self->table, sql->str, err);
}

bool roux_period_rows_replace(RouxIncrement *self, RouxError **err)
{
    const RouxField *theirs = roux_table_field(&self->batch, self->writing->partition_column, err);
    if (theirs && self->batch.n_rows &&
        !can_tell_period(&self->writing->periods, theirs->type.kind)) {
        roux_error_set(err, ROUX_ERROR_DATA,
                       "column \"%s\" is %s, which does not tell a row's period", theirs->name,
                       roux_type_name(theirs->type).text);
        roux_error_hint(err, "Select :partition_start as a column, and partition by that.");
        theirs = NULL;
    }
    if (!theirs)
        return roux_increment_blame(self, "partition", err);
    if (!can_tell_period(&self->writing->periods, theirs->type.kind))
        return true; /* there are no rows yet, and the type is a guess */
    const RouxField *ours = roux_table_field(&self->table, theirs->name, NULL);
    if (!roux_period_rows_check_sample(self, self->conn, self->batch.sql, theirs, err) ||
        !deal_with_strays(self, theirs, err) || !drop_before_since(self, ours, err))
        return false;
    return self->is_first ||
           (roux_increment_delete(
                self, &self->table,
                roux_increment_keep_take(self, in_period(self, self->conn->dialect, ours)), err) &&
            roux_changes_note(self, &self->batch, "1 = 1", err) &&
            roux_increment_insert(self, NULL, "", "", err));
}
