#include "connectors/events/tables.h"

#include "connectors/events/conn.h"
#include "connectors/leaves/spread.h"

RouxEventTable *roux_events_open_table(const RouxConnSettings *settings, const char *name,
                                       RouxMonitor *monitor, RouxError **err)
{
    g_autofree char *dir = roux_events_dir(settings);
    RouxFleet fleet = roux_fleet_of(settings);
    return fleet.n_leaves ? roux_spread_table_open(&fleet, dir, name, monitor, err)
                          : roux_event_table_open(dir, name, err);
}

char **roux_events_table_names(const RouxConnSettings *settings, RouxMonitor *monitor)
{
    g_autofree char *dir = roux_events_dir(settings);
    RouxFleet fleet = roux_fleet_of(settings);
    return fleet.n_leaves ? roux_spread_tables_list(&fleet, monitor) : roux_event_store_list(dir);
}

RouxEventTable *roux_events_table(RouxEventsConn *self, const char *name, RouxError **err)
{
    RouxEventWriter *writer = g_hash_table_lookup(self->writers, name);
    if (writer)
        return roux_event_writer_table(writer, err);
    RouxEventTable *table = g_hash_table_lookup(self->tables, name);
    if (!table || table->remote || !roux_event_table_is_current(table)) {
        g_hash_table_remove(self->tables, name);
        table = roux_events_open_table(self->settings, name, self->base.monitor, err);
        if (!table)
            return NULL;
        g_hash_table_insert(self->tables, g_strdup(name), table);
    }
    return roux_event_table_ref(table);
}
