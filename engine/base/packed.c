#include "base/packed.h"

enum { ALIGNMENT = 8 };

/* A record is one batch: its row count, then for each column a header and its buffers. */
typedef struct {
    RouxType type;
    uint64_t valid_bytes, offset_bytes, value_bytes;
} ColumnHeader;

static size_t aligned(size_t n_bytes)
{
    return (n_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static void put(GString *record, const void *bytes, size_t length)
{
    static const char padding[ALIGNMENT];
    g_string_append_len(record, bytes, (gssize)length);
    g_string_append_len(record, padding, (gssize)(aligned(length) - length));
}

static const void *take(const char **at, size_t length)
{
    const void *bytes = *at;
    *at += aligned(length);
    return bytes;
}

void roux_batch_pack(GString *record, const RouxBatch *batch)
{
    g_string_truncate(record, 0);
    size_t n = batch->n_rows;
    put(record, &n, sizeof n);
    for (size_t i = 0; i < batch->schema->n_fields; i++) {
        const RouxColumn *column = &batch->columns[i];
        bool has_bytes = roux_kind_has_bytes(column->type.kind);
        ColumnHeader header = {
            .type = column->type,
            .valid_bytes = column->valid ? (n + 7) / 8 : 0,
            .offset_bytes = has_bytes ? (n + 1) * sizeof(int32_t) : 0,
            .value_bytes = has_bytes ? (size_t)column->text.offsets[n] : n * sizeof(int64_t),
        };
        put(record, &header, sizeof header);
        put(record, column->valid, header.valid_bytes);
        if (has_bytes)
            put(record, column->text.offsets, header.offset_bytes);
        put(record, has_bytes ? (const void *)column->text.bytes : column->i64, header.value_bytes);
    }
}

RouxBatch roux_batch_unpack(const GString *record, const RouxSchema *schema, RouxColumn *columns)
{
    const char *at = record->str;
    size_t n_rows = *(const size_t *)take(&at, sizeof n_rows);
    for (size_t i = 0; i < schema->n_fields; i++) {
        const ColumnHeader *header = take(&at, sizeof *header);
        RouxColumn *column = &columns[i];
        column->type = header->type;
        column->valid = header->valid_bytes ? take(&at, header->valid_bytes) : NULL;
        if (header->offset_bytes) {
            column->text.offsets = take(&at, header->offset_bytes);
            column->text.bytes = take(&at, header->value_bytes);
        } else {
            column->i64 = take(&at, header->value_bytes);
        }
    }
    return (RouxBatch){schema, n_rows, columns};
}
