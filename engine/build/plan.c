#include "build/plan.h"

#include <string.h>

#include "base/hash.h"
#include "base/reader.h"
#include "base/render.h"
#include "base/script_file.h"
#include "build/statement.h"

static bool hash_rows(void *checksum, const RouxBatch *batch, G_GNUC_UNUSED RouxError **err)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t row = 0; row < batch->n_rows; row++) {
        roux_render_csv_row(g_string_truncate(line, 0), batch, row, (RouxCsvStyle){',', '"'});
        g_checksum_update(checksum, (const guchar *)line->str, (gssize)line->len);
    }
    return true;
}

/* The same answer from another server is not the same table. */
static char *measure_table(RouxSession *session, const RouxDataset *source, RouxError **err)
{
    const RouxConnection *connection = source->connection;
    RouxQuery query = {.sql = roux_declaration_source(source->declaration, "version"),
                       .connection = connection->name};
    RouxBound *bound = roux_session_bind(session, &query, NULL, ROUX_BIND_UNWATCHED, err);
    g_autoptr(RouxReader) rows = roux_session_run_take(session, bound, err);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    if (!rows || !roux_reader_drain(rows, hash_rows, checksum, err))
        return NULL;
    g_autofree char *address = roux_connection_address(connection);
    g_autofree char *all = g_strjoin("\n", g_checksum_get_string(checksum), address,
                                     connection->settings.schema, NULL);
    return roux_hash(all, strlen(all));
}

static char *measure(void *base, const RouxDataset *source, RouxError **err)
{
    RouxSession session = roux_session_beside(base, ROUX_ACCESS_LOOK);
    RouxConn *conn = roux_session_conn(&session, source->connection, session.access, err);
    char *version = NULL;
    if (conn && roux_dataset_check_env(source, err))
        version = json_object_get(source->place.options, "version")
                      ? measure_table(&session, source, err)
                      : roux_conn_version(conn, &source->place, err);
    roux_session_clear(&session, !version);
    if (!version) {
        roux_declaration_blame(source->declaration, "file", err);
        roux_error_wrap(err, "input \"%s\"", source->name);
    }
    return version;
}

static bool version_of_source(const RouxSession *base, const RouxDataset *source, char **version,
                              RouxError **err)
{
    if (roux_connection_has_sql(source->connection) &&
        !roux_connection_holds_events(source->connection) &&
        !json_object_get(source->place.options, "version"))
        return true;
    *version =
        g_strdup(roux_warehouse_version(base->warehouse, source, measure, (void *)base, err));
    return *version != NULL;
}

bool roux_plan_version(const RouxSession *base, const RouxDataset *input, char **version,
                       RouxError **err)
{
    g_auto(RouxEntry) entry = {0};
    if (!input->producer)
        return version_of_source(base, input, version, err);
    if (!roux_warehouse_entry(base->warehouse, input, base->monitor, &entry, err))
        return false;
    if (!entry.exists) {
        roux_error_set(err, ROUX_ERROR_NOT_FOUND, "input \"%s\" has not been built", input->name);
        return roux_error_hint(err, "Run \"roux build %s\" first.", input->name);
    }
    /* A view shows its tables as they are now, so it is rebuilt, with a new id, when they are. */
    *version = g_steal_pointer(&entry.build_id);
    return true;
}

RouxFingerprint *roux_plan_fingerprint(const RouxSession *base, const RouxRecipe *recipe,
                                       RouxError **err)
{
    g_autoptr(RouxFingerprint) fingerprint = roux_fingerprint_new(recipe);
    for (size_t i = 0; i < recipe->n_read_inputs; i++) {
        const RouxDataset *input = recipe->inputs->pdata[i];
        g_autofree char *version = NULL;
        if (json_object_get(recipe->writing.follows, input->name))
            continue;
        if (recipe->declaration->type->writes_events && !input->producer &&
            !roux_connection_has_sql(input->connection))
            version = g_strdup("followed"); /* its type's find_work knows how far it has read */
        else if (!roux_plan_version(base, input, &version, err))
            return NULL;
        roux_fingerprint_note_input(fingerprint, input, version);
    }
    return g_steal_pointer(&fingerprint);
}

static char *read_module(const RouxFlow *flow, const char *path)
{
    return roux_read_script(flow->dir, path, NULL);
}

char *roux_plan_reason(const RouxRecipe *recipe, const RouxEntry *entries,
                       const RouxFingerprint *fingerprint, int64_t now_us, bool of_rows)
{
    size_t n_built = 0;
    for (size_t i = 0; i < recipe->outputs->len; i++) {
        const RouxDataset *output = recipe->outputs->pdata[i];
        if (entries[i].replaced)
            return g_strdup_printf("output %s is not what Roux made", output->name);
        n_built += entries[i].build_id != NULL;
    }
    if (n_built == 0)
        return g_strdup("never built");
    RouxPresent present = {recipe->flow, now_us, read_module, roux_udf_hash};
    /* Rows are not gathered twice for the sake of their rejects. */
    size_t n_outputs = roux_writing_is_incremental(&recipe->writing) ? 1 : recipe->outputs->len;
    for (size_t i = 0; i < n_outputs; i++) {
        const RouxDataset *output = recipe->outputs->pdata[i];
        if (!entries[i].exists || !entries[i].build_id)
            return g_strdup_printf("output %s is missing", output->name);
        const json_t *previous = json_object_get(entries[i].record, "fingerprint");
        char *reason =
            fingerprint ? roux_fingerprint_compare(fingerprint, previous, &present, of_rows) : NULL;
        if (reason)
            return reason;
        /* Outputs on two connections are published one after the other. */
        if (g_strcmp0(entries[i].build_id, entries[0].build_id) != 0)
            return g_strdup("its outputs are from different builds");
    }
    if (roux_options_boolean(roux_recipe_options(recipe), "always", false))
        return g_strdup("it always runs");
    const RouxRecipeType *type = recipe->declaration->type;
    return type->why_stale && !of_rows ? type->why_stale(recipe) : NULL;
}

void roux_plan_inherit(RouxFingerprint *fingerprint, const RouxRecipe *recipe, const json_t *record,
                       int64_t now_us)
{
    RouxPresent present = {recipe->flow, now_us, read_module, roux_udf_hash};
    roux_fingerprint_inherit(fingerprint, json_object_get(record, "fingerprint"), &present);
}
