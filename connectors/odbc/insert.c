#include "connectors/odbc/insert.h"

#include <math.h>

#include "base/calendar.h"
#include "base/value.h"

enum {
    MAX_CALL_ROWS = 4096,
    MAX_CALL_BYTES = 2 << 20,
    MAX_PARAMETERS = 8192,
    PRINTED_TIME_BYTES = 40,
    SHORT_TEXT_BYTES = 4000,
};

/* One column's values for one call, each in a place of `width` bytes. */
typedef struct {
    size_t width;
    GString *values;
    SQLLEN lengths[MAX_CALL_ROWS];
} Slot;

struct RouxOdbcInserter {
    RouxOdbc *odbc;
    const char *table_sql;
    const RouxSchema *schema;
    Slot *slots;
    GString *scratch;
    SQLHSTMT statement;
    size_t n_tuples; /* after the statement's VALUES */
    bool in_arrays;
    size_t max_rows; /* in one call */
    size_t n_sent;
};

static bool takes_arrays(const RouxOdbc *odbc)
{
    return SQLSetStmtAttr(odbc->idle, SQL_ATTR_PARAMSET_SIZE, ROUX_ODBC_INTEGER(MAX_CALL_ROWS),
                          0) == SQL_SUCCESS;
}

RouxOdbcInserter *roux_odbc_inserter_new(RouxOdbc *odbc, const char *table_sql,
                                         const RouxSchema *schema)
{
    size_t n_tuples = MIN(odbc->vendor->rows_per_insert, MAX_PARAMETERS / schema->n_fields);
    RouxOdbcInserter *self = g_new(RouxOdbcInserter, 1);
    *self = (RouxOdbcInserter){odbc,
                               table_sql,
                               schema,
                               g_new(Slot, schema->n_fields),
                               .scratch = g_string_new(NULL),
                               .in_arrays = !odbc->vendor->rows_per_insert && takes_arrays(odbc)};
    self->max_rows = self->in_arrays ? MAX_CALL_ROWS : MAX(n_tuples, 1);
    for (size_t i = 0; i < schema->n_fields; i++)
        self->slots[i].values = g_string_new(NULL);
    return self;
}

void roux_odbc_inserter_free(RouxOdbcInserter *self)
{
    if (!self)
        return;
    roux_odbc_statement_free(self->statement);
    for (size_t i = 0; i < self->schema->n_fields; i++)
        g_string_free(self->slots[i].values, true);
    g_string_free(self->scratch, true);
    g_free(self->slots);
    g_free(self);
}

/* Laying out */

static bool is_wide(const RouxOdbc *odbc, RouxKind kind)
{
    return kind == ROUX_TEXT && !odbc->vendor->is_tamed;
}

/* With room for a terminator, and even, so that wide text is aligned. */
static size_t width_of(const RouxOdbc *odbc, const RouxColumn *column, size_t row)
{
    RouxKind kind = column->type.kind;
    if (!roux_kind_has_bytes(kind))
        return kind <= ROUX_DOUBLE ? sizeof(int64_t) : PRINTED_TIME_BYTES;
    size_t length = (size_t)(column->text.offsets[row + 1] - column->text.offsets[row]);
    return is_wide(odbc, kind) ? 2 * length + 2 : length + 2 - length % 2;
}

/* Sets the widths for as many rows as go in one call. A long value widens every row's place. */
static size_t measure(RouxOdbcInserter *self, const RouxBatch *batch, size_t first)
{
    size_t n_rows = MIN(batch->n_rows - first, self->max_rows);
    for (;; n_rows = (n_rows + 1) / 2) {
        size_t row_bytes = 0;
        for (size_t i = 0; i < self->schema->n_fields; i++) {
            size_t width = 0;
            for (size_t row = first; row < first + n_rows; row++)
                width = MAX(width, width_of(self->odbc, &batch->columns[i], row));
            row_bytes += self->slots[i].width = width;
        }
        if (n_rows == 1 || n_rows * row_bytes <= MAX_CALL_BYTES)
            return n_rows;
    }
}

static bool check_value(const RouxOdbc *odbc, const RouxValue *value, RouxError **err)
{
    const RouxDialect *dialect = &odbc->dialect;
    if (value->type.kind == ROUX_DOUBLE && !isfinite(value->f64) &&
        !(isnan(value->f64) ? dialect->nan : dialect->infinity))
        return roux_error_set(err, ROUX_ERROR_DATA, "%s has no %s", dialect->name,
                              isnan(value->f64) ? "NaN" : "infinity");
    if (value->type.kind == ROUX_TEXT && !odbc->vendor->keeps_nul &&
        memchr(value->text.bytes, 0, value->text.length))
        return roux_error_set(err, ROUX_ERROR_DATA, "%s cannot be sent a NUL byte in text",
                              dialect->name);
    return true;
}

static size_t place_bytes(char *place, const void *bytes, size_t length)
{
    memcpy(place, bytes, length);
    memset(place + length, 0, 2 - length % 2);
    return length;
}

/* Gives its length. */
static size_t place_value(RouxOdbcInserter *self, const RouxValue *value, char *place)
{
    RouxKind kind = value->type.kind;
    if (kind <= ROUX_DOUBLE) {
        memcpy(place, &value->i64, sizeof value->i64);
        return sizeof value->i64;
    }
    if (is_wide(self->odbc, kind)) {
        glong n_units = 0;
        g_autofree gunichar2 *units =
            g_utf8_to_utf16(value->text.bytes, (glong)value->text.length, NULL, &n_units, NULL);
        return units ? place_bytes(place, units, (size_t)n_units * sizeof *units) : 0;
    }
    if (roux_kind_has_bytes(kind))
        return place_bytes(place, value->text.bytes, value->text.length);
    g_string_truncate(self->scratch, 0);
    if (kind == ROUX_TIMESTAMPTZ && self->odbc->vendor->is_tamed)
        roux_timestamp_print(self->scratch, value->i64, ' ');
    else
        roux_value_print(self->scratch, value);
    return place_bytes(place, self->scratch->str, self->scratch->len);
}

static bool lay_out(RouxOdbcInserter *self, const RouxBatch *batch, size_t column, size_t first,
                    size_t n_rows, RouxError **err)
{
    Slot *slot = &self->slots[column];
    g_string_set_size(slot->values, n_rows * slot->width);
    for (size_t i = 0; i < n_rows; i++) {
        RouxValue value = roux_column_value(&batch->columns[column], first + i);
        if (!value.is_null && !check_value(self->odbc, &value, err)) {
            roux_error_hint(err, "Replace the value, or give the column a type that holds it.");
            return roux_error_wrap(err, "column \"%s\", row %zu", self->schema->fields[column].name,
                                   self->n_sent + i + 1);
        }
        slot->lengths[i] =
            value.is_null ? SQL_NULL_DATA
                          : (SQLLEN)place_value(self, &value, slot->values->str + i * slot->width);
    }
    return true;
}

/* Sending */

typedef struct {
    SQLSMALLINT c_type, sql_type;
    SQLULEN size;
    SQLSMALLINT digits;
} Binding;

static Binding binding_for(const RouxOdbc *odbc, RouxType type, size_t width)
{
    bool is_short = width <= SHORT_TEXT_BYTES;
    Binding as_text = {SQL_C_CHAR, is_short ? SQL_VARCHAR : SQL_LONGVARCHAR, width, 0};
    switch (type.kind) {
    case ROUX_BOOLEAN:
        return (Binding){SQL_C_SBIGINT, odbc->vendor->is_tamed ? SQL_BIGINT : SQL_BIT, 1, 0};
    case ROUX_INTEGER:
        return (Binding){SQL_C_SBIGINT, SQL_BIGINT, 19, 0};
    case ROUX_DOUBLE:
        return (Binding){SQL_C_DOUBLE, SQL_DOUBLE, 15, 0};
    case ROUX_BLOB:
        return (Binding){SQL_C_BINARY, SQL_LONGVARBINARY, width, 0};
    default:
        break;
    }
    if (odbc->vendor->is_tamed || type.kind == ROUX_TIMESTAMPTZ)
        return as_text;
    if (type.kind == ROUX_TEXT)
        return (Binding){SQL_C_WCHAR, is_short ? SQL_WVARCHAR : SQL_WLONGVARCHAR, width / 2, 0};
    if (type.kind == ROUX_DECIMAL)
        return (Binding){SQL_C_CHAR, SQL_DECIMAL, (SQLULEN)type.precision, type.scale};
    return type.kind == ROUX_DATE ? (Binding){SQL_C_CHAR, SQL_TYPE_DATE, 10, 0}
                                  : (Binding){SQL_C_CHAR, SQL_TYPE_TIMESTAMP, 26, 6};
}

static bool prepare(RouxOdbcInserter *self, size_t n_tuples, RouxError **err)
{
    if (self->statement && self->n_tuples == n_tuples)
        return true;
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s VALUES", self->table_sql);
    for (size_t tuple = 0; tuple < n_tuples; tuple++) {
        for (size_t i = 0; i < self->schema->n_fields; i++)
            g_string_append(sql, i ? ",?" : tuple ? ",(?" : " (?");
        g_string_append_c(sql, ')');
    }
    roux_odbc_statement_free(self->statement);
    self->statement = roux_odbc_prepare(self->odbc, sql->str, err);
    self->n_tuples = n_tuples;
    return self->statement != NULL;
}

static bool bind_slots(RouxOdbcInserter *self, size_t n_rows)
{
    size_t n_columns = self->schema->n_fields;
    for (size_t i = 0; i < n_columns; i++) {
        Slot *slot = &self->slots[i];
        Binding how = binding_for(self->odbc, self->schema->fields[i].type, slot->width);
        for (size_t tuple = 0; tuple < self->n_tuples; tuple++)
            if (!SQL_SUCCEEDED(SQLBindParameter(self->statement,
                                                (SQLUSMALLINT)(tuple * n_columns + i + 1),
                                                SQL_PARAM_INPUT, how.c_type, how.sql_type, how.size,
                                                how.digits, slot->values->str + tuple * slot->width,
                                                (SQLLEN)slot->width, &slot->lengths[tuple])))
                return false;
    }
    return !self->in_arrays || SQL_SUCCEEDED(SQLSetStmtAttr(self->statement, SQL_ATTR_PARAMSET_SIZE,
                                                            ROUX_ODBC_INTEGER(n_rows), 0));
}

/* A warning may be all that tells of a row that failed, or of a value that was cut. */
static bool send_rows(RouxOdbcInserter *self, size_t n_rows, RouxError **err)
{
    if (!roux_monitor_check(self->odbc->base.monitor, err) ||
        !prepare(self, self->in_arrays ? 1 : n_rows, err))
        return false;
    return (bind_slots(self, n_rows) &&
            ROUX_ODBC_WATCHED(self->odbc, self->statement, SQLExecute(self->statement)) ==
                SQL_SUCCESS) ||
           roux_odbc_fail(self->odbc, self->statement, err);
}

bool roux_odbc_insert(RouxOdbcInserter *self, const RouxBatch *batch, RouxError **err)
{
    for (size_t first = 0; first < batch->n_rows;) {
        size_t n_rows = measure(self, batch, first);
        for (size_t i = 0; i < self->schema->n_fields; i++)
            if (!lay_out(self, batch, i, first, n_rows, err))
                return false;
        if (!send_rows(self, n_rows, err))
            return false;
        first += n_rows;
        self->n_sent += n_rows;
    }
    return true;
}
