#include "build/ledger.h"

bool roux_entries_read(RouxConn *conn, const RouxPlace *places, size_t n, RouxEntry *entries,
                       RouxError **err)
{
    g_autofree RouxLedgerRow *rows = g_new0(RouxLedgerRow, n);
    bool read = roux_conn_read_ledger(conn, places, n, rows, err);
    for (size_t i = 0; i < n; i++) {
        RouxLedgerRow *row = &rows[i];
        /* A record that cannot be read is as good as none: the output is built again. */
        json_t *record = read && row->build_id ? json_loads(row->record, 0, NULL) : NULL;
        entries[i] =
            (RouxEntry){row->exists, row->format, record ? g_strdup(row->build_id) : NULL, record};
        roux_ledger_row_clear(row);
    }
    return read;
}

bool roux_entries_publish(RouxConn *conn, const RouxPlace *places, const RouxEntry *entries,
                          size_t n, RouxError **err)
{
    g_autofree RouxLedgerRow *rows = g_new(RouxLedgerRow, n);
    for (size_t i = 0; i < n; i++)
        rows[i] = (RouxLedgerRow){true, ROUX_LEDGER_FORMAT, g_strdup(entries[i].build_id),
                                  json_dumps(entries[i].record, JSON_COMPACT)};
    bool published = roux_conn_publish(conn, places, rows, n, err);
    for (size_t i = 0; i < n; i++)
        roux_ledger_row_clear(&rows[i]);
    return published;
}

bool roux_entry_check_format(const RouxEntry *entry, const char *dataset, RouxError **err)
{
    if (entry->format <= ROUX_LEDGER_FORMAT)
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED,
                   "the ledger holds \"%s\" in format %d, which is newer than this Roux's (%d)",
                   dataset, entry->format, ROUX_LEDGER_FORMAT);
    return roux_error_hint(err, "Upgrade Roux.");
}

RouxEntry roux_entry_copy(const RouxEntry *entry)
{
    return (RouxEntry){entry->exists, entry->format, g_strdup(entry->build_id),
                       json_incref(entry->record)};
}

void roux_entry_clear(RouxEntry *entry)
{
    g_free(entry->build_id);
    json_decref(entry->record);
    *entry = (RouxEntry){0};
}
