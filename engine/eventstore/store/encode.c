#include "eventstore/store/encode.h"

#include <lz4.h>
#include <math.h>

/* Each encoding but plain packing costs every query some time, so it has to save this much. */
enum {
    MAX_LISTED_NUMBERS = 4096,
    LISTED_PERCENT = 65, /* of the size without it */
    DELTA_PERCENT = 65,
    SPARSE_PERCENT = 50,
    LZ4_DICTIONARY_PERCENT = 75,
    LZ4_DICTIONARY_MIN_SIZE = 16 * 1024,
    LZ4_VALUES_PERCENT = 25,
    LZ4_VALUES_MIN_SIZE = 1024,
};

typedef struct {
    RouxColumnEntry entry;
    uint64_t *words;
    size_t n_values, n_rows;
    GString *block;
} Encoder;

/* Gives room for `size` more bytes at the end of the block, and slack after them. */
static uint8_t *extend(GString *block, size_t size)
{
    size_t at = block->len;
    g_string_set_size(block, at + size + ROUX_BITS_SLACK);
    g_string_truncate(block, at + size);
    return (uint8_t *)block->str + at;
}

static void append_packed(GString *block, const uint64_t *numbers, size_t n, unsigned width)
{
    roux_bits_pack(numbers, n, width, extend(block, roux_bits_size(n, width)));
}

/* Ends the part that began at `start`, and compresses it if that pays. */
static RouxColumnPart end_part(GString *block, size_t start, size_t min_size, size_t percent)
{
    size_t full_size = block->len - start, room = full_size * percent / 100;
    if (full_size >= min_size) {
        g_autofree char *small = g_malloc(room);
        int size = LZ4_compress_default(block->str + start, small, (int)full_size, (int)room);
        if (size > 0)
            g_string_append_len(g_string_truncate(block, start), small, size);
    }
    return (RouxColumnPart){(uint32_t)(block->len - start), (uint32_t)full_size};
}

static void end_dictionary(Encoder *encoder, size_t n_codes)
{
    RouxColumnEntry *entry = &encoder->entry;
    entry->dictionary =
        end_part(encoder->block, entry->buffer_at, LZ4_DICTIONARY_MIN_SIZE, LZ4_DICTIONARY_PERCENT);
    entry->flags = ROUX_COLUMN_LISTED;
    entry->n_codes = (uint32_t)n_codes;
    entry->width = (uint8_t)roux_bits_width(n_codes - 1);
}

static void list_texts(Encoder *encoder, const RouxTextSet *texts)
{
    g_autofree uint64_t *lengths = g_new(uint64_t, texts->n_texts);
    uint64_t all_bits = 0;
    for (size_t i = 0; i < texts->n_texts; i++)
        all_bits |= lengths[i] = texts->offsets[i + 1] - texts->offsets[i];
    encoder->entry.length_width = (uint8_t)roux_bits_width(all_bits);
    append_packed(encoder->block, lengths, texts->n_texts, encoder->entry.length_width);
    g_string_append_len(encoder->block, texts->bytes->str, (gssize)texts->bytes->len);
    end_dictionary(encoder, texts->n_texts);
}

static double as_double(uint64_t word)
{
    return (RouxDatum){.i64 = (int64_t)word}.f64;
}

static void find_whole_bounds(const uint64_t *words, size_t n, int64_t *min, int64_t *max)
{
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (size_t i = 0; i < n; i++) {
        least = MIN(least, (int64_t)words[i]);
        greatest = MAX(greatest, (int64_t)words[i]);
    }
    *min = least;
    *max = greatest;
}

static void find_double_bounds(const uint64_t *words, size_t n, int64_t *min, int64_t *max)
{
    double least = INFINITY, greatest = -INFINITY;
    for (size_t i = 0; i < n; i++) {
        least = MIN(least, as_double(words[i]));
        greatest = MAX(greatest, as_double(words[i]));
    }
    *min = roux_datum_f64(least).i64;
    *max = roux_datum_f64(greatest).i64;
}

/* Whether a whole number over 10^decimals gives back the very bits of a double. */
static bool scale(uint64_t word, unsigned decimals, uint64_t *whole)
{
    double divisor = roux_power_of_ten(decimals), scaled = as_double(word) * divisor;
    if (!(fabs(scaled) < 0x1p52))
        return false;
    int64_t rounded = (int64_t)(scaled + copysign(0.5, scaled));
    *whole = (uint64_t)rounded;
    return roux_datum_f64((double)rounded / divisor).i64 == (int64_t)word;
}

/* Replaces doubles by whole numbers, if some count of decimals suits them all. */
static bool scale_doubles(Encoder *encoder)
{
    g_autofree uint64_t *wholes = g_new(uint64_t, encoder->n_values);
    for (unsigned decimals = 0; decimals <= ROUX_MAX_DECIMALS; decimals++) {
        size_t i = 0;
        while (i < encoder->n_values && scale(encoder->words[i], decimals, &wholes[i]))
            i++;
        if (i == encoder->n_values) {
            memcpy(encoder->words, wholes, i * sizeof *wholes);
            encoder->entry.flags |= ROUX_COLUMN_DECIMAL;
            encoder->entry.decimals = (uint8_t)decimals;
            return true;
        }
    }
    return false;
}

/* Division by multiplying, which is exact for a multiple. Anything else comes out above `limit`. */
typedef struct {
    uint64_t inverse, limit;
    unsigned shift;
} Divider;

static Divider divider_of(uint64_t step)
{
    unsigned shift = (unsigned)__builtin_ctzll(step);
    uint64_t odd = step >> shift, inverse = odd;
    while (odd * inverse != 1) /* Newton's method, modulo 2^64 */
        inverse *= 2 - odd * inverse;
    return (Divider){inverse, UINT64_MAX / step, shift};
}

static uint64_t divide(uint64_t number, Divider by)
{
    uint64_t product = number * by.inverse;
    return product >> by.shift | product << (-by.shift & 63);
}

/* The greatest common divisor of the distances from `base`, of which `range` is one. */
static uint64_t find_step(const uint64_t *words, size_t n, uint64_t base, uint64_t range)
{
    uint64_t step = MAX(range, 1);
    Divider by_step = divider_of(step);
    for (size_t i = 0; i < n && step > 1; i++) {
        if (divide(words[i] - base, by_step) <= by_step.limit)
            continue;
        for (uint64_t other = words[i] - base; other;) {
            uint64_t rest = step % other;
            step = other;
            other = rest;
        }
        by_step = divider_of(step);
    }
    return step;
}

/* Replaces whole numbers by their count of steps from the least, unless that saves nothing. */
static void count_steps(Encoder *encoder, int64_t min, int64_t max)
{
    RouxColumnEntry *entry = &encoder->entry;
    uint64_t *words = encoder->words, base = (uint64_t)min, range = (uint64_t)max - base;
    uint64_t step = find_step(words, encoder->n_values, base, range), n_steps = range / step;
    entry->width = (uint8_t)roux_bits_width(n_steps);
    if (entry->width == 64)
        return;
    Divider by_step = divider_of(step);
    for (size_t i = 0, n = encoder->n_values; i < n; i++)
        words[i] = divide(words[i] - base, by_step);
    entry->base = base;
    entry->step = step;
    if (n_steps < INT32_MAX && min > -ROUX_MAX_STEPPED_MAGNITUDE &&
        max < ROUX_MAX_STEPPED_MAGNITUDE)
        entry->n_codes = (uint32_t)n_steps + 1;
}

/* The width that differences would take, and the least of them. */
static unsigned measure_differences(const Encoder *encoder, uint64_t *bias)
{
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (size_t i = 1; i < encoder->n_values; i++) {
        if (i % ROUX_CHUNK_ROWS == 0)
            continue;
        int64_t difference = (int64_t)(encoder->words[i] - encoder->words[i - 1]);
        least = MIN(least, difference);
        greatest = MAX(greatest, difference);
    }
    *bias = (uint64_t)least;
    return roux_bits_width((uint64_t)greatest - (uint64_t)least);
}

static void consider_differences(Encoder *encoder)
{
    RouxColumnEntry *entry = &encoder->entry;
    size_t n = encoder->n_values;
    if (n < encoder->n_rows || n < 2 || entry->width < 2)
        return;
    uint64_t bias;
    unsigned width = measure_differences(encoder, &bias);
    if ((n * width + roux_count_chunks(n) * 64) * 100 <= n * entry->width * DELTA_PERCENT) {
        entry->flags |= ROUX_COLUMN_DELTA;
        entry->width = (uint8_t)width;
        entry->bias = bias;
    }
}

/* The most entries with which a dictionary would pay. */
static size_t max_worth_listing(const Encoder *encoder)
{
    size_t n = encoder->n_values, most = 0;
    size_t budget_bits = n * encoder->entry.width * LISTED_PERCENT / 100;
    for (size_t width = 0; 1U << width <= MAX_LISTED_NUMBERS && n * width < budget_bits; width++)
        most = MAX(most, MIN(1U << width, (budget_bits - n * width) / 64));
    return most;
}

/* Finds the distinct words and each value's place among them. 0 if there are more than `most`. */
static size_t find_distinct(const Encoder *encoder, size_t most, uint64_t *distinct,
                            uint16_t *places)
{
    unsigned slot_bits = g_bit_storage(most) + 2;
    g_autofree uint16_t *slots = g_new0(uint16_t, (size_t)1 << slot_bits); /* a place plus one */
    uint64_t multiplier = UINT64_C(0x9E3779B97F4A7C15) + 2 * (uint64_t)g_random_int();
    size_t n_distinct = 0;
    for (size_t i = 0; i < encoder->n_values; i++) {
        uint64_t word = encoder->words[i];
        size_t at = (word ^ word >> 32) * multiplier >> (64 - slot_bits);
        while (slots[at] && distinct[slots[at] - 1] != word)
            at = (at + 1) & (((size_t)1 << slot_bits) - 1);
        if (!slots[at]) {
            if (n_distinct == most)
                return 0;
            distinct[n_distinct++] = word;
            slots[at] = (uint16_t)n_distinct;
        }
        places[i] = slots[at] - 1;
    }
    return n_distinct;
}

static void consider_listing(Encoder *encoder)
{
    RouxColumnEntry *entry = &encoder->entry;
    size_t most = max_worth_listing(encoder);
    if (most == 0)
        return;
    g_autofree uint64_t *distinct = g_new(uint64_t, most);
    g_autofree uint16_t *places = g_new(uint16_t, encoder->n_values);
    size_t n_distinct = find_distinct(encoder, most, distinct, places);
    if (n_distinct == 0)
        return;
    for (size_t i = 0; i < n_distinct; i++)
        distinct[i] = (uint64_t)roux_column_word(entry, distinct[i]);
    for (size_t i = 0; i < encoder->n_values; i++)
        encoder->words[i] = places[i];
    append_packed(encoder->block, distinct, n_distinct, 64);
    end_dictionary(encoder, n_distinct);
    entry->base = entry->bias = entry->decimals = 0;
    entry->step = 1;
}

static void choose_for_numbers(Encoder *encoder)
{
    RouxColumnEntry *entry = &encoder->entry;
    if (entry->kind == ROUX_DATUM_DOUBLE) {
        find_double_bounds(encoder->words, encoder->n_values, &entry->min, &entry->max);
        if (scale_doubles(encoder)) {
            int64_t min, max;
            find_whole_bounds(encoder->words, encoder->n_values, &min, &max);
            count_steps(encoder, min, max);
        }
    } else {
        find_whole_bounds(encoder->words, encoder->n_values, &entry->min, &entry->max);
        count_steps(encoder, entry->min, entry->max);
    }
    consider_differences(encoder);
    consider_listing(encoder);
}

/* Writes each chunk's start, and leaves the differences in `words`. */
static void take_differences(Encoder *encoder)
{
    uint64_t *words = encoder->words, bias = encoder->entry.bias;
    for (size_t first = 0; first < encoder->n_values; first += ROUX_CHUNK_ROWS) {
        uint64_t before = words[first] - bias;
        append_packed(encoder->block, &before, 1, 64);
        for (size_t i = first, end = MIN(first + ROUX_CHUNK_ROWS, encoder->n_values); i < end;
             i++) {
            uint64_t word = words[i];
            words[i] = word - before - bias;
            before = word;
        }
    }
}

/* Either gives the gaps a code of their own, or lists the rows that have a value. In the first case
 * it gives a code for every row. */
static uint64_t *mark_gaps(Encoder *encoder, const uint16_t *rows)
{
    RouxColumnEntry *entry = &encoder->entry;
    size_t n = encoder->n_values, dense_width = roux_bits_width(entry->n_codes);
    if (entry->n_codes == 0 ||
        n * (16 + entry->width) * 100 <= encoder->n_rows * dense_width * SPARSE_PERCENT) {
        entry->flags |= ROUX_COLUMN_SPARSE;
        g_string_append_len(encoder->block, (const char *)rows, (gssize)(n * sizeof *rows));
        return NULL;
    }
    uint64_t *codes = g_new(uint64_t, encoder->n_rows);
    for (size_t row = 0; row < encoder->n_rows; row++)
        codes[row] = entry->n_codes;
    for (size_t i = 0; i < n; i++)
        codes[rows[i]] = encoder->words[i];
    entry->width = (uint8_t)dense_width;
    return codes;
}

RouxColumnEntry roux_column_encode(RouxDraftColumn *column, size_t n_rows, GString *block)
{
    Encoder encoder = {{.kind = (uint8_t)column->kind,
                        .buffer_at = (uint32_t)block->len,
                        .n_values = column->n_values,
                        .step = 1,
                        .width = 64},
                       column->words,
                       column->n_values,
                       n_rows,
                       block};
    RouxColumnEntry *entry = &encoder.entry;
    if (column->texts.n_texts)
        list_texts(&encoder, &column->texts);
    else
        choose_for_numbers(&encoder);
    g_autofree uint64_t *dense =
        entry->n_values < n_rows ? mark_gaps(&encoder, column->rows) : NULL;

    size_t values_at = block->len;
    if (entry->flags & ROUX_COLUMN_DELTA)
        take_differences(&encoder);
    append_packed(block, dense ? dense : column->words, dense ? n_rows : entry->n_values,
                  entry->width);
    entry->values = end_part(block, values_at, LZ4_VALUES_MIN_SIZE, LZ4_VALUES_PERCENT);
    entry->checksum = roux_checksum(block->str + entry->buffer_at, roux_buffer_size(entry), 0);
    return *entry;
}
