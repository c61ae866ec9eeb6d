#include "connectors/postgres/encode.h"

#include <string.h>

#include "base/calendar.h"

enum {
    EPOCH_DAY = 10957, /* PostgreSQL counts from 2000-01-01 */
    GROUP_DIGITS = 4,  /* a numeric is written in base 10,000 */
    NUMERIC_HEADER_BYTES = 8,
    NUMERIC_NEGATIVE = 0x4000,
    /* A length, and the most that a value takes beyond its bytes in the batch. */
    FIELD_BYTES = 4 + NUMERIC_HEADER_BYTES + 4,
};

static char *put_16(char *out, int value)
{
    uint16_t big_endian = GUINT16_TO_BE((uint16_t)value);
    return mempcpy(out, &big_endian, sizeof big_endian);
}

static char *put_32(char *out, int64_t value)
{
    uint32_t big_endian = GUINT32_TO_BE((uint32_t)value);
    return mempcpy(out, &big_endian, sizeof big_endian);
}

static char *put_64(char *out, int64_t value)
{
    uint64_t big_endian = GUINT64_TO_BE((uint64_t)value);
    return mempcpy(out, &big_endian, sizeof big_endian);
}

/* The server strips the groups of zeros at either end. */
static char *put_numeric(char *out, const char *text, int length, int scale)
{
    bool negative = *text == '-';
    int whole_digits = length - negative - (scale ? scale + 1 : 0);
    int whole_groups = (whole_digits + GROUP_DIGITS - 1) / GROUP_DIGITS;
    int n_groups = whole_groups + (scale + GROUP_DIGITS - 1) / GROUP_DIGITS;
    out = put_32(out, NUMERIC_HEADER_BYTES + 2 * n_groups);
    out = put_16(out, n_groups);
    out = put_16(out, whole_groups - 1);
    out = put_16(out, negative ? NUMERIC_NEGATIVE : 0);
    out = put_16(out, scale);

    const char *digits = text + negative;
    int at = whole_digits - whole_groups * GROUP_DIGITS;
    for (int i = 0; i < n_groups; i++) {
        int group = 0;
        for (int end = at + GROUP_DIGITS; at < end; at++) {
            bool is_padding = at < 0 || at >= whole_digits + scale;
            group = group * 10 + (is_padding ? 0 : digits[at + (at >= whole_digits)] - '0');
        }
        out = put_16(out, group);
    }
    return out;
}

static char *put_field(char *out, const RouxColumn *column, size_t row)
{
    if (!roux_column_has_value(column, row))
        return put_32(out, -1);
    RouxValue value = roux_column_value(column, row);
    switch (column->type.kind) {
    case ROUX_BOOLEAN:
        out = put_32(out, 1);
        *out = (char)value.i64;
        return out + 1;
    case ROUX_INTEGER:
    case ROUX_DOUBLE: /* by its bits */
        return put_64(put_32(out, 8), value.i64);
    case ROUX_DATE:
        return put_32(put_32(out, 4), value.i64 - EPOCH_DAY);
    case ROUX_TIMESTAMP:
    case ROUX_TIMESTAMPTZ:
        return put_64(put_32(out, 8), value.i64 - EPOCH_DAY * ROUX_US_PER_DAY);
    case ROUX_DECIMAL:
        return put_numeric(out, value.text.bytes, (int)value.text.length, column->type.scale);
    case ROUX_TEXT:
    case ROUX_BLOB:
        break;
    }
    return mempcpy(put_32(out, (int64_t)value.text.length), value.text.bytes, value.text.length);
}

size_t roux_pg_encoded_size(const RouxBatch *batch)
{
    size_t n_fields = batch->schema->n_fields;
    size_t size = batch->n_rows * (2 + n_fields * FIELD_BYTES);
    for (size_t i = 0; i < n_fields; i++) {
        if (roux_kind_has_bytes(batch->columns[i].type.kind))
            size += (size_t)batch->columns[i].text.offsets[batch->n_rows];
    }
    return size;
}

char *roux_pg_encode_rows(char *out, const RouxBatch *batch)
{
    size_t n_fields = batch->schema->n_fields;
    for (size_t row = 0; row < batch->n_rows; row++) {
        out = put_16(out, (int)n_fields);
        for (size_t i = 0; i < n_fields; i++)
            out = put_field(out, &batch->columns[i], row);
    }
    return out;
}
