#include "outside_connector.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 8 };

static const RouxDialect dialect = {.name = "Outside", .row_limit = {"LIMIT ", ""}};

typedef struct {
    RouxConn conn;
    sqlite3 *db;
} Outside;

static sqlite3 *db_of(const RouxConn *conn)
{
    return ((const Outside *)conn)->db;
}

static bool fail(const RouxConn *conn, const char *sql, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_SQL, "%s", sqlite3_errmsg(db_of(conn)));
    return roux_error_sql(err, sql, sqlite3_error_offset(db_of(conn)));
}

static bool run_take(RouxConn *conn, char *sql, RouxError **err)
{
    bool ok = sqlite3_exec(db_of(conn), sql, NULL, NULL, NULL) == SQLITE_OK || fail(conn, sql, err);
    free(sql);
    return ok;
}
#define RUN(conn, err, ...) run_take(conn, roux_sql_format(&dialect, __VA_ARGS__), err)

/* Reading: a result is one batch, whose first row decides between integer and text. */

typedef struct {
    RouxReader reader;
    RouxSchema *schema;
    RouxBuilder *rows;
    bool was_read;
} Result;

static RouxRead result_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    Result *self = (Result *)reader;
    if (self->was_read || !roux_builder_rows(self->rows))
        return ROUX_READ_END;
    self->was_read = true;
    *batch = roux_builder_finish(self->rows, err);
    return *batch ? ROUX_READ_BATCH : ROUX_READ_FAILED;
}

static void result_close(RouxReader *reader)
{
    Result *self = (Result *)reader;
    roux_builder_free(self->rows);
    roux_schema_free(self->schema);
    free(self);
}

static bool add_row(Result *self, sqlite3_stmt *statement, RouxError **err)
{
    RouxValue row[MAX_COLUMNS];
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *text = (const char *)sqlite3_column_text(statement, i);
        row[i] = text ? roux_value_text(text, strlen(text)) : roux_value_null(roux_type(ROUX_TEXT));
    }
    return roux_builder_add_row(self->rows, row, err);
}

static RouxReader *query(RouxConn *conn, const char *sql, RouxError **err)
{
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(db_of(conn), sql, -1, &statement, NULL) != SQLITE_OK) {
        fail(conn, sql, err);
        return NULL;
    }
    int status = sqlite3_step(statement);
    RouxSchema *schema = roux_schema_new();
    for (int i = 0; i < sqlite3_column_count(statement); i++)
        roux_schema_add(schema, sqlite3_column_name(statement, i),
                        roux_type(sqlite3_column_type(statement, i) == SQLITE_INTEGER ? ROUX_INTEGER
                                                                                      : ROUX_TEXT));
    Result *self = malloc(sizeof *self);
    *self = (Result){
        {schema, false, result_next, result_close}, schema, roux_builder_new(schema), false};
    while (status == SQLITE_ROW && add_row(self, statement, err))
        status = sqlite3_step(statement);
    bool ok = status == SQLITE_DONE || fail(conn, sql, err);
    sqlite3_finalize(statement);
    if (!ok)
        result_close(&self->reader);
    return ok ? &self->reader : NULL;
}

/* Writing: the lock is a transaction, and a stage is a table made within it. */

static bool insert(RouxConn *conn, const char *table, const RouxBatch *batch, size_t row,
                   RouxError **err)
{
    char *sql = roux_sql_format(&dialect, "INSERT INTO %I VALUES", table);
    for (size_t i = 0; sql && i < batch->schema->n_fields; i++) {
        RouxValue value = roux_column_value(&batch->columns[i], row);
        char *start = sql, *literal = roux_sql_literal(&dialect, &value, err);
        sql = literal ? roux_sql_format(&dialect, "%s%s%s%s", start, i ? ", " : " (", literal,
                                        i + 1 == batch->schema->n_fields ? ")" : "")
                      : NULL;
        free(literal);
        free(start);
    }
    return sql && run_take(conn, sql, err);
}

static bool load(RouxConn *conn, const char *kind, const char *table, RouxReader *rows,
                 int64_t *n_rows, RouxError **err)
{
    char *columns = roux_sql_column_list(&dialect, rows->schema, err);
    bool ok = columns && RUN(conn, err, "DROP TABLE IF EXISTS %I; CREATE %s %I %s", table, kind,
                             table, columns);
    free(columns);
    const RouxBatch *batch;
    RouxRead read = ROUX_READ_FAILED;
    while (ok && (read = roux_reader_next(rows, &batch, err)) == ROUX_READ_BATCH)
        for (size_t row = 0; ok && row < batch->n_rows; row++, ++*n_rows)
            ok = insert(conn, table, batch, row, err);
    return ok && read == ROUX_READ_END;
}

static bool load_temporary(RouxConn *conn, const char *name, RouxReader *rows, RouxError **err)
{
    return load(conn, "TEMP TABLE", name, rows, &(int64_t){0}, err);
}

static char *stage_name(const RouxPlace *place)
{
    return roux_sql_format(&dialect, "_roux_stage_%s", place->name);
}

static bool stage(RouxConn *conn, const RouxStageRequest *request, RouxStage *staged,
                  RouxError **err)
{
    RouxReader *own = request->query ? roux_reader_settle_take(query(conn, request->query, err),
                                                               request->types, err)
                                     : NULL;
    RouxReader *rows = request->query ? own : request->rows;
    char *name = stage_name(&request->place);
    int64_t n_rows = 0;
    bool ok = rows && load(conn, "TABLE", name, rows, &n_rows, err);
    if (ok)
        *staged = (RouxStage){roux_schema_copy(rows->schema), n_rows, name};
    else
        free(name);
    roux_reader_close(own);
    return ok;
}

static bool lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err)
{
    (void)places, (void)n;
    return RUN(conn, err, "BEGIN IMMEDIATE");
}

static void unlock(RouxConn *conn)
{
    RUN(conn, NULL, "ROLLBACK");
}

static bool drop(RouxConn *conn, const RouxPlace *place, bool is_view, RouxError **err)
{
    (void)is_view;
    return RUN(conn, err, "DROP TABLE IF EXISTS %I; DELETE FROM _roux_ledger WHERE name = %L",
               place->name, place->name);
}

static bool publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows, size_t n,
                    RouxError **err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < n; i++) {
        RouxValue number = roux_value_i64(ROUX_INTEGER, rows[i].format);
        char *format = roux_value_format(&number), *staged = stage_name(&places[i]);
        ok = drop(conn, &places[i], false, err) &&
             RUN(conn, err, "ALTER TABLE %I RENAME TO %I", staged, places[i].name) &&
             RUN(conn, err, "INSERT INTO _roux_ledger VALUES (%L, %s, %L, %L)", places[i].name,
                 format, rows[i].build_id, rows[i].record);
        free(staged);
        free(format);
    }
    return ok && RUN(conn, err, "COMMIT");
}

static int fill_ledger_row(void *data, int n_columns, char **values, char **names)
{
    (void)n_columns, (void)names;
    RouxLedgerRow *row = data;
    row->exists = true;
    if (values[0]) {
        row->format = (int)strtol(values[0], NULL, 10);
        row->build_id = strdup(values[1]);
        row->record = strdup(values[2]);
    }
    return SQLITE_OK;
}

static bool read_ledger(RouxConn *conn, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                        RouxError **err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < n; i++) {
        char *sql = roux_sql_format(&dialect,
                                    "SELECT format, build_id, record FROM sqlite_schema "
                                    "LEFT JOIN _roux_ledger USING (name) WHERE name = %L",
                                    places[i].name);
        ok = sqlite3_exec(db_of(conn), sql, fill_ledger_row, &rows[i], NULL) == SQLITE_OK ||
             fail(conn, sql, err);
        free(sql);
    }
    return ok;
}

static bool has_ledger(RouxConn *conn, const char *schema, bool *found, RouxError **err)
{
    (void)conn, (void)schema, (void)err;
    return *found = true;
}

static void close_conn(RouxConn *conn)
{
    sqlite3_close(db_of(conn));
    free(conn);
}

static RouxConn *open_conn(const RouxConnSettings *settings, bool create, RouxMonitor *monitor,
                           RouxError **err)
{
    (void)create, (void)monitor;
    Outside *self = malloc(sizeof *self);
    *self = (Outside){.conn = {.dialect = &dialect, .server = dialect.name}};
    char *path = sqlite3_mprintf("%s/%s", settings->base_dir, strchr(settings->url, ':') + 1);
    sqlite3_open(path, &self->db);
    sqlite3_free(path);
    if (RUN(&self->conn, err,
            "CREATE TABLE IF NOT EXISTS _roux_ledger (name, format, build_id, record)"))
        return &self->conn;
    close_conn(&self->conn);
    return NULL;
}

const RouxConnector outside_connector = {
    .struct_size = sizeof(RouxConnector),
    .name = "outside",
    .url_prefixes = (const char *const[]){"outside:", NULL},
    .dialect = &dialect,
    .single_writer = true,
    .open = open_conn,
    .close = close_conn,
    .read_ledger = read_ledger,
    .lock = lock,
    .stage = stage,
    .publish = publish,
    .unlock = unlock,
    .query = query,
    .load_temporary = load_temporary,
    .drop = drop,
    .has_ledger = has_ledger,
};
