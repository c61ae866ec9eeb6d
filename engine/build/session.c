#include "build/session.h"

#include "base/calendar.h"
#include "base/reader.h"
#include "base/type.h"
#include "base/value.h"
#include "build/guard.h"

struct RouxLease {
    RouxConn *conn;
    bool spoilt;
    GHashTable *loaded_files; /* RouxDataset to RouxSchema */
};

const RouxFlow *roux_session_flow(const RouxSession *session)
{
    return roux_warehouse_flow(session->warehouse);
}

void roux_session_clear(RouxSession *session, bool failed)
{
    const GPtrArray *connections = roux_session_flow(session)->connections;
    for (size_t i = 0; session->leases && i < connections->len; i++) {
        RouxLease *lease = &session->leases[i];
        if (!lease->conn)
            continue;
        roux_warehouse_return(session->warehouse, connections->pdata[i], lease->conn,
                              !failed && !lease->spoilt);
        g_hash_table_unref(lease->loaded_files);
    }
    g_clear_pointer(&session->leases, g_free);
    g_clear_pointer(&session->rejects, g_ptr_array_unref);
    g_clear_pointer(&session->scratch, g_ptr_array_unref);
    g_clear_pointer(&session->glob_parts, g_strfreev);
    g_clear_pointer(&session->file_types, roux_schema_free);
}

RouxConn *roux_session_conn(RouxSession *session, const RouxConnection *connection,
                            RouxAccess access, RouxError **err)
{
    if (!session->leases)
        session->leases = g_new0(RouxLease, roux_session_flow(session)->connections->len);
    RouxLease *lease = &session->leases[connection->index];
    if (!lease->conn) {
        lease->conn =
            roux_warehouse_borrow(session->warehouse, connection, access, session->monitor, err);
        if (!lease->conn) {
            roux_guard_conceal(session, "connection", connection->name, err);
            return NULL;
        }
        lease->conn->now_us = session->now_us;
        lease->loaded_files =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)roux_schema_free);
    }
    return lease->conn;
}

void roux_session_spoil(RouxSession *session, const RouxConnection *connection)
{
    session->leases[connection->index].spoilt = true;
}

bool roux_session_check_dataset(const RouxSession *session, const RouxDataset *dataset,
                                RouxError **err)
{
    const RouxRecipe *recipe = session->recipe;
    if (!recipe || dataset->producer == recipe || session->is_checking ||
        roux_recipe_reads(recipe, dataset))
        return true;
    roux_error_set(err, ROUX_ERROR_SCRIPT, "dataset \"%s\" is not an input of this recipe",
                   dataset->name);
    return roux_error_hint(err, "Add it to the recipe's \"inputs\" in flow.lua or, to write it, to "
                                "its \"outputs\".");
}

bool roux_session_check_built(RouxSession *session, const RouxDataset *dataset, RouxError **err)
{
    g_auto(RouxEntry) entry = {0};
    if (!dataset->producer)
        return true;
    if (!roux_warehouse_entry(session->warehouse, dataset, session->monitor, &entry, err))
        return false;
    if (entry.exists)
        return true;
    roux_error_set(err, ROUX_ERROR_NOT_FOUND, "dataset \"%s\" has not been built", dataset->name);
    return roux_error_hint(err, "Run \"roux build %s\" first.", dataset->name);
}

RouxStage *roux_session_stage(const RouxSession *session, const RouxDataset *dataset)
{
    guint index;
    bool is_output = session->stages && g_ptr_array_find(session->recipe->outputs, dataset, &index);
    return is_output ? &session->stages[index] : NULL;
}

bool roux_session_locate(RouxSession *session, const RouxDataset *dataset, RouxPlace *place,
                         RouxError **err)
{
    const RouxStage *stage = roux_session_stage(session, dataset);
    if (stage && !stage->name) {
        roux_error_set(err, ROUX_ERROR_SCRIPT, "output \"%s\" has not been written yet",
                       dataset->name);
        return roux_error_hint(err, "An output can be read only once this run has written it.");
    }
    *place = dataset->place;
    if (stage)
        place->name = stage->name;
    if (roux_session_is_scratch(session, place->name))
        place->schema = NULL;
    return roux_dataset_check_env(dataset, err);
}

bool roux_catalog_may_hide(const RouxDialect *dialect, const RouxDataset *dataset)
{
    return dataset->producer && dialect->catalog_prefix &&
           g_str_has_prefix(dataset->place.name, dialect->catalog_prefix);
}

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

typedef struct {
    RouxConn *conn;
    const char *table;
    RouxSchema *schema; /* of what was loaded */
} Loading;

static bool load_rows_take(void *data, RouxReader *rows, RouxError **err)
{
    Loading *loading = data;
    bool loaded = roux_conn_load_temporary(loading->conn, loading->table, rows, err);
    loading->schema = loaded ? roux_schema_copy(rows->schema) : NULL;
    roux_reader_close(rows);
    return loaded;
}

bool roux_session_load_file(RouxSession *session, const RouxConnection *connection,
                            const RouxDataset *file, const char *table, RouxError **err)
{
    Loading loading = {roux_session_conn(session, connection, session->access, err), table, NULL};
    if (!loading.conn)
        return false;
    /* An output may have been written again. */
    if (roux_session_loaded_schema(session, connection, file) && !roux_session_stage(session, file))
        return true;
    if (!roux_session_feed(session, file, NULL, load_rows_take, &loading, err))
        return false;
    g_hash_table_insert(session->leases[connection->index].loaded_files, (RouxDataset *)file,
                        loading.schema);
    return true;
}

const RouxSchema *roux_session_loaded_schema(const RouxSession *session,
                                             const RouxConnection *connection,
                                             const RouxDataset *file)
{
    return g_hash_table_lookup(session->leases[connection->index].loaded_files, file);
}

const char *roux_session_load_scratch(RouxSession *session, const RouxConnection *connection,
                                      RouxReader *rows, RouxError **err)
{
    RouxConn *conn = roux_session_conn(session, connection, session->access, err);
    if (!conn)
        return NULL;
    g_autofree char *table =
        g_strdup_printf("_roux_rows_%u", session->scratch ? session->scratch->len + 1 : 1);
    roux_session_claim_scratch(session, connection, table);
    return roux_conn_load_temporary(conn, table, rows, err)
               ? session->scratch->pdata[session->scratch->len - 1]
               : NULL;
}

void roux_session_claim_scratch(RouxSession *session, const RouxConnection *connection,
                                const char *table)
{
    if (!session->scratch)
        session->scratch = g_ptr_array_new_with_free_func(g_free);
    if (!roux_session_is_scratch(session, table))
        g_ptr_array_add(session->scratch, g_strdup(table));
    roux_session_spoil(session, connection); /* closing it is what frees the table's space */
}

void roux_session_suggest_type(RouxSession *session, const char *column, RouxType type)
{
    if (!session->file_types)
        session->file_types = roux_schema_new();
    roux_schema_add(session->file_types, column, type);
    roux_session_forget_files(session);
}

void roux_session_forget_files(RouxSession *session)
{
    for (size_t i = 0; i < roux_session_flow(session)->connections->len; i++)
        if (session->leases[i].conn)
            g_hash_table_remove_all(session->leases[i].loaded_files);
}

bool roux_session_is_scratch(const RouxSession *session, const char *table)
{
    return session->scratch &&
           g_ptr_array_find_with_equal_func(session->scratch, table, g_str_equal, NULL);
}

const json_t *roux_session_variable(RouxSession *session, const char *name, RouxError **err)
{
    const json_t *value = roux_flow_variable(roux_session_flow(session), name, err);
    if (!value && err && roux_guarded_role(session)) /* it may suggest a secret's name */
        g_clear_pointer(&(*err)->hint, g_free);
    roux_fingerprint_note_variable(session->fingerprint, name, value);
    bool is_usable = value && roux_check_env_is_set(value, err) &&
                     roux_guard_check_variable(session, name, value, err);
    return is_usable ? value : NULL;
}

RouxValue roux_session_today(RouxSession *session)
{
    roux_fingerprint_note_date(session->fingerprint, session->now_us);
    return roux_value_i64(ROUX_DATE, roux_date_of(session->now_us));
}

bool roux_session_use_udf(RouxSession *session, const RouxUdf *udf, RouxError **err)
{
    if (!roux_udf_prepare(udf, session->monitor, err))
        return false;
    roux_fingerprint_note_udf(session->fingerprint, udf);
    return true;
}
