/* One row of a file, still as text. */
#ifndef ROUX_FILES_RECORD_H
#define ROUX_FILES_RECORD_H

#include <string.h>

#include "connectors/files/lines.h"

typedef struct {
    uint32_t column;
    uint32_t offset, length; /* in the record's bytes */
    bool is_string;          /* JSON quoted it, so it is no number */
} RouxRecordCell;

/* Zeroed, it is empty. */
typedef struct {
    RouxRecordCell *cells; /* a NULL has none */
    size_t n_cells, cell_capacity;
    char *bytes;
    size_t n_bytes, byte_capacity;
    RouxLine source;  /* as it stands in the file */
    RouxError *fault; /* why it is no good row; the rows after it can still be read */
} RouxRecord;

void roux_record_clear(RouxRecord *record);
/* Room for one more cell. The limits on lines and columns bound it. */
void roux_record_grow(RouxRecord *record, size_t n_bytes);

static inline void roux_record_reset(RouxRecord *record)
{
    record->n_cells = record->n_bytes = 0;
    if (record->fault)
        g_clear_pointer(&record->fault, roux_error_free);
}

static inline RouxRecordCell *roux_record_add(RouxRecord *record, size_t column, const void *bytes,
                                              size_t length)
{
    if (record->n_cells == record->cell_capacity ||
        record->n_bytes + length >= record->byte_capacity)
        roux_record_grow(record, length);
    RouxRecordCell *cell = &record->cells[record->n_cells++];
    *cell = (RouxRecordCell){(uint32_t)column, (uint32_t)record->n_bytes, (uint32_t)length, false};
    record->n_bytes += length;
    memcpy(record->bytes + cell->offset, bytes, length);
    return cell;
}

static inline const char *roux_record_text(const RouxRecord *record, const RouxRecordCell *cell)
{
    return record->bytes + cell->offset;
}

#endif
