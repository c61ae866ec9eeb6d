/* Query results as batches. A value has its column's declared type if it fits that, and otherwise
 * the type that it is stored as. A batch ends where the type of a column changes. */
#include "connectors/sqlite/database.h"

#include <math.h>

#include "base/builder.h"
#include "base/calendar.h"
#include "base/number.h"
#include "base/text.h"
#include "base/value.h"
#include "connectors/common/rows.h"
#include "connectors/sqlite/value.h"

typedef struct {
    RouxReader base;
    RouxSqlite *database;
    sqlite3_stmt *statement;
    bool on_row; /* the statement stands on a row that no batch has had */
    RouxBuilder *builder;
    RouxValue *row;
    GString **digits; /* for each column, what a decimal in `row` borrows */
} Reader;

/* Drops only what lies past the fifteenth digit, which in a REAL is noise. */
static void read_decimal(RouxValue *value, RouxType type, GString *digits)
{
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    double number = value->type.kind == ROUX_DOUBLE ? value->f64 : (double)value->i64;
    double scaled = fabs(number) * powers[type.scale];
    double units = round(scaled);
    if (units >= powers[type.precision] || fabs(scaled - units) > scaled * 1e-15)
        return;

    roux_integer_print(g_string_truncate(digits, 0), (int64_t)units);
    while (digits->len <= (size_t)type.scale)
        g_string_prepend_c(digits, '0');
    if (type.scale)
        g_string_insert_c(digits, (gssize)digits->len - type.scale, '.');
    if (number < 0)
        g_string_prepend_c(digits, '-');
    *value = (RouxValue){.type = type, .text = {digits->str, digits->len}};
}

/* A time that says more than its column does, such as noon among dates, keeps its own type. */
static void read_time(RouxValue *value, RouxKind declared)
{
    RouxValue time;
    if (!roux_time_parse(value->text.bytes, value->text.length, &time))
        return;
    if (time.type.kind == ROUX_DATE && declared != ROUX_DATE)
        time = roux_value_i64(declared, time.i64 * ROUX_US_PER_DAY);
    if (declared == ROUX_TIMESTAMPTZ)
        time.type.kind = declared;
    *value = time;
}

/* Gives the value the declared type if it fits. */
static void read_as(RouxValue *value, RouxType type, GString *digits)
{
    RouxKind stored = value->type.kind;
    switch (type.kind) {
    case ROUX_BOOLEAN:
        if (stored == ROUX_INTEGER && (value->i64 == 0 || value->i64 == 1))
            value->type = type;
        break;
    case ROUX_DECIMAL:
        if (stored == ROUX_INTEGER || stored == ROUX_DOUBLE)
            read_decimal(value, type, digits);
        break;
    case ROUX_DATE:
    case ROUX_TIMESTAMP:
    case ROUX_TIMESTAMPTZ:
        if (stored == ROUX_TEXT)
            read_time(value, type.kind);
        break;
    default:
        break;
    }
}

static bool check_text(const RouxValue *value, const RouxField *field, RouxError **err)
{
    if (roux_is_utf8(value->text.bytes, value->text.length))
        return true;
    g_autofree char *excerpt = roux_excerpt(value->text.bytes, value->text.length);
    roux_error_set(err, ROUX_ERROR_DATA, "column \"%s\" holds text that is not UTF-8: %s",
                   field->name, excerpt);
    return roux_error_hint(err, "CAST it AS BLOB to read its bytes.");
}

/* For a table of Roux's that somebody has written to since. */
static bool force_type(RouxValue *value, const RouxField *field, GString *digits, RouxError **err)
{
    RouxValue stored = *value;
    if (roux_value_cast(&stored, field->type, digits, value, err))
        return true;
    roux_error_hint(err, "The table was changed after Roux built it. Build it again with --force.");
    return roux_error_wrap(err, "cannot read column \"%s\"", field->name);
}

static bool read_row(Reader *self, RouxError **err)
{
    const RouxSchema *schema = self->base.schema;
    for (size_t i = 0; i < schema->n_fields; i++) {
        const RouxField *field = &schema->fields[i];
        RouxValue *value = &self->row[i];
        roux_sqlite_read_value(sqlite3_column_value(self->statement, (int)i), value);
        if (value->is_null)
            continue;
        if (value->type.kind != field->type.kind)
            read_as(value, field->type, self->digits[i]);
        if (value->type.kind == ROUX_TEXT && !value->text.bytes)
            return roux_error_set(err, ROUX_ERROR_LIMIT, "out of memory");
        if (value->type.kind == ROUX_TEXT && !check_text(value, field, err))
            return false;
        if (!self->base.unsettled && value->type.kind != field->type.kind &&
            !force_type(value, field, self->digits[i], err))
            return false;
    }
    return true;
}

/* Returns about how many bytes that took. */
static size_t append_row(Reader *self)
{
    size_t n_bytes = 0;
    for (size_t i = 0; i < self->base.schema->n_fields; i++) {
        const RouxValue *value = &self->row[i];
        roux_append_value(&self->builder->columns[i], value);
        n_bytes +=
            sizeof(int64_t) + (roux_kind_has_bytes(value->type.kind) ? value->text.length : 0);
    }
    return n_bytes;
}

static bool advance(Reader *self, RouxError **err)
{
    RouxRead read = roux_sqlite_step(self->database, self->statement, err);
    self->on_row = read == ROUX_READ_BATCH;
    return read != ROUX_READ_FAILED || roux_error_sql(err, sqlite3_sql(self->statement), -1);
}

static RouxRead next_batch(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    Reader *self = (Reader *)reader;
    if (!self->on_row)
        return ROUX_READ_END;
    if (!roux_monitor_check(self->database->base.monitor, err))
        return ROUX_READ_FAILED;

    roux_builder_reset(self->builder);
    size_t n_bytes = 0;
    for (size_t n = 0; self->on_row && n < ROUX_BATCH_ROWS && n_bytes < ROUX_BATCH_BYTES; n++) {
        if (!read_row(self, err))
            return ROUX_READ_FAILED;
        if (reader->unsettled && !roux_builder_admit_row(self->builder, self->row))
            break;
        n_bytes += append_row(self);
        if (!advance(self, err))
            return ROUX_READ_FAILED;
    }
    *batch = roux_builder_finish(self->builder, err);
    return *batch ? ROUX_READ_BATCH : ROUX_READ_FAILED;
}

static void close_reader(RouxReader *reader)
{
    Reader *self = (Reader *)reader;
    sqlite3_finalize(self->statement);
    for (size_t i = 0; self->builder && i < reader->schema->n_fields; i++)
        g_string_free(self->digits[i], true);
    roux_builder_free(self->builder);
    g_free(self->digits);
    g_free(self->row);
    g_free(self);
}

RouxReader *roux_sqlite_query(RouxConn *conn, const char *sql, RouxError **err)
{
    RouxSqlite *database = (RouxSqlite *)conn;
    if (!roux_monitor_check(conn->monitor, err) || !roux_sqlite_check_intact(database, err))
        return NULL;
    Reader *self = g_new(Reader, 1);
    *self = (Reader){.base = {.next = next_batch, .close = close_reader},
                     .database = database,
                     .statement = roux_sqlite_prepare_user(database, sql, err)};
    /* If the schema has changed, the first step compiles the statement again, perhaps to other
     * columns. So it comes before anything is asked about them. */
    if (!self->statement || !advance(self, err)) {
        close_reader(&self->base);
        return NULL;
    }

    bool settled = false;
    g_autoptr(RouxSchema) schema = roux_sqlite_describe(database, self->statement, &settled);
    self->builder = roux_builder_new(schema);
    self->base.schema = self->builder->schema;
    self->base.unsettled = !settled;
    self->row = g_new(RouxValue, schema->n_fields);
    self->digits = g_new(GString *, schema->n_fields);
    for (size_t i = 0; i < schema->n_fields; i++)
        self->digits[i] = g_string_new(NULL);
    return &self->base;
}
