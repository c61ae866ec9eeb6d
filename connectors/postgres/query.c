#include "connectors/postgres/query.h"

#include "connectors/postgres/decode.h"
#include "connectors/postgres/lock.h"

typedef struct {
    RouxReader base;
    RouxPg *pg;
    char *sql;
    RouxBuilder *builder; /* made with the first result */
    bool running;
    bool delivered; /* the builder's rows have been handed out */
} QueryReader;

/* Around a statement */

/* A read-only transaction that has taken its snapshot cannot be set to write. Within the user's own
 * transaction, a savepoint contains a failure. */
static bool begin_statement(RouxPg *pg, RouxError **err)
{
    if (pg->read_only)
        return roux_pg_run(pg, "BEGIN ISOLATION LEVEL READ COMMITTED, READ ONLY; SELECT", err) ||
               roux_pg_roll_back(pg);
    return !pg->in_user_transaction || roux_pg_run(pg, "SAVEPOINT roux_statement", err);
}

static void undo_statement(RouxPg *pg)
{
    pg->running_user_sql = false;
    if (!pg->in_user_transaction || PQtransactionStatus(pg->server) == PQTRANS_IDLE ||
        !roux_pg_clean_up(pg, "ROLLBACK TO roux_statement; RELEASE roux_statement"))
        roux_pg_roll_back(pg);
}

static bool setting_starts_with(const RouxPg *pg, const char *name, const char *expected)
{
    const char *value = PQparameterStatus(pg->server, name);
    return !value || g_str_has_prefix(value, expected);
}

static bool check_fixed_settings(RouxPg *pg, RouxError **err)
{
    if (setting_starts_with(pg, "client_encoding", "UTF8") &&
        setting_starts_with(pg, "standard_conforming_strings", "on") &&
        setting_starts_with(pg, "DateStyle", "ISO"))
        return true;
    roux_pg_clean_up(pg, ROUX_PG_FIXED_SETTINGS);
    return roux_error_set(err, ROUX_ERROR_SQL,
                          "client_encoding, standard_conforming_strings and the ISO DateStyle "
                          "cannot be changed: Roux depends on them");
}

static bool note_isolation(RouxPg *pg, RouxError **err)
{
    g_autoptr(PGresult) level = roux_pg_fetch(pg, "SHOW default_transaction_isolation", err);
    if (level)
        pg->user_isolation = strcmp(PQgetvalue(level, 0, 0), "read committed") != 0;
    return level != NULL;
}

static bool end_statement(RouxPg *pg, const char *tag, RouxError **err)
{
    /* After one of these, our savepoint is gone or has one of the user's on top of it. */
    static const char *const moves_savepoints[] = {"SAVEPOINT", "RELEASE", "ROLLBACK", "COMMIT",
                                                   NULL};
    pg->running_user_sql = false;
    /* Rows that a statement has changed in a stage are not frozen. */
    for (guint i = 0; !g_str_has_prefix(tag, "SELECT") && i < pg->outputs->len; i++)
        ((RouxPgOutput *)pg->outputs->pdata[i])->staged.frozen = false;
    bool had_savepoint = pg->in_user_transaction;
    bool is_open = PQtransactionStatus(pg->server) == PQTRANS_INTRANS;
    pg->in_user_transaction = is_open && !pg->read_only;
    /* Before version 16, a query can still reset transaction_read_only, or make a large object. */
    if (is_open && pg->read_only)
        roux_pg_clean_up(pg, pg->is_for_role && g_str_has_prefix(tag, "SELECT") ? "ROLLBACK"
                                                                                : "COMMIT");
    else if (is_open && had_savepoint && !g_strv_contains(moves_savepoints, tag))
        roux_pg_clean_up(pg, "RELEASE roux_statement");
    return check_fixed_settings(pg, err) && (strcmp(tag, "SET") != 0 || note_isolation(pg, err));
}

/* Rows */

static bool fail(QueryReader *reader, RouxError **err)
{
    roux_pg_blame(reader->pg, "", reader->sql, err);
    roux_pg_abandon(reader->pg);
    undo_statement(reader->pg);
    reader->running = false;
    return false;
}

static bool take_last_result(QueryReader *reader, PGresult *result, RouxError **err)
{
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT || status == PGRES_COPY_BOTH) {
        roux_error_set(err, ROUX_ERROR_SQL, "COPY cannot use STDIN or STDOUT here");
        roux_error_hint(err, "Use a SELECT to read rows, and a sync recipe to load a file.");
        roux_error_sql(err, reader->sql, -1);
        return fail(reader, err);
    }
    /* The commit can still fail. */
    PGresult *none = NULL;
    if (!roux_pg_next(reader->pg, &none, err))
        return fail(reader, err);
    PQclear(none);
    reader->running = false;
    return end_statement(reader->pg, PQcmdStatus(result), err);
}

static void adopt_schema(QueryReader *reader, const PGresult *result)
{
    g_autoptr(RouxSchema) schema = roux_pg_result_schema(result);
    reader->builder = roux_builder_new(schema);
    reader->base.schema = reader->builder->schema;
    for (size_t i = 0; i < schema->n_fields; i++)
        reader->base.unsettled |= schema->fields[i].inferred;
}

static bool read_batch(QueryReader *reader, RouxError **err)
{
    do {
        g_autoptr(PGresult) result = NULL;
        if (!roux_pg_next(reader->pg, &result, err))
            return fail(reader, err);
        if (!reader->builder)
            adopt_schema(reader, result);
        if (PQresultStatus(result) != PGRES_SINGLE_TUPLE)
            return take_last_result(reader, result, err);
        if (!roux_pg_decode_row(reader->builder, result, err))
            return fail(reader, err);
    } while (!roux_builder_is_full(reader->builder));
    return true;
}

static RouxRead query_next(RouxReader *base, const RouxBatch **batch, RouxError **err)
{
    QueryReader *reader = (QueryReader *)base;
    if (reader->delivered) {
        roux_builder_reset(reader->builder);
        if (reader->running && !read_batch(reader, err))
            return ROUX_READ_FAILED;
    }
    reader->delivered = true;
    if (roux_builder_rows(reader->builder) == 0)
        return ROUX_READ_END;
    *batch = roux_pg_decode_finish(reader->builder, err);
    return *batch ? ROUX_READ_BATCH : ROUX_READ_FAILED;
}

static void query_close(RouxReader *base)
{
    QueryReader *reader = (QueryReader *)base;
    if (reader->running)
        fail(reader, NULL);
    roux_builder_free(reader->builder);
    g_free(reader->sql);
    g_free(reader);
}

RouxReader *roux_pg_query(RouxConn *conn, const char *sql, RouxError **err)
{
    RouxPg *pg = (RouxPg *)conn;
    if (!begin_statement(pg, err))
        return NULL;
    QueryReader *reader = g_new(QueryReader, 1);
    *reader = (QueryReader){.base = {.next = query_next, .close = query_close},
                            .pg = pg,
                            .sql = g_strdup(sql),
                            .running = true};
    pg->running_user_sql = true;
    /* Reading a batch ahead lets a short statement end, and commit, before anyone can close it. */
    if (roux_pg_send(pg, sql, err)) {
        PQsetSingleRowMode(pg->server);
        if (read_batch(reader, err))
            return &reader->base;
    }
    query_close(&reader->base);
    return NULL;
}
