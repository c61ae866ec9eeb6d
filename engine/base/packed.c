#include "base/packed.h"

#include "base/calendar.h"
#include "base/text.h"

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

/* As `take`, but NULL if the record ends first. */
static const void *take_within(const char **at, const char *end, size_t length)
{
    size_t left = (size_t)(end - *at);
    return length <= left && aligned(length) <= left ? take(at, length) : NULL;
}

static bool is_type(RouxType type)
{
    if (type.kind == ROUX_DECIMAL)
        return type.precision > 0 && type.scale >= 0 && type.scale <= type.precision;
    return (unsigned)type.kind < ROUX_N_KINDS && type.precision == 0 && type.scale == 0;
}

static bool offsets_are_sound(const int32_t *offsets, size_t n_rows, size_t n_bytes)
{
    for (size_t row = 0; row < n_rows; row++)
        if (offsets[row] > offsets[row + 1])
            return false;
    return offsets[0] == 0 && (size_t)offsets[n_rows] == n_bytes;
}

static bool column_is_sound(const char **at, const char *end, size_t n_rows)
{
    const ColumnHeader *header = take_within(at, end, sizeof *header);
    if (!header || !is_type(header->type) || !take_within(at, end, header->valid_bytes) ||
        (header->valid_bytes && header->valid_bytes != (n_rows + 7) / 8))
        return false;
    const int32_t *offsets = take_within(at, end, header->offset_bytes);
    if (!offsets || !take_within(at, end, header->value_bytes))
        return false;
    if (!roux_kind_has_bytes(header->type.kind))
        return header->offset_bytes == 0 && header->value_bytes == n_rows * sizeof(int64_t);
    return header->offset_bytes == (n_rows + 1) * sizeof(int32_t) &&
           offsets_are_sound(offsets, n_rows, header->value_bytes);
}

bool roux_record_is_sound(const GString *record, size_t n_columns)
{
    const char *at = record->str, *end = at + record->len;
    const size_t *n_rows = take_within(&at, end, sizeof *n_rows);
    bool sound = n_rows && *n_rows <= record->len; /* so that no size overflows */
    for (size_t i = 0; sound && i < n_columns; i++)
        sound = column_is_sound(&at, end, *n_rows);
    return sound && at == end;
}

static bool is_decimal(const char *text, size_t length, size_t scale)
{
    size_t first = length > 0 && text[0] == '-';
    size_t fraction_length = scale ? scale + 1 : 0;
    if (length <= first + fraction_length)
        return false;
    for (size_t i = first; i < length; i++)
        if (i == length - fraction_length ? text[i] != '.' : !g_ascii_isdigit(text[i]))
            return false;
    return true;
}

static bool is_day(int64_t day)
{
    return day >= ROUX_MIN_DAY && day <= ROUX_MAX_DAY;
}

static bool is_valid(const RouxValue *value)
{
    switch (value->type.kind) {
    case ROUX_BOOLEAN:
        return value->i64 == 0 || value->i64 == 1;
    case ROUX_DECIMAL:
        return is_decimal(value->text.bytes, value->text.length, (size_t)value->type.scale);
    case ROUX_TEXT:
        return roux_is_utf8(value->text.bytes, value->text.length);
    case ROUX_DATE:
        return is_day(value->i64);
    case ROUX_TIMESTAMP:
    case ROUX_TIMESTAMPTZ:
        return is_day(roux_date_of(value->i64));
    default:
        return true;
    }
}

bool roux_batch_is_valid(const RouxBatch *batch)
{
    for (size_t i = 0; i < batch->schema->n_fields; i++) {
        for (size_t row = 0; row < batch->n_rows; row++) {
            RouxValue value = roux_column_value(&batch->columns[i], row);
            if (!value.is_null && !is_valid(&value))
                return false;
        }
    }
    return true;
}
