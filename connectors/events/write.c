#include "connectors/events/write.h"

#include <ftw.h>
#include <stdio.h>

#include "connection/fleet.h"
#include "connectors/events/conn.h"
#include "connectors/events/ledger.h"
#include "eventstore/kinds.h"
#include "eventstore/store/folder.h"

RouxEventWriter *roux_events_writer(RouxConn *conn, const RouxPlace *place)
{
    return g_hash_table_lookup(((RouxEventsConn *)conn)->writers, place->name);
}

RouxStage roux_events_describe_stage(const RouxEventTable *table)
{
    RouxStage stage = {roux_schema_new(), table->n_rows, g_strdup(table->name)};
    for (size_t i = 0; i < table->n_fields; i++)
        roux_schema_add(stage.schema, table->fields[i].name,
                        roux_type(roux_kind_for(table->fields[i].kinds)));
    return stage;
}

bool roux_events_lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err)
{
    RouxEventsConn *self = (RouxEventsConn *)conn;
    g_assert(n == 1); /* a recipe that writes events has one output */
    if (!roux_events_check_writable(self->settings, err))
        return false;
    if (!roux_check_no_leaves(self->settings, "building or dropping a table", err))
        return roux_error_hint(err, "Add events with \"roux events ingest\", or over HTTP.");
    if (places->schema)
        return roux_error_set(err, ROUX_ERROR_USAGE, "an event store has no schemas");
    RouxEventWriter *writer = roux_event_writer_open(self->dir, places->name, conn->monitor, err);
    if (writer)
        g_hash_table_insert(self->writers, g_strdup(places->name), writer);
    return writer != NULL;
}

bool roux_events_stage(G_GNUC_UNUSED RouxConn *conn, const RouxStageRequest *request,
                       G_GNUC_UNUSED RouxStage *stage, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_USAGE, "event table \"%s\" cannot be replaced",
                   request->place.name);
    return roux_error_hint(err, "Add to it with recipe.events.");
}

bool roux_events_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows,
                         G_GNUC_UNUSED size_t n, RouxError **err)
{
    g_autoptr(json_t) state = roux_events_state_of(rows);
    return roux_event_writer_commit(roux_events_writer(conn, places), state, err);
}

void roux_events_unlock(RouxConn *conn)
{
    g_hash_table_remove_all(((RouxEventsConn *)conn)->writers);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *position)
{
    return remove(path);
}

/* Its folder first takes a name that no table has, so that a kill cannot leave half a table. */
bool roux_events_drop(RouxConn *conn, const RouxPlace *place, G_GNUC_UNUSED bool is_view,
                      RouxError **err)
{
    enum { MAX_OPEN_FOLDERS = 4 };
    const RouxEventsConn *self = (RouxEventsConn *)conn;
    g_autofree char *folder = roux_folder_path(self->dir, place->name, NULL);
    g_autofree char *bin = g_build_filename(self->dir, ".dropped-XXXXXX", NULL);
    return (g_mkdtemp(bin) && rename(folder, bin) == 0 &&
            nftw(bin, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0) ||
           roux_error_errno(err, "cannot remove \"%s\"", folder);
}
