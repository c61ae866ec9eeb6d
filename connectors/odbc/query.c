#include "connectors/odbc/query.h"

#include "base/builder.h"
#include "connectors/common/rows.h"
#include "connectors/odbc/decode.h"
#include "connectors/odbc/describe.h"
#include "sql/sql.h"

enum { FIRST_PAGE_ROWS = 64, MAX_PAGE_ROWS = 16384, PAGE_BYTES = 4 << 20, MANY_ROWS = 200000 };

typedef struct {
    RouxReader base;
    RouxOdbc *odbc;
    char *sql;
    RouxOdbcShape *shape;
    RouxOdbcCursor *cursor; /* NULL after the last row */
    bool of_literals;
    bool is_undone; /* at its end, since a role's query can make its transaction writable */
    size_t page_rows, rows_in_page, bytes_in_page;
    int64_t position; /* of the last row in the pages */
    size_t n_rows;

    RouxBuilder *builder;
    RouxValue *row;
    GPtrArray *scratches; /* one for each column */
    bool row_waits;       /* its types differ from the last batch's */
} Reader;

/* Rows */

static bool has_positions(const Reader *self)
{
    return self->shape->has_pages && self->odbc->vendor->paging->create;
}

static bool open_cursor_take(Reader *self, SQLHSTMT statement)
{
    size_t n = self->shape->schema->n_fields;
    g_autofree RouxOdbcFetch *fetches = g_new(RouxOdbcFetch, n + 1);
    memcpy(fetches, self->shape->fetches, n * sizeof *fetches);
    fetches[n] = (RouxOdbcFetch){ROUX_INTEGER, 0};
    if (statement)
        self->cursor =
            roux_odbc_cursor_take(self->odbc, statement, fetches, n + has_positions(self));
    return statement != NULL;
}

static bool turn_page(Reader *self, RouxError **err)
{
    size_t row_bytes = self->bytes_in_page / MAX(self->rows_in_page, 1) + 1;
    self->page_rows =
        CLAMP(PAGE_BYTES / row_bytes, 1,
              self->page_rows ? MIN(16 * self->page_rows, MAX_PAGE_ROWS) : FIRST_PAGE_ROWS);
    self->rows_in_page = self->bytes_in_page = 0;
    g_autofree char *after = g_strdup_printf("%" G_GINT64_FORMAT, self->position);
    g_autofree char *count = g_strdup_printf("%zu", self->page_rows);
    g_autofree char *sql =
        roux_odbc_expand(self->odbc->vendor->paging->next, ROUX_ODBC_PAGES, count, after);
    return open_cursor_take(self, roux_odbc_execute(self->odbc, sql, err));
}

/* The shortest numeral of the same 4-byte float: 0.1, not 0.10000000149. */
static double as_typed(double single)
{
    static const char *const forms[] = {"%.6g", "%.7g", "%.8g", "%.9g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        double typed = g_ascii_strtod(g_ascii_formatd(text, sizeof text, forms[i], single), NULL);
        if ((float)typed == (float)single)
            return typed;
    }
    return single;
}

static bool decode_row(Reader *self, const RouxValue *fetched, RouxError **err)
{
    const RouxSchema *schema = self->shape->schema;
    for (size_t i = 0; i < schema->n_fields; i++) {
        RouxValue *value = &self->row[i];
        *value = fetched[i];
        self->bytes_in_page += sizeof *value;
        if (value->is_null)
            continue;
        self->bytes_in_page += roux_kind_has_bytes(value->type.kind) ? value->text.length : 0;
        if (!(self->of_literals ? roux_odbc_decode_literal : roux_odbc_decode_value)(
                &schema->fields[i], value, self->scratches->pdata[i], err)) {
            roux_error_hint(err, "Read it through a query that casts it to another type.");
            return roux_error_wrap(err, "column \"%s\", row %zu", schema->fields[i].name,
                                   self->n_rows + 1);
        }
        if (self->shape->single[i])
            value->f64 = as_typed(value->f64);
    }
    self->rows_in_page++;
    self->position = has_positions(self) ? fetched[schema->n_fields].i64 : 0;
    if (++self->n_rows == MANY_ROWS && self->odbc->vendor->paging && !self->shape->has_pages)
        roux_monitor_notice(
            self->odbc->base.monitor,
            "the driver holds this whole result in memory; to have it come in pages,"
            " give its columns distinct, short names, and let the user create"
            " temporary tables");
    return true;
}

static RouxRead read_row(Reader *self, RouxError **err)
{
    while (self->cursor) {
        const RouxValue *fetched = NULL;
        RouxRead read = roux_odbc_cursor_next(self->cursor, &fetched, err);
        if (read != ROUX_READ_END)
            return read == ROUX_READ_BATCH && decode_row(self, fetched, err) ? read
                                                                             : ROUX_READ_FAILED;
        g_clear_pointer(&self->cursor, roux_odbc_cursor_free);
        if (self->shape->has_pages && self->rows_in_page == self->page_rows &&
            !turn_page(self, err))
            return ROUX_READ_FAILED;
    }
    return ROUX_READ_END;
}

static RouxRead reader_next(RouxReader *base, const RouxBatch **batch, RouxError **err)
{
    Reader *self = (Reader *)base;
    roux_builder_reset(self->builder);
    do {
        RouxRead read = self->row_waits ? ROUX_READ_BATCH : read_row(self, err);
        if (read == ROUX_READ_FAILED) {
            roux_odbc_blame(self->odbc, self->sql, err);
            return read;
        }
        self->row_waits = read == ROUX_READ_BATCH && base->unsettled &&
                          !roux_builder_admit_row(self->builder, self->row);
        if (read == ROUX_READ_END || self->row_waits)
            break;
        for (size_t i = 0; i < base->schema->n_fields; i++)
            roux_append_value(&self->builder->columns[i], &self->row[i]);
    } while (!roux_builder_is_full(self->builder));
    if (roux_builder_rows(self->builder) == 0)
        return ROUX_READ_END;
    *batch = roux_builder_finish(self->builder, err);
    return *batch ? ROUX_READ_BATCH : ROUX_READ_FAILED;
}

static void reader_close(RouxReader *base)
{
    Reader *self = (Reader *)base;
    roux_odbc_cursor_free(self->cursor);
    if (self->is_undone)
        roux_odbc_end(self->odbc, false, NULL);
    roux_odbc_shape_free(self->shape);
    roux_builder_free(self->builder);
    g_ptr_array_unref(self->scratches);
    g_free(self->row);
    g_free(self->sql);
    g_free(self);
}

/* Starting */

static bool start_plainly(Reader *self, const char *sql, RouxError **err)
{
    g_auto(RouxOdbcStatement) statement = roux_odbc_execute(self->odbc, sql, err);
    if (statement && !self->shape)
        self->shape = roux_odbc_shape_of(self->odbc, statement, err);
    if (!statement || !self->shape)
        return false;
    return !self->shape->schema->n_fields || open_cursor_take(self, g_steal_pointer(&statement));
}

static bool start_in_pages(Reader *self, const char *query, RouxError **err)
{
    const char *fill = self->odbc->vendor->paging->fill;
    if (!roux_odbc_run_take(self->odbc, roux_odbc_expand(fill, ROUX_ODBC_PAGES, query), err))
        return false;
    self->shape->has_pages = true;
    return turn_page(self, err);
}

/* The query, with the columns that its driver would garble in a form that it cannot. */
static char *protect_values(const Reader *self, const char *query)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    bool any = false;
    for (size_t i = 0; i < self->shape->schema->n_fields; i++) {
        g_autofree char *name = g_strdup_printf("c%zu", i + 1);
        g_autofree char *value = roux_odbc_expand(
            self->shape->garbled[i] ? self->odbc->vendor->exact_value : "$1", name);
        g_string_append_printf(names, "%s%s", i ? ", " : "", name);
        g_string_append_printf(values, "%s%s", i ? ", " : "", value);
        any |= self->shape->garbled[i];
    }
    return any ? g_strdup_printf("WITH _roux_query (%s) AS (%s) SELECT %s FROM _roux_query",
                                 names->str, query, values->str)
               : g_strdup(query);
}

static bool start_described(Reader *self, const char *query, RouxError **err)
{
    const RouxOdbcPaging *paging = self->odbc->vendor->paging;
    bool in_pages = paging && (self->shape->has_pages || !paging->create);
    self->of_literals = self->odbc->dialect.typed_by_value;
    g_autofree char *protected = protect_values(self, query);
    return (in_pages ? start_in_pages : start_plainly)(self, protected, err);
}

static bool start(Reader *self, const char *statement, bool is_query, RouxError **err)
{
    const RouxOdbcVendor *vendor = self->odbc->vendor;
    if (!is_query || (!vendor->paging && !vendor->exact_value))
        return start_plainly(self, statement, err);
    while ((self->shape = roux_odbc_describe(self->odbc, statement, err))) {
        g_autoptr(RouxError) error = NULL;
        bool started = start_described(self, statement, &error);
        if (!roux_odbc_shape_is_outdated(self->shape, statement))
            return started || roux_error_take(err, g_steal_pointer(&error));
        g_clear_pointer(&self->cursor, roux_odbc_cursor_free);
        g_clear_pointer(&self->shape, roux_odbc_shape_free);
    }
    return false;
}

char *roux_odbc_only_statement(const RouxOdbc *self, const char *sql, bool *is_query,
                               RouxError **err)
{
    g_autoptr(GPtrArray) statements = roux_sql_scan_one(&self->dialect, sql, err);
    if (!statements)
        return NULL;
    const RouxStatement *only = statements->pdata[0];
    *is_query = only->is_query;
    return g_strndup(sql + only->span.start, only->span.end - only->span.start);
}

static bool check_allowed(const RouxOdbc *self, bool is_query, RouxError **err)
{
    return is_query || !self->settings->read_only || self->base.guarantees.enforces_read_only ||
           roux_error_set(err, ROUX_ERROR_SQL, "a read-only connection runs only queries");
}

RouxReader *roux_odbc_query(RouxConn *conn, const char *sql, RouxError **err)
{
    RouxOdbc *odbc = (RouxOdbc *)conn;
    bool is_query = false;
    g_autofree char *statement = roux_odbc_only_statement(odbc, sql, &is_query, err);
    if (!statement)
        return NULL;
    roux_odbc_enter_schema(odbc);
    Reader *self = g_new(Reader, 1);
    *self = (Reader){{NULL, false, reader_next, reader_close},
                     odbc,
                     g_strdup(sql),
                     .scratches = g_ptr_array_new_with_free_func(roux_string_free)};
    self->is_undone = is_query && odbc->settings->is_for_role && odbc->vendor->read_write;
    /* A function that is interrupted may just return, and its statement succeed. */
    if (!check_allowed(odbc, is_query, err) || (self->is_undone && !roux_odbc_begin(odbc, err)) ||
        !start(self, statement, is_query, err) ||
        (is_query && !roux_monitor_check(conn->monitor, err))) {
        roux_odbc_blame(odbc, sql, err);
        reader_close(&self->base);
        return NULL;
    }
    const RouxSchema *schema = self->base.schema = self->shape->schema;
    self->builder = roux_builder_new(schema);
    self->row = g_new(RouxValue, schema->n_fields);
    for (size_t i = 0; i < schema->n_fields; i++) {
        g_ptr_array_add(self->scratches, g_string_new(NULL));
        self->base.unsettled |= self->of_literals || schema->fields[i].inferred;
    }
    return &self->base;
}
