#include "build/ledger.h"

#include "base/text.h"

static bool is_same_name(const char *a, const char *b, bool ignoring_case)
{
    if (!ignoring_case || g_str_equal(a, b))
        return g_str_equal(a, b);
    g_autofree char *folded_a = roux_fold_case(a), *folded_b = roux_fold_case(b);
    return g_str_equal(folded_a, folded_b);
}

/* A column is looked for where Roux put it first, so that a wide table costs one pass. */
static bool has_columns(char **columns, const json_t *fields, bool ignoring_case)
{
    size_t n_columns = g_strv_length(columns);
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(fields, i), "name"));
        bool found = !name;
        for (size_t j = 0; !found && j < n_columns; j++)
            found = is_same_name(columns[(i + j) % n_columns], name, ignoring_case);
        if (!found)
            return false;
    }
    return true;
}

/* Only the kind and the column names count: they survive a dump, a copy and others' additions. */
static bool is_as_recorded(const RouxConn *conn, const RouxLedgerRow *row, const json_t *record)
{
    const json_t *fields = json_object_get(record, "types");
    if (!row->exists || !fields || row->format > ROUX_LEDGER_FORMAT)
        return true;
    bool was_view = !json_object_get(record, "rows");
    bool ignoring_case = conn->dialect && conn->dialect->names_ignore_case;
    return row->is_view == was_view &&
           (!row->columns || has_columns(row->columns, fields, ignoring_case));
}

static RouxEntry entry_of(const RouxConn *conn, const RouxLedgerRow *row)
{
    /* A record that cannot be read is as good as none: the output is built again. */
    g_autoptr(json_t) record = row->record ? json_loads(row->record, 0, NULL) : NULL;
    if (row->replaced || !is_as_recorded(conn, row, record))
        return (RouxEntry){.exists = true, .replaced = true};
    RouxEntry entry = {.exists = row->exists, .format = row->format};
    if (record && row->build_id) {
        entry.build_id = g_strdup(row->build_id);
        entry.record = g_steal_pointer(&record);
    }
    return entry;
}

bool roux_entries_read(RouxConn *conn, const RouxPlace *places, size_t n, RouxEntry *entries,
                       RouxError **err)
{
    g_autofree RouxLedgerRow *rows = g_new0(RouxLedgerRow, n);
    bool read = roux_conn_read_ledger(conn, places, n, rows, err);
    for (size_t i = 0; i < n; i++) {
        entries[i] = read ? entry_of(conn, &rows[i]) : (RouxEntry){0};
        roux_ledger_row_clear(&rows[i]);
    }
    return read;
}

bool roux_entries_publish(RouxConn *conn, const RouxPlace *places, const RouxEntry *entries,
                          size_t n, RouxError **err)
{
    g_autofree RouxLedgerRow *rows = g_new(RouxLedgerRow, n);
    for (size_t i = 0; i < n; i++)
        rows[i] = (RouxLedgerRow){.format = ROUX_LEDGER_FORMAT,
                                  .build_id = g_strdup(entries[i].build_id),
                                  .record = json_dumps(entries[i].record, JSON_COMPACT)};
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
                       json_incref(entry->record), entry->replaced};
}

void roux_entry_clear(RouxEntry *entry)
{
    g_free(entry->build_id);
    json_decref(entry->record);
    *entry = (RouxEntry){0};
}
