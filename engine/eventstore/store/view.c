/* Decoding a column. */
#include <lz4.h>

#include "eventstore/store/block_format.h"

/* Memory that is kept from one column to the next. */
typedef struct {
    void *bytes;
    size_t size;
} Room;

typedef struct {
    RouxColumnView view;
    const RouxColumnEntry *entry;
    size_t n_rows;
    const uint8_t *row_list; /* NULL unless it is sparse */
    const uint8_t *starts;   /* NULL unless it holds differences */
    const uint8_t *packed;
    Room dictionary, full_dictionary, full_values;
} View;

RouxColumnView *roux_view_new(void)
{
    return g_malloc0(sizeof(View));
}

void roux_view_free(RouxColumnView *view)
{
    View *self = (View *)view;
    if (!self)
        return;
    g_free(self->dictionary.bytes);
    g_free(self->full_dictionary.bytes);
    g_free(self->full_values.bytes);
    g_free(self);
}

static void *make_room(Room *room, size_t size)
{
    if (size > room->size) {
        g_free(room->bytes);
        room->size = size + size / 4;
        room->bytes = g_malloc0(room->size);
    }
    return room->bytes;
}

/* NULL if it does not decompress. */
static const uint8_t *expand(const uint8_t *stored, RouxColumnPart part, Room *room)
{
    if (part.size == part.full_size)
        return stored;
    char *full = make_room(room, (size_t)part.full_size + ROUX_BITS_SLACK);
    int size = LZ4_decompress_safe((const char *)stored, full, (int)part.size, (int)part.full_size);
    return size == (int)part.full_size ? (const uint8_t *)full : NULL;
}

static bool list_texts(const RouxColumnEntry *entry, const uint8_t *bytes, RouxDatum *dictionary)
{
    RouxDatumKind kind = entry->kind;
    unsigned width = entry->length_width;
    size_t at = roux_bits_size(entry->n_codes, width), size = entry->dictionary.full_size;
    uint32_t lengths[ROUX_CHUNK_ROWS];
    for (size_t first = 0; first < entry->n_codes; first += ROUX_CHUNK_ROWS) {
        size_t n = MIN(entry->n_codes - first, ROUX_CHUNK_ROWS);
        roux_bits_unpack(bytes + first / 8 * width, width, n, UINT32_MAX, lengths);
        for (size_t i = 0; i < n && at <= size; at += lengths[i++])
            dictionary[first + i] = roux_datum_bytes(kind, (const char *)bytes + at, lengths[i]);
    }
    return at == size;
}

static bool read_dictionary(View *self, const uint8_t *stored)
{
    const RouxColumnEntry *entry = self->entry;
    const uint8_t *bytes = expand(stored, entry->dictionary, &self->full_dictionary);
    if (!bytes)
        return false;
    RouxDatum *dictionary = make_room(&self->dictionary, (entry->n_codes + 1) * sizeof(RouxDatum));
    self->view.dictionary = dictionary;
    dictionary[entry->n_codes] = (RouxDatum){0};
    if (entry->kind == ROUX_DATUM_TEXT || entry->kind == ROUX_DATUM_LIST)
        return list_texts(entry, bytes, dictionary);
    for (size_t i = 0; i < entry->n_codes; i++)
        dictionary[i] = roux_datum_i64(entry->kind, (int64_t)roux_bits_at(bytes, 64, i));
    return true;
}

/* Whether a sparse column's rows ascend, and are the block's. */
static bool row_list_is_sound(const View *self)
{
    uint64_t next = 0;
    for (size_t i = 0; i < self->entry->n_values; i++) {
        uint64_t row = roux_bits_at(self->row_list, 16, i);
        if (row < next)
            return false;
        next = row + 1;
    }
    return next <= self->n_rows;
}

static bool read_values(View *self, const uint8_t *stored)
{
    const RouxColumnEntry *entry = self->entry;
    self->row_list = entry->flags & ROUX_COLUMN_SPARSE ? stored : NULL;
    self->packed = expand(stored + roux_row_list_size(entry), entry->values, &self->full_values);
    self->starts = entry->flags & ROUX_COLUMN_DELTA ? self->packed : NULL;
    if (self->starts)
        self->packed += roux_count_chunks(self->n_rows) * sizeof(uint64_t);
    return self->packed && (!self->row_list || row_list_is_sound(self));
}

bool roux_view_open(RouxColumnView *view, const RouxBlock *block, const RouxBlockColumn *column,
                    RouxError **err)
{
    const uint8_t *buffer = roux_column_buffer(block, column, err);
    if (!buffer)
        return false;
    View *self = (View *)view;
    const RouxColumnEntry *entry = roux_column_entry(block, column);
    bool is_listed = entry->flags & ROUX_COLUMN_LISTED;
    self->entry = entry;
    self->n_rows = block->n_rows;
    *view = (RouxColumnView){
        .column = column,
        .layout = is_listed        ? ROUX_LAYOUT_LISTED
                  : entry->n_codes ? ROUX_LAYOUT_STEPPED
                                   : ROUX_LAYOUT_WIDE,
        .has_gaps = entry->n_values < block->n_rows,
        .n_codes = entry->n_codes,
        .base = (int64_t)entry->base,
        .step = (int64_t)entry->step,
        .divisor = roux_power_of_ten(entry->decimals),
    };
    if ((!is_listed || read_dictionary(self, buffer)) &&
        read_values(self, buffer + entry->dictionary.size))
        return true;
    return roux_error_set(err, ROUX_ERROR_DATA, "a column does not fit its directory entry");
}

/* How many of a sparse column's values come before a chunk. */
static size_t count_before(const View *self, size_t chunk)
{
    size_t low = 0, high = self->entry->n_values;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (roux_bits_at(self->row_list, 16, middle) < chunk * ROUX_CHUNK_ROWS)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t place_in_chunk(const View *self, size_t value)
{
    return roux_bits_at(self->row_list, 16, value) % ROUX_CHUNK_ROWS;
}

static const uint8_t *packed_chunk(const View *self, size_t chunk)
{
    return self->packed + chunk * (ROUX_CHUNK_ROWS / 8) * self->entry->width;
}

static void scatter_codes(const View *self, size_t chunk, uint32_t *codes)
{
    uint32_t none = self->view.n_codes;
    for (size_t i = 0; i < ROUX_CHUNK_ROWS; i++)
        codes[i] = none;
    for (size_t i = count_before(self, chunk), end = count_before(self, chunk + 1); i < end; i++) {
        uint32_t code = (uint32_t)roux_bits_at(self->packed, self->entry->width, i);
        codes[place_in_chunk(self, i)] = MIN(code, none);
    }
}

void roux_view_codes(const RouxColumnView *view, size_t chunk, uint32_t *codes)
{
    const View *self = (const View *)view;
    if (self->row_list) {
        scatter_codes(self, chunk, codes);
        return;
    }
    size_t n = roux_chunk_rows(self->n_rows, chunk);
    uint32_t limit = view->n_codes - !view->has_gaps;
    roux_bits_unpack(packed_chunk(self, chunk), self->entry->width, n,
                     self->starts ? UINT32_MAX : limit, codes);
    if (self->starts)
        roux_bits_accumulate(codes, n, (uint32_t)roux_bits_at(self->starts, 64, chunk),
                             (uint32_t)self->entry->bias, limit);
    memset(codes + n, 0, (ROUX_CHUNK_ROWS - n) * sizeof *codes);
}

static void scatter_words(const View *self, size_t chunk, int64_t *words, uint8_t *valid)
{
    const RouxColumnEntry *entry = self->entry;
    int64_t filler = entry->min;
    for (size_t i = 0; i < ROUX_CHUNK_ROWS; i++)
        words[i] = filler;
    memset(valid, 0, ROUX_CHUNK_ROWS);
    for (size_t i = count_before(self, chunk), end = count_before(self, chunk + 1); i < end; i++) {
        size_t place = place_in_chunk(self, i);
        words[place] = roux_column_word(entry, roux_bits_at(self->packed, entry->width, i));
        valid[place] = 1;
    }
}

void roux_view_words(const RouxColumnView *view, size_t chunk, int64_t *words, uint8_t *valid)
{
    const View *self = (const View *)view;
    const RouxColumnEntry *entry = self->entry;
    if (self->row_list) {
        scatter_words(self, chunk, words, valid);
        return;
    }
    size_t n = roux_chunk_rows(self->n_rows, chunk);
    uint64_t *wholes = (uint64_t *)words;
    roux_bits_unpack_words(packed_chunk(self, chunk), entry->width, n,
                           self->starts ? entry->bias * entry->step : entry->base, entry->step,
                           wholes);
    if (self->starts) {
        uint64_t total = entry->base + roux_bits_at(self->starts, 64, chunk) * entry->step;
        for (size_t i = 0; i < n; i++)
            wholes[i] = total += wholes[i];
    }
    if (entry->flags & ROUX_COLUMN_DECIMAL)
        for (size_t i = 0; i < n; i++)
            words[i] = roux_column_unscale(entry, wholes[i]);
}

static RouxDatum datum_of(const View *self, uint64_t number)
{
    if (self->view.layout != ROUX_LAYOUT_WIDE && number >= self->view.n_codes)
        return (RouxDatum){0};
    if (self->view.layout == ROUX_LAYOUT_LISTED)
        return self->view.dictionary[number];
    return roux_datum_i64(self->entry->kind, roux_column_word(self->entry, number));
}

void roux_view_data(const RouxColumnView *view, size_t chunk, RouxDatum *data)
{
    const View *self = (const View *)view;
    size_t n = roux_chunk_rows(self->n_rows, chunk);
    if (self->row_list) {
        size_t end = count_before(self, chunk + 1);
        for (size_t i = count_before(self, chunk); i < end; i++)
            data[place_in_chunk(self, i)] =
                datum_of(self, roux_bits_at(self->packed, self->entry->width, i));
    } else if (view->layout == ROUX_LAYOUT_WIDE) {
        int64_t words[ROUX_CHUNK_ROWS];
        uint8_t valid[ROUX_CHUNK_ROWS];
        roux_view_words(view, chunk, words, valid);
        for (size_t i = 0; i < n; i++)
            data[i] = roux_datum_i64(view->column->kind, words[i]);
    } else {
        uint32_t codes[ROUX_CHUNK_ROWS];
        roux_view_codes(view, chunk, codes);
        for (size_t i = 0; i < n; i++)
            if (codes[i] != view->n_codes)
                data[i] = datum_of(self, codes[i]);
    }
}

RouxDatum *roux_block_numbers(const RouxBlock *block, const RouxBlockColumn *columns, size_t n,
                              RouxError **err)
{
    g_autofree RouxDatum *data = g_new0(RouxDatum, block->n_rows);
    g_autoptr(RouxColumnView) view = roux_view_new();
    for (size_t i = 0; i < n; i++) {
        if (columns[i].min.kind == ROUX_DATUM_NULL)
            continue;
        if (!roux_view_open(view, block, &columns[i], err))
            return NULL;
        for (size_t chunk = 0; chunk < roux_count_chunks(block->n_rows); chunk++)
            roux_view_data(view, chunk, data + chunk * ROUX_CHUNK_ROWS);
    }
    return g_steal_pointer(&data);
}

RouxDatum *roux_block_field_numbers(const RouxBlock *block, const char *name, RouxError **err)
{
    size_t n = 0;
    const RouxBlockColumn *columns = roux_block_field(block, name, &n);
    return roux_block_numbers(block, columns, n, err);
}
