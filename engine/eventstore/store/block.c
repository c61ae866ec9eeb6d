#include "eventstore/store/block_format.h"

#include "base/text.h"

const char *const roux_encoding_names[ROUX_N_ENCODINGS] = {
    "dictionary", "bit-packed", "delta", "decimal", "plain", "sparse", "lz4"};

enum { MAX_LZ4_RATIO = 255 };

static bool is_bytes(RouxDatumKind kind)
{
    return roux_datum_has_bytes((RouxDatum){.kind = kind});
}

/* Whether decoding it stays within its buffer. */
static bool entry_is_sound(const RouxColumnEntry *entry, size_t n_rows)
{
    bool is_listed = entry->flags & ROUX_COLUMN_LISTED, is_delta = entry->flags & ROUX_COLUMN_DELTA;
    bool is_sparse = entry->flags & ROUX_COLUMN_SPARSE;
    if (entry->kind == ROUX_DATUM_NULL || entry->kind > ROUX_DATUM_LIST || entry->n_values == 0 ||
        entry->n_values > n_rows || entry->decimals > ROUX_MAX_DECIMALS)
        return false;
    if (entry->n_codes > INT32_MAX || entry->width > (entry->n_codes ? ROUX_MAX_CODE_WIDTH : 64) ||
        entry->length_width > ROUX_MAX_CODE_WIDTH || (is_delta && is_sparse))
        return false;
    if (is_listed ? entry->n_codes == 0 || entry->n_codes > n_rows : is_bytes(entry->kind))
        return false;
    size_t dictionary_size =
        roux_bits_size(entry->n_codes, is_bytes(entry->kind) ? entry->length_width : 64);
    size_t values_size = roux_bits_size(is_sparse ? entry->n_values : n_rows, entry->width) +
                         (is_delta ? roux_count_chunks(n_rows) * sizeof(uint64_t) : 0);
    return entry->values.full_size == values_size && entry->dictionary.full_size <= INT32_MAX &&
           entry->dictionary.full_size / MAX_LZ4_RATIO <= entry->dictionary.size &&
           (!is_listed || entry->dictionary.full_size >= dictionary_size);
}

static RouxBlockColumn column_of(const RouxColumnEntry *entry, const char *name)
{
    RouxBlockColumn column = {.name = name, .kind = entry->kind, .n_values = entry->n_values};
    if (!is_bytes(column.kind)) {
        column.min = roux_datum_i64(column.kind, entry->min);
        column.max = roux_datum_i64(column.kind, entry->max);
    }
    return column;
}

/* The directory is copied, so that what has been checked cannot change with the file. */
static bool read_directory(RouxOpenBlock *open, const char *bytes, size_t size, size_t sealed_size)
{
    RouxBlockHeader header;
    if (sealed_size < sizeof header)
        return false;
    memcpy(&header, bytes, sizeof header);
    size_t n = header.n_columns, names_at = sizeof header + n * sizeof(RouxColumnEntry);
    if (n == 0 || names_at >= sealed_size || bytes[sealed_size - 1] != '\0' ||
        header.n_rows > ROUX_BLOCK_ROWS)
        return false;
    RouxBlockColumn *columns = g_new(RouxBlockColumn, n);
    open->block = (RouxBlock){header.n_rows, n, columns};
    open->n_stored = n;
    open->entries = g_memdup2(bytes + sizeof header, sealed_size - sizeof header);
    for (size_t i = 0; i < n; i++) {
        const RouxColumnEntry *entry = &open->entries[i];
        if (!entry_is_sound(entry, header.n_rows) || entry->name_at < names_at ||
            entry->name_at >= sealed_size ||
            entry->buffer_at + roux_buffer_size(entry) + ROUX_BITS_SLACK > size)
            return false;
        columns[i] = column_of(entry, (char *)open->entries + (entry->name_at - sizeof header));
    }
    open->block.n_columns -= g_str_equal(columns[n - 1].name, ROUX_THINNED_FIELD);
    return true;
}

RouxBlock *roux_block_open(GBytes *bytes, RouxError **err)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    RouxSeal seal;
    if (!roux_seal_read(data, size, ROUX_BLOCK_MAGIC, &seal)) {
        roux_error_set(err, ROUX_ERROR_DATA, "its directory fails its checksum");
        return NULL;
    }
    if (!roux_seal_check_format(&seal, err))
        return NULL;
    RouxOpenBlock *open = g_new(RouxOpenBlock, 1);
    *open = (RouxOpenBlock){.bytes = g_bytes_ref(bytes), .checksum = seal.checksum};
    if (read_directory(open, data, size, seal.size))
        return &open->block;
    roux_block_free(&open->block);
    roux_error_set(err, ROUX_ERROR_DATA, "its directory does not fit its content");
    return NULL;
}

void roux_block_free(RouxBlock *block)
{
    if (!block)
        return;
    RouxOpenBlock *open = (RouxOpenBlock *)block;
    g_bytes_unref(open->bytes);
    g_free(open->entries);
    g_free((void *)block->columns);
    g_free(open);
}

const RouxBlockColumn *roux_block_field(const RouxBlock *block, const char *name, size_t *n)
{
    size_t first = 0;
    while (first < block->n_columns && strcmp(block->columns[first].name, name) != 0)
        first++;
    *n = 0;
    while (first + *n < block->n_columns && strcmp(block->columns[first + *n].name, name) == 0)
        ++*n;
    return *n ? &block->columns[first] : NULL;
}

const RouxBlockColumn *roux_block_thinned(const RouxBlock *block)
{
    bool has_one = roux_block_inside(block)->n_stored > block->n_columns;
    return has_one ? &block->columns[block->n_columns] : NULL;
}

const uint8_t *roux_column_buffer(const RouxBlock *block, const RouxBlockColumn *column,
                                  RouxError **err)
{
    const RouxColumnEntry *entry = roux_column_entry(block, column);
    const uint8_t *bytes = g_bytes_get_data(roux_block_inside(block)->bytes, NULL);
    if (roux_checksum(bytes + entry->buffer_at, roux_buffer_size(entry), 0) == entry->checksum)
        return bytes + entry->buffer_at;
    g_autofree char *name = roux_excerpt(column->name, strlen(column->name));
    roux_error_set(err, ROUX_ERROR_DATA, "column \"%s\" fails its checksum", name);
    return NULL;
}

bool roux_block_verify(const RouxBlock *block, RouxError **err)
{
    for (size_t i = 0; i < roux_block_inside(block)->n_stored; i++)
        if (!roux_column_buffer(block, &block->columns[i], err))
            return false;
    return true;
}

unsigned roux_column_encodings(const RouxBlock *block, const RouxBlockColumn *column)
{
    const RouxColumnEntry *entry = roux_column_entry(block, column);
    const bool has[ROUX_N_ENCODINGS] = {
        entry->flags & ROUX_COLUMN_LISTED,
        entry->width < 64,
        entry->flags & ROUX_COLUMN_DELTA,
        entry->flags & ROUX_COLUMN_DECIMAL,
        entry->width == 64,
        entry->flags & ROUX_COLUMN_SPARSE,
        entry->dictionary.size != entry->dictionary.full_size ||
            entry->values.size != entry->values.full_size,
    };
    unsigned encodings = 0;
    for (unsigned i = 0; i < ROUX_N_ENCODINGS; i++)
        encodings |= (unsigned)has[i] << i;
    return encodings;
}

size_t roux_column_size(const RouxBlock *block, const RouxBlockColumn *column)
{
    const RouxColumnEntry *entry = roux_column_entry(block, column);
    return sizeof *entry + strlen(column->name) + 1 + roux_buffer_size(entry);
}
