/* Bulk loading. The reader is shown to SQLite as a virtual table, so that one INSERT … SELECT
 * takes every row, with no binding and no copy of any text. */
#include "connectors/sqlite/database.h"

#include <math.h>

#include "base/number.h"
#include "connectors/sqlite/value.h"

#define SOURCE_TABLE ROUX_SQLITE_PREFIX "rows"

enum { PREFETCH_ROWS = 8 };

/* The source can be scanned only once, so this is both its state and its one cursor. */
typedef struct {
    sqlite3_vtab_cursor cursor;
    RouxReader *reader;
    const RouxColumn *columns;
    size_t row, n_rows; /* of the current batch; no rows: the end */
    GString **times;    /* for each column, the text that SQLite borrows for this row */
    RouxError *error;
} Source;

typedef struct {
    sqlite3_vtab base;
    Source *source;
} SourceTable;

static int connect_table(sqlite3 *db, void *data, G_GNUC_UNUSED int argc,
                         G_GNUC_UNUSED const char *const *argv, sqlite3_vtab **table,
                         G_GNUC_UNUSED char **message)
{
    Source *source = data;
    g_autoptr(GString) sql = g_string_new("CREATE TABLE x(c0");
    for (size_t i = 1; i < source->reader->schema->n_fields; i++)
        g_string_append_printf(sql, ",c%zu", i);
    int status = sqlite3_declare_vtab(db, g_string_append_c(sql, ')')->str);
    if (status == SQLITE_OK) {
        SourceTable *self = g_new0(SourceTable, 1);
        self->source = source;
        *table = &self->base;
    }
    return status;
}

static int disconnect_table(sqlite3_vtab *table)
{
    g_free(table);
    return SQLITE_OK;
}

static int plan_scan(G_GNUC_UNUSED sqlite3_vtab *table, G_GNUC_UNUSED sqlite3_index_info *plan)
{
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor)
{
    *cursor = &((SourceTable *)table)->source->cursor;
    return SQLITE_OK;
}

static int close_cursor(G_GNUC_UNUSED sqlite3_vtab_cursor *cursor)
{
    return SQLITE_OK;
}

static int fetch_batch(Source *source)
{
    const RouxBatch *batch = NULL;
    RouxRead read = roux_reader_next(source->reader, &batch, &source->error);
    source->row = 0;
    source->n_rows = read == ROUX_READ_BATCH ? batch->n_rows : 0;
    source->columns = read == ROUX_READ_BATCH ? batch->columns : NULL;
    return read == ROUX_READ_FAILED ? SQLITE_ERROR : SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *cursor, G_GNUC_UNUSED int plan,
                      G_GNUC_UNUSED const char *plan_text, G_GNUC_UNUSED int argc,
                      G_GNUC_UNUSED sqlite3_value **argv)
{
    return fetch_batch((Source *)cursor);
}

/* Another core filled the batch, and a row touches more buffers than the processor reads ahead. */
static void prefetch_rows(const Source *source)
{
    enum { CACHE_LINE_BYTES = 64 };
    size_t first = source->row + 2 * PREFETCH_ROWS;
    if (first + 2 * PREFETCH_ROWS > source->n_rows)
        return;
    for (size_t i = 0; i < source->reader->schema->n_fields; i++) {
        const RouxColumn *column = &source->columns[i];
        if (!roux_kind_has_bytes(column->type.kind)) {
            __builtin_prefetch(&column->i64[first]);
            continue;
        }
        const int32_t *offsets = column->text.offsets + first;
        __builtin_prefetch(offsets + 2 * PREFETCH_ROWS);
        for (int64_t at = offsets[-PREFETCH_ROWS]; at <= offsets[0]; at += CACHE_LINE_BYTES)
            __builtin_prefetch(column->text.bytes + at);
    }
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    Source *source = (Source *)cursor;
    if (source->row % PREFETCH_ROWS == 0)
        prefetch_rows(source);
    return ++source->row < source->n_rows ? SQLITE_OK : fetch_batch(source);
}

static int at_end(sqlite3_vtab_cursor *cursor)
{
    return ((Source *)cursor)->n_rows == 0;
}

/* SQLite would store NULL. */
static int refuse_nan(Source *source, int index)
{
    roux_error_set(&source->error, ROUX_ERROR_DATA,
                   "column \"%s\" holds NaN, which SQLite cannot store",
                   source->reader->schema->fields[index].name);
    roux_error_hint(&source->error, "Turn it into NULL, or give the column the type text.");
    return SQLITE_ERROR;
}

static void give_bytes(sqlite3_context *result, const RouxColumn *column, size_t row)
{
    const int32_t *offsets = column->text.offsets + row;
    const char *bytes = column->text.bytes + offsets[0];
    int length = offsets[1] - offsets[0];
    if (column->type.kind == ROUX_TEXT) {
        sqlite3_result_text(result, bytes, length, SQLITE_STATIC);
    } else if (column->type.kind == ROUX_BLOB) {
        sqlite3_result_blob(result, bytes, length, SQLITE_STATIC);
    } else {
        double number = 0;
        roux_double_parse(bytes, (size_t)length, &number);
        sqlite3_result_double(result, number);
    }
}

static void give_time(sqlite3_context *result, const RouxColumn *column, size_t row, GString *text)
{
    roux_sqlite_print_time(g_string_truncate(text, 0), column->type.kind, column->i64[row]);
    sqlite3_result_text(result, text->str, (int)text->len, SQLITE_STATIC);
}

static int give_value(sqlite3_vtab_cursor *cursor, sqlite3_context *result, int index)
{
    Source *source = (Source *)cursor;
    const RouxColumn *column = &source->columns[index];
    size_t row = source->row;
    if (!roux_column_has_value(column, row))
        return SQLITE_OK; /* the result starts as NULL */

    RouxKind kind = column->type.kind;
    if (roux_kind_has_bytes(kind))
        give_bytes(result, column, row);
    else if (kind == ROUX_INTEGER || kind == ROUX_BOOLEAN)
        sqlite3_result_int64(result, column->i64[row]);
    else if (kind != ROUX_DOUBLE)
        give_time(result, column, row, source->times[index]);
    else if (isnan(column->f64[row]))
        return refuse_nan(source, index);
    else
        sqlite3_result_double(result, column->f64[row]);
    return SQLITE_OK;
}

/* With no xCreate, the table exists as long as the module does, and the schema is untouched. */
static const sqlite3_module source_module = {
    .xConnect = connect_table,
    .xDisconnect = disconnect_table,
    .xBestIndex = plan_scan,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_scan,
    .xNext = next_row,
    .xEof = at_end,
    .xColumn = give_value,
};

bool roux_sqlite_insert(RouxSqlite *self, const char *schema, const char *name, RouxReader *rows,
                        RouxError **err)
{
    g_autoptr(GPtrArray) times = g_ptr_array_new_with_free_func(roux_string_free);
    for (size_t i = 0; i < rows->schema->n_fields; i++)
        g_ptr_array_add(times, g_string_new(NULL));
    Source source = {.reader = rows, .times = (GString **)times->pdata};

    g_autofree char *sql =
        ROUX_SQLITE_SQL("INSERT INTO %T SELECT * FROM " SOURCE_TABLE, schema, name);
    bool ok = sqlite3_create_module(self->db, SOURCE_TABLE, &source_module, &source) == SQLITE_OK &&
              sqlite3_exec(self->db, sql, NULL, NULL, NULL) == SQLITE_OK;
    if (source.error)
        roux_error_take(err, source.error);
    else if (!ok)
        roux_sqlite_fail(self, err);

    sqlite3_create_module(self->db, SOURCE_TABLE, NULL, NULL);
    return ok;
}

char *roux_sqlite_create_sql(const char *schema, const char *name, const RouxSchema *columns,
                             RouxError **err)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    roux_sql_append(sql, &roux_sqlite_dialect, "CREATE TABLE %T ", schema, name);
    if (!roux_sql_columns(sql, &roux_sqlite_dialect, columns, err))
        return NULL;
    return g_string_free(g_steal_pointer(&sql), false);
}

bool roux_sqlite_load_temporary(RouxConn *conn, const char *name, RouxReader *rows, RouxError **err)
{
    RouxSqlite *self = (RouxSqlite *)conn;
    g_autofree char *create = roux_sqlite_create_sql("temp", name, rows->schema, err);
    if (!create || !roux_sqlite_begin_step(self, err))
        return false;
    bool ok =
        roux_sqlite_run_take(self, ROUX_SQLITE_SQL("DROP TABLE IF EXISTS temp.%I", name), err) &&
        roux_sqlite_run(self, create, err) && roux_sqlite_insert(self, "temp", name, rows, err);
    if (!roux_sqlite_end_step(self, ok, err))
        return false;
    g_hash_table_add(self->temporaries, g_ascii_strdown(name, -1));
    return true;
}
