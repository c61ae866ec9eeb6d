#include "connectors/trino/load.h"

#include "base/value.h"
#include "connectors/trino/statement.h"

/* Trino's default limit is a million characters. The rest is for the table's name and comment. */
enum { MAX_QUERY_BYTES = 990000, FEW_BYTES = 32 << 10 };

#define ROWS_BEGIN " FROM UNNEST(CAST(json_parse('["
#define ROWS_END "]') AS array(array(varchar)))) AS _rows(_row)"

struct RouxTrinoLoad {
    RouxTrino *trino;
    RouxReader *rows;
    const RouxBatch *batch; /* NULL before the first */
    size_t next_row;        /* of the batch */
    bool at_end;
    int64_t n_rows;
    GString *query; /* gives the rows that are to be sent next */
    size_t head_length, max_length;
};

/* The rows as JSON, within an SQL string */

static void append_text(GString *out, const char *bytes, size_t length)
{
    size_t n_copied = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)bytes[i];
        if (c >= ' ' && c != '"' && c != '\\' && c != '\'')
            continue;
        g_string_append_len(out, bytes + n_copied, (gssize)(i - n_copied));
        g_string_append_printf(out, "\\u%04x", c);
        n_copied = i + 1;
    }
    g_string_append_len(out, bytes + n_copied, (gssize)(length - n_copied));
}

static void append_value(GString *out, const RouxValue *value)
{
    if (value->is_null) {
        g_string_append(out, "null");
        return;
    }
    bool is_quoted = value->type.kind != ROUX_INTEGER;
    if (is_quoted)
        g_string_append_c(out, '"');
    if (value->type.kind == ROUX_TEXT) {
        append_text(out, value->text.bytes, value->text.length);
    } else if (value->type.kind == ROUX_BLOB) {
        g_autofree char *base64 = g_base64_encode((guchar *)value->text.bytes, value->text.length);
        g_string_append(out, base64);
    } else {
        roux_value_print(out, value);
    }
    if (is_quoted)
        g_string_append_c(out, '"');
}

static void append_row(GString *out, const RouxBatch *batch, size_t row)
{
    for (size_t i = 0; i < batch->schema->n_fields; i++) {
        RouxValue value = roux_column_value(&batch->columns[i], row);
        g_string_append_c(out, i ? ',' : '[');
        append_value(out, &value);
    }
    g_string_append_c(out, ']');
}

static void append_head(GString *sql, const RouxSchema *schema)
{
    for (size_t i = 0; i < schema->n_fields; i++) {
        const RouxField *field = &schema->fields[i];
        g_string_append(sql, i ? ", " : "SELECT ");
        if (field->type.kind == ROUX_BLOB) {
            g_string_append_printf(sql, "from_base64(_row[%zu])", i + 1);
        } else {
            g_string_append_printf(sql, "CAST(_row[%zu] AS ", i + 1);
            roux_sql_type(sql, &roux_trino_dialect, field->type);
            g_string_append_c(sql, ')');
        }
        roux_trino_append(sql, " AS %I", field->name);
    }
    g_string_append(sql, ROWS_BEGIN);
}

/* A statement's worth at a time */

static bool fail_as_too_long(const RouxTrinoLoad *self, RouxError **err)
{
    size_t longest = 0, most_bytes = 0;
    for (size_t i = 0; i < self->batch->schema->n_fields; i++) {
        RouxValue value = roux_column_value(&self->batch->columns[i], self->next_row);
        if (roux_kind_has_bytes(value.type.kind) && value.text.length > most_bytes) {
            longest = i;
            most_bytes = value.text.length;
        }
    }
    roux_error_set(err, ROUX_ERROR_LIMIT,
                   "row %" G_GINT64_FORMAT " is too long for one of Trino's statements: column "
                   "\"%s\" has %zu bytes",
                   self->n_rows + 1, self->batch->schema->fields[longest].name, most_bytes);
    return roux_error_hint(err, "A row that Roux sends must stay under 1 MB. Shorten the value.");
}

static bool find_row(RouxTrinoLoad *self, RouxError **err)
{
    if (self->batch && self->next_row < self->batch->n_rows)
        return true;
    if (!roux_monitor_check(self->trino->base.monitor, err))
        return false;
    RouxRead read = roux_reader_next(self->rows, &self->batch, err);
    self->next_row = 0;
    self->at_end = read == ROUX_READ_END;
    return read != ROUX_READ_FAILED;
}

static bool fill_query(RouxTrinoLoad *self, RouxError **err)
{
    GString *query = g_string_truncate(self->query, self->head_length);
    for (;; self->next_row++, self->n_rows++) {
        if (!find_row(self, err))
            return false;
        if (self->at_end)
            break;
        size_t length = query->len;
        if (length > self->head_length)
            g_string_append_c(query, ',');
        append_row(query, self->batch, self->next_row);
        if (query->len > self->max_length) {
            if (length == self->head_length)
                return fail_as_too_long(self, err);
            g_string_truncate(query, length);
            break;
        }
    }
    g_string_append(query, ROWS_END);
    return true;
}

RouxTrinoLoad *roux_trino_load_new(RouxTrino *trino, RouxReader *rows, RouxError **err)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    if (!roux_sql_columns(columns, &roux_trino_dialect, rows->schema, err))
        return NULL;
    g_autoptr(RouxTrinoLoad) self = g_new(RouxTrinoLoad, 1);
    *self = (RouxTrinoLoad){trino, rows, .query = g_string_new(NULL)};
    append_head(self->query, rows->schema);
    self->head_length = self->query->len;
    /* The comment may name each column once more. */
    self->max_length = MAX_QUERY_BYTES - MIN(self->head_length, MAX_QUERY_BYTES);
    return fill_query(self, err) ? g_steal_pointer(&self) : NULL;
}

void roux_trino_load_free(RouxTrinoLoad *self)
{
    if (self)
        g_string_free(self->query, true);
    g_free(self);
}

const char *roux_trino_load_as_query(const RouxTrinoLoad *self)
{
    return self->at_end && self->query->len <= FEW_BYTES ? self->query->str : NULL;
}

bool roux_trino_check_storable(const RouxTrino *trino, const RouxSchema *schema, RouxError **err)
{
    for (size_t i = 0; trino->is_hive && i < schema->n_fields; i++) {
        if (schema->fields[i].type.kind != ROUX_TIMESTAMPTZ)
            continue;
        roux_error_set(err, ROUX_ERROR_LIMIT, "column \"%s\" is timestamptz, which Hive lacks",
                       schema->fields[i].name);
        return roux_error_hint(err, "Declare it in `types` as a timestamp, which will be in UTC.");
    }
    return true;
}

static bool send_query(const RouxTrinoLoad *self, const char *lead, RouxError **err)
{
    g_autofree char *sql = g_strconcat(lead, self->query->str, NULL);
    return roux_trino_run(self->trino, sql, err);
}

/* An INSERT whose answer was lost has been sent again, and only a count shows that it ran once. */
static bool check_count(const RouxTrinoLoad *self, const char *table_sql, RouxError **err)
{
    g_autofree char *sql = roux_trino_format("SELECT count(*) FROM %s", table_sql);
    int64_t n_stored = roux_trino_count(self->trino, sql, err);
    if (n_stored < 0 || n_stored == self->n_rows)
        return n_stored >= 0;
    roux_error_set(err, ROUX_ERROR_CONNECTION,
                   "Trino stored %" G_GINT64_FORMAT " rows, where %" G_GINT64_FORMAT " were sent",
                   n_stored, self->n_rows);
    return roux_error_hint(err, "A proxy may have repeated a statement. Build again.");
}

int64_t roux_trino_load_into(RouxTrinoLoad *self, const char *table_sql, const char *comment,
                             RouxError **err)
{
    g_autofree char *create = roux_trino_format(
        comment ? "CREATE TABLE %s COMMENT %L AS " : "CREATE TABLE %s AS ", table_sql, comment);
    g_autofree char *insert = roux_trino_format("INSERT INTO %s ", table_sql);
    if (!roux_trino_check_storable(self->trino, self->rows->schema, err) ||
        !send_query(self, create, err))
        return -1;
    if (self->at_end)
        return self->n_rows;
    while (!self->at_end)
        if (!fill_query(self, err) || !send_query(self, insert, err))
            return -1;
    return check_count(self, table_sql, err) ? self->n_rows : -1;
}
