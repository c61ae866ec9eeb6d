/* Finding the tables that a statement names. */
#include "connectors/events/conn.h"

RouxEventTable *roux_events_table(RouxEventsConn *self, const char *name, RouxError **err)
{
    RouxEventWriter *writer = g_hash_table_lookup(self->writers, name);
    if (writer)
        return roux_event_writer_table(writer, err);
    RouxEventTable *table = g_hash_table_lookup(self->tables, name);
    if (!table || !roux_event_table_is_current(table)) {
        g_hash_table_remove(self->tables, name);
        table = roux_event_table_open(self->dir, name, err);
        if (!table)
            return NULL;
        g_hash_table_insert(self->tables, g_strdup(name), table);
    }
    return roux_event_table_ref(table);
}
