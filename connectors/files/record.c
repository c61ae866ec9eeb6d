#include "connectors/files/record.h"

void roux_record_clear(RouxRecord *record)
{
    roux_error_free(record->fault);
    g_free(record->cells);
    g_free(record->bytes);
    *record = (RouxRecord){0};
}

void roux_record_grow(RouxRecord *record, size_t n_bytes)
{
    if (record->n_cells == record->cell_capacity) {
        record->cell_capacity = 2 * (record->n_cells + 1);
        record->cells = g_renew(RouxRecordCell, record->cells, record->cell_capacity);
    }
    if (record->n_bytes + n_bytes >= record->byte_capacity) {
        record->byte_capacity = 2 * (record->n_bytes + n_bytes + 1);
        record->bytes = g_realloc(record->bytes, record->byte_capacity);
    }
}
