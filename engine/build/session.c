#include "build/session.h"

#include "base/calendar.h"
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

RouxSession roux_session_beside(const RouxSession *base, RouxAccess access)
{
    return (RouxSession){base->warehouse, base->monitor, access, .now_us = base->now_us};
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
    if (!value && roux_guarded_role(session)) /* it may suggest a secret's name */
        roux_error_replace_hint(err, NULL);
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
