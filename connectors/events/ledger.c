#include "connectors/events/ledger.h"

#include "connectors/events/conn.h"
#include "connectors/events/tables.h"

json_t *roux_events_state_of(const RouxLedgerRow *row)
{
    return json_pack("{s{si ss? ss?} sn}", "ledger", "format", row->format, "build_id",
                     row->build_id, "record", row->record, "ingest_id");
}

json_t *roux_events_state_after_ingest(void)
{
    g_autofree char *id = g_uuid_string_random();
    return json_pack("{ss}", "ingest_id", id);
}

static RouxLedgerRow row_of(const json_t *state)
{
    const json_t *ledger = json_object_get(state, "ledger");
    const char *build_id = roux_options_text(ledger, "build_id", NULL);
    const char *ingest_id = roux_options_text(state, "ingest_id", NULL);
    return (RouxLedgerRow){.build_id = g_strdup(build_id && ingest_id ? ingest_id : build_id),
                           .record = g_strdup(roux_options_text(ledger, "record", NULL)),
                           .format = (int)roux_options_integer(ledger, "format", 0),
                           .exists = true};
}

bool roux_events_read_ledger(RouxConn *conn, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                             RouxError **err)
{
    const RouxEventsConn *self = (RouxEventsConn *)conn;
    for (size_t i = 0; i < n; i++) {
        g_autoptr(RouxError) error = NULL;
        g_autoptr(RouxEventTable) table =
            roux_events_open_table(self->settings, places[i].name, conn->monitor, &error);
        if (table)
            rows[i] = row_of(table->state);
        else if (error->code != ROUX_ERROR_NOT_FOUND)
            return roux_error_take(err, g_steal_pointer(&error));
    }
    return true;
}

char **roux_events_list_tables(RouxConn *conn)
{
    return roux_events_table_names(((RouxEventsConn *)conn)->settings, conn->monitor);
}

char *roux_events_version(RouxConn *conn, const RouxPlace *place, RouxError **err)
{
    g_autoptr(RouxEventTable) table = roux_events_table((RouxEventsConn *)conn, place->name, err);
    return table ? g_strdup(table->version) : NULL;
}
