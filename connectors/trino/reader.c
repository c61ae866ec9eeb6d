#include "connectors/trino/reader.h"

#include <yajl/yajl_parse.h>

#include "base/builder.h"
#include "connectors/trino/types.h"

/* How deep the parser is in a page's rows. Anything deeper is within one value. */
enum { IN_LIST = 1, IN_ROW = 2 };
enum { SLICE_BYTES = 64 << 10 };

typedef struct {
    RouxReader reader;
    RouxTrinoStatement *statement;
    RouxBuilder *builder;
    GString *scratch;
    RouxError *error; /* of a callback */

    /* Within the statement's page. */
    yajl_handle parser;
    size_t n_parsed; /* bytes before the slice that the parser has */
    int depth;
    size_t column;
    size_t value_start;
} Reader;

static bool fail_as_malformed(RouxError **err)
{
    return roux_error_set(err, ROUX_ERROR_CONNECTION,
                          "Trino sent rows that do not fit its columns");
}

/* `text` is NULL for NULL. */
static bool add_value(Reader *self, const char *text, size_t length)
{
    if (self->depth > IN_ROW)
        return true;
    if (self->depth < IN_ROW || self->column == self->builder->schema->n_fields)
        return fail_as_malformed(&self->error);
    const RouxField *field = &self->builder->schema->fields[self->column];
    RouxColumnBuilder *column = &self->builder->columns[self->column++];
    RouxValue value = {field->type, .is_null = true};
    if (text &&
        !roux_trino_parse_value(text, length, field->type, self->scratch, &value, &self->error)) {
        roux_error_hint(&self->error, "Roux keeps times to the microsecond, in the years 1 to "
                                      "9999. Cast the column in the query.");
        return roux_error_wrap(&self->error, "column \"%s\"", field->name);
    }
    roux_append_value(column, &value);
    return true;
}

static int on_null(void *self)
{
    return add_value(self, NULL, 0);
}

static int on_boolean(void *self, int truth)
{
    const char *text = truth ? "true" : "false";
    return add_value(self, text, strlen(text));
}

static int on_number(void *self, const char *text, size_t length)
{
    return add_value(self, text, length);
}

static int on_string(void *self, const unsigned char *text, size_t length)
{
    return add_value(self, (const char *)text, length);
}

static size_t position(const Reader *self)
{
    return self->n_parsed + yajl_get_bytes_consumed(self->parser);
}

static int on_open(void *data)
{
    Reader *self = data;
    if (self->depth++ == IN_ROW)
        self->value_start = position(self) - 1;
    return true;
}

/* An array, map or row is read as its JSON. */
static int on_close(void *data)
{
    Reader *self = data;
    if (--self->depth == IN_ROW)
        return add_value(self, self->statement->page.rows + self->value_start,
                         position(self) - self->value_start);
    if (self->depth != IN_LIST)
        return true;
    bool is_whole = self->column == self->builder->schema->n_fields;
    self->column = 0;
    return is_whole || fail_as_malformed(&self->error);
}

static void begin_page(Reader *self)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_open,
        .yajl_end_map = on_close,
        .yajl_start_array = on_open,
        .yajl_end_array = on_close,
    };
    g_clear_pointer(&self->parser, yajl_free);
    self->parser = yajl_alloc(&callbacks, NULL, self);
    self->n_parsed = 0;
}

static bool parse_slice(Reader *self, size_t length, RouxError **err)
{
    const char *slice = self->statement->page.rows + self->n_parsed;
    if (yajl_parse(self->parser, (const guchar *)slice, length) != yajl_status_ok)
        return self->error ? roux_error_take(err, g_steal_pointer(&self->error))
                           : fail_as_malformed(err);
    self->n_parsed += length;
    return true;
}

/* Parses until the batch is full or the page is used up. The parser cannot pause, so towards the
 * end of a batch it is fed only up to each bracket that might end a row. */
static bool fill_batch(Reader *self, RouxError **err)
{
    const RouxTrinoPage *page = &self->statement->page;
    while (self->n_parsed < page->rows_length) {
        bool is_full = roux_builder_is_full(self->builder);
        if (is_full && self->depth == IN_LIST)
            break;
        const char *rest = page->rows + self->n_parsed;
        size_t length = MIN(page->rows_length - self->n_parsed, SLICE_BYTES);
        const char *bracket = is_full ? memchr(rest, ']', length) : NULL;
        if (!parse_slice(self, bracket ? (size_t)(bracket - rest) + 1 : length, err))
            return false;
    }
    return true;
}

static RouxRead reader_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    Reader *self = (Reader *)reader;
    roux_builder_reset(self->builder);
    while (!self->statement->is_update) {
        if (!fill_batch(self, err))
            return ROUX_READ_FAILED;
        if (roux_builder_rows(self->builder)) {
            *batch = roux_builder_finish(self->builder, err);
            return *batch ? ROUX_READ_BATCH : ROUX_READ_FAILED;
        }
        if (!self->statement->next_url)
            break;
        if (!roux_trino_advance(self->statement, err))
            return ROUX_READ_FAILED;
        begin_page(self);
    }
    return ROUX_READ_END;
}

static void reader_close(RouxReader *reader)
{
    Reader *self = (Reader *)reader;
    roux_trino_statement_free(self->statement);
    yajl_free(self->parser);
    roux_builder_free(self->builder);
    g_string_free(self->scratch, true);
    g_free(self);
}

RouxReader *roux_trino_reader_take(RouxTrinoStatement *statement, const RouxSchema *schema)
{
    RouxBuilder *builder = roux_builder_new(schema);
    Reader *self = g_new(Reader, 1);
    *self = (Reader){{builder->schema, false, reader_next, reader_close},
                     statement,
                     builder,
                     .scratch = g_string_new(NULL)};
    begin_page(self);
    return &self->reader;
}
