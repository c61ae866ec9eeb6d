/* How a session reads a dataset, and keeps count of its rows and its rejects. */
#include "base/reader.h"
#include "base/type.h"
#include "build/guard.h"
#include "build/session.h"

static bool count_moved(void *data, const RouxBatch *batch, RouxError **err)
{
    RouxSession *session = data;
    session->monitor->rows_moved += (int64_t)batch->n_rows;
    return roux_monitor_check(session->monitor, err);
}

static bool count_fetched(void *data, const RouxBatch *batch, RouxError **err)
{
    ((RouxSession *)data)->rows_fetched += (int64_t)batch->n_rows;
    return count_moved(data, batch, err);
}

RouxReader *roux_session_count_take(RouxSession *session, RouxReader *rows)
{
    return roux_reader_watch_take(rows, count_fetched, session);
}

typedef struct {
    const RouxDataset *dataset;
    RouxReader *rows; /* NULL until the read has ended */
} Rejects;

static void rejects_free(void *data)
{
    Rejects *rejects = data;
    roux_reader_close(rejects->rows);
    g_free(rejects);
}

static RouxReader **slot_for_rejects(RouxSession *session, const RouxDataset *dataset)
{
    if (!session->rejects)
        session->rejects = g_ptr_array_new_with_free_func(rejects_free);
    Rejects *rejects = g_new(Rejects, 1);
    *rejects = (Rejects){.dataset = dataset};
    g_ptr_array_add(session->rejects, rejects);
    return &rejects->rows;
}

bool roux_session_take_rejects(RouxSession *session, RouxSpool *all, RouxError **err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; session->rejects && i < session->rejects->len; i++) {
        Rejects *rejects = session->rejects->pdata[i];
        g_autoptr(RouxReader) rows = g_steal_pointer(&rejects->rows);
        if (rows && g_hash_table_add(seen, (RouxDataset *)rejects->dataset) &&
            !roux_spool_add_all(all, rows, err))
            return false;
    }
    return true;
}

/* A file holds no types, so one that Roux wrote is read with those that it was written with. */
static bool find_written_types(RouxSession *session, const RouxDataset *file, RouxSchema **types,
                               RouxError **err)
{
    const RouxStage *stage = roux_session_stage(session, file);
    g_auto(RouxEntry) entry = {0};
    if (stage) {
        *types = roux_schema_copy(stage->schema);
        return true;
    }
    if (file->producer &&
        !roux_warehouse_entry(session->warehouse, file, session->monitor, &entry, err))
        return false;
    const json_t *fields = json_object_get(entry.record, "types");
    *types = fields ? roux_schema_from_json(fields, err) : NULL;
    return !fields || *types;
}

static RouxReader *read_file(RouxSession *session, RouxConn *conn, const RouxDataset *file,
                             RouxReadRequest request, RouxError **err)
{
    g_autoptr(RouxSchema) written = NULL;
    if (!find_written_types(session, file, &written, err))
        return NULL;
    if (written)
        request.types = written;
    request.as_written = written != NULL;
    request.parts = file == session->glob && !session->is_checking ? session->glob_parts : NULL;
    request.suggested_types = session->file_types;
    request.rejects = slot_for_rejects(session, file);
    return roux_reader_watch_take(roux_conn_read(conn, &request, err), count_moved, session);
}

static RouxReader *read_table(RouxSession *session, RouxConn *conn, const RouxDataset *table,
                              RouxReadRequest request, RouxError **err)
{
    if (!request.place.schema && roux_catalog_may_hide(conn->dialect, table))
        request.place.schema = conn->default_schema;
    return roux_session_count_take(session, roux_conn_scan(conn, &request, err));
}

RouxReader *roux_session_read(RouxSession *session, const RouxDataset *dataset,
                              RouxReadRequest request, RouxError **err)
{
    if (!roux_session_check_dataset(session, dataset, err) ||
        !roux_guard_check_dataset(session, dataset, err) ||
        !roux_session_locate(session, dataset, &request.place, err))
        return NULL;
    RouxConn *conn = roux_session_conn(session, dataset->connection, ROUX_ACCESS_LOOK, err);
    RouxReader *rows = NULL;
    if (conn && conn->dialect)
        rows = read_table(session, conn, dataset, request, err);
    else if (conn)
        rows = read_file(session, conn, dataset, request, err);
    if (!rows)
        roux_declaration_blame(dataset->declaration, NULL, err);
    return roux_guard_rows_take(session, dataset, rows, err);
}

bool roux_session_feed(RouxSession *session, const RouxDataset *dataset, const RouxSchema *types,
                       RouxConsumer consume_take, void *data, RouxError **err)
{
    for (bool hopeful = true;; hopeful = false) {
        g_autoptr(RouxError) error = NULL;
        int64_t rows_before = session->monitor->rows_moved;
        RouxReadRequest request = {.types = types, .hopeful = hopeful};
        RouxReader *rows = roux_session_read(session, dataset, request, &error);
        if (rows && consume_take(data, rows, &error))
            return true;
        if (!hopeful || error->code != ROUX_ERROR_RESTART)
            return roux_error_take(err, g_steal_pointer(&error));
        session->monitor->rows_moved = rows_before;
    }
}
