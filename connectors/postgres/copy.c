#include "connectors/postgres/copy.h"

#include "base/builder.h"
#include "base/reader.h"
#include "base/spool.h"
#include "base/text.h"
#include "connectors/postgres/encode.h"

/* Small enough to stay in the server's cache while it is parsed. */
enum { MESSAGE_BYTES = 64 << 10 };

typedef struct {
    RouxPg *pg;
    char *buffer;
    size_t capacity;
    int64_t n_rows;
} Loader;

static bool start_copy(RouxPg *pg, const char *sql, RouxError **err)
{
    g_autoptr(PGresult) started = NULL;
    return roux_pg_send(pg, sql, err) && roux_pg_next(pg, &started, err);
}

static bool put_bytes(RouxPg *pg, const char *bytes, size_t length, RouxError **err)
{
    for (size_t at = 0; at < length; at += MESSAGE_BYTES) {
        if (PQputCopyData(pg->server, bytes + at, (int)MIN(length - at, MESSAGE_BYTES)) != 1)
            return roux_pg_lost(pg, err);
        if (!roux_pg_flush(pg, err))
            return false;
    }
    return roux_monitor_check(pg->base.monitor, err);
}

static bool end_copy(RouxPg *pg, RouxError **err)
{
    if (PQputCopyEnd(pg->server, NULL) != 1)
        return roux_pg_lost(pg, err);
    g_autoptr(PGresult) outcome = roux_pg_flush(pg, err) ? roux_pg_finish(pg, err) : NULL;
    return outcome != NULL;
}

/* Loading */

static bool check_no_nul(const RouxBatch *batch, size_t index, int64_t rows_before, RouxError **err)
{
    const RouxColumn *column = &batch->columns[index];
    if (column->type.kind != ROUX_TEXT ||
        !memchr(column->text.bytes, 0, (size_t)column->text.offsets[batch->n_rows]))
        return true;
    for (size_t row = 0; row < batch->n_rows; row++) {
        RouxValue value = roux_column_value(column, row);
        if (value.is_null || !memchr(value.text.bytes, 0, value.text.length))
            continue;
        g_autofree char *number = roux_count_text(rows_before + (int64_t)row + 1);
        roux_error_set(
            err, ROUX_ERROR_DATA,
            "column \"%s\" has a NUL byte in row %s, which PostgreSQL's text cannot hold",
            batch->schema->fields[index].name, number);
        return roux_error_hint(err, "Remove it, or declare the column a blob.");
    }
    return true;
}

static bool load_batch(void *data, const RouxBatch *batch, RouxError **err)
{
    Loader *loader = data;
    for (size_t i = 0; i < batch->schema->n_fields; i++) {
        if (!check_no_nul(batch, i, loader->n_rows, err))
            return false;
    }
    size_t size = roux_pg_encoded_size(batch);
    if (size > loader->capacity) {
        g_free(loader->buffer);
        loader->capacity = size + size / 4;
        loader->buffer = g_try_malloc(loader->capacity);
        if (!loader->buffer)
            return roux_error_set(err, ROUX_ERROR_LIMIT, "out of memory");
    }
    loader->n_rows += (int64_t)batch->n_rows;
    char *end = roux_pg_encode_rows(loader->buffer, batch);
    return put_bytes(loader->pg, loader->buffer, (size_t)(end - loader->buffer), err);
}

bool roux_pg_load(RouxPg *pg, const char *table, RouxReader *rows, int64_t *n_rows, RouxError **err)
{
    static const char header[19] = "PGCOPY\n\377\r\n"; /* then no flags and no extension */
    static const char trailer[2] = {'\377', '\377'};

    g_autoptr(GString) create = g_string_new(NULL);
    roux_pg_append(create, "CREATE TABLE %s ", table);
    g_autofree char *copy = roux_pg_format("COPY %s FROM STDIN (FORMAT binary, FREEZE)", table);
    if (!roux_sql_columns(create, &roux_postgres_dialect, rows->schema, err) ||
        !roux_pg_run(pg, create->str, err) || !start_copy(pg, copy, err))
        return false;

    Loader loader = {.pg = pg};
    bool sent = put_bytes(pg, header, sizeof header, err) &&
                roux_reader_drain(rows, load_batch, &loader, err) &&
                put_bytes(pg, trailer, sizeof trailer, err);
    g_free(loader.buffer);
    *n_rows = loader.n_rows;
    return sent ? end_copy(pg, err) : roux_pg_abandon(pg);
}

/* Freezing */

static bool receive_lines(RouxPg *pg, RouxBuilder *lines, RouxSpool *spool, RouxError **err)
{
    char *line = NULL;
    int length;
    while ((length = PQgetCopyData(pg->server, &line, true)) >= 0) {
        if (length == 0) {
            if (!roux_pg_receive(pg, err))
                return false;
            continue;
        }
        roux_append_bytes(lines->columns, line, (size_t)length);
        PQfreemem(line);
        if (roux_builder_is_full(lines) && !roux_spool_add_built(spool, lines, err))
            return roux_pg_abandon(pg);
    }
    g_autoptr(PGresult) outcome = roux_pg_finish(pg, err);
    return outcome && roux_spool_add_built(spool, lines, err);
}

static bool send_lines(void *pg, const RouxBatch *lines, RouxError **err)
{
    const RouxColumn *column = lines->columns;
    return put_bytes(pg, column->text.bytes, (size_t)column->text.offsets[lines->n_rows], err);
}

/* In the text format, which every type has. */
bool roux_pg_freeze(RouxPg *pg, const char *table, RouxError **err)
{
    g_autoptr(RouxSchema) schema = roux_schema_new();
    roux_schema_add(schema, "line", roux_type(ROUX_BLOB));
    g_autoptr(RouxBuilder) builder = roux_builder_new(schema);
    g_autoptr(RouxSpool) spool = roux_spool_new(schema);
    g_autofree char *copy_out = roux_pg_format("COPY %s TO STDOUT", table);
    g_autofree char *truncate = roux_pg_format("TRUNCATE %s", table);
    g_autofree char *copy_in = roux_pg_format("COPY %s FROM STDIN (FREEZE)", table);
    if (!start_copy(pg, copy_out, err) || !receive_lines(pg, builder, spool, err) ||
        !roux_pg_run(pg, truncate, err) || !start_copy(pg, copy_in, err))
        return false;
    g_autoptr(RouxReader) lines = roux_spool_read_take(g_steal_pointer(&spool));
    return roux_reader_drain(lines, send_lines, pg, err) ? end_copy(pg, err) : roux_pg_abandon(pg);
}
