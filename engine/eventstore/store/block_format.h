/* A block's bytes, for the files of store/ alone:
 *
 *   header, an entry for each column, their names    the directory, under one seal
 *   each column's buffer                             dictionary, row numbers, values
 *   ROUX_BITS_SLACK zeros
 *
 * docs/event-storage.md describes the encodings. Changing any of it takes a new format number. */
#ifndef ROUX_EVENTSTORE_STORE_BLOCK_FORMAT_H
#define ROUX_EVENTSTORE_STORE_BLOCK_FORMAT_H

#include "eventstore/store/bit_kernels.h"
#include "eventstore/store/block.h"
#include "eventstore/store/seal.h"

#define ROUX_BLOCK_MAGIC "RxBk"

/* By how much thinning has multiplied a row's weight. No user's field has this name, which is not
 * UTF-8, and RouxBlock does not list it. */
#define ROUX_THINNED_FIELD "\xFFthinned"

enum { ROUX_MAX_DECIMALS = 9 };

/* Within this, a query may work out base + code * step without overflow, for a gap's code too. */
#define ROUX_MAX_STEPPED_MAGNITUDE (INT64_C(1) << 61)

typedef struct {
    RouxSeal seal;
    uint32_t n_rows, n_columns;
} RouxBlockHeader;

enum {
    ROUX_COLUMN_LISTED = 1 << 0,  /* it has a dictionary */
    ROUX_COLUMN_SPARSE = 1 << 1,  /* values are only for the rows that it lists, in 16 bits each */
    ROUX_COLUMN_DELTA = 1 << 2,   /* values are each chunk's start in 64 bits, then differences */
    ROUX_COLUMN_DECIMAL = 1 << 3, /* doubles are held as whole numbers over 10^decimals */
};

/* A part of a column's buffer. It is compressed with LZ4 if the two differ. */
typedef struct {
    uint32_t size, full_size;
} RouxColumnPart;

typedef struct {
    uint64_t checksum; /* of the buffer */
    int64_t min, max;  /* a double as its bits */
    uint64_t base, step;
    uint64_t bias;               /* the least difference, which is taken from each */
    uint32_t name_at, buffer_at; /* from the start of the block */
    uint32_t n_values, n_codes;  /* no codes: it is wide */
    RouxColumnPart dictionary;   /* 64-bit numbers; or packed lengths, then bytes */
    RouxColumnPart values;       /* packed */
    uint8_t kind, flags;         /* RouxDatumKind, ROUX_COLUMN_… */
    uint8_t width, length_width; /* in bits: of a value, and of a length in the dictionary */
    uint8_t decimals, unused[3];
} RouxColumnEntry;

_Static_assert(sizeof(RouxBlockHeader) == 32 && sizeof(RouxColumnEntry) == 88, "a fixed layout");

typedef struct {
    RouxBlock block;
    GBytes *bytes;
    uint64_t checksum; /* of the directory, and so of everything */
    size_t n_stored;   /* columns, with ROUX_THINNED_FIELD, which comes last */
    RouxColumnEntry *entries;
} RouxOpenBlock;

static inline const RouxOpenBlock *roux_block_inside(const RouxBlock *block)
{
    return (const RouxOpenBlock *)block;
}

static inline const RouxColumnEntry *roux_column_entry(const RouxBlock *block,
                                                       const RouxBlockColumn *column)
{
    return &roux_block_inside(block)->entries[column - block->columns];
}

static inline size_t roux_count_chunks(size_t n_rows)
{
    return (n_rows + ROUX_CHUNK_ROWS - 1) / ROUX_CHUNK_ROWS;
}

static inline size_t roux_chunk_rows(size_t n_rows, size_t chunk)
{
    return MIN(n_rows - chunk * ROUX_CHUNK_ROWS, ROUX_CHUNK_ROWS);
}

static inline size_t roux_row_list_size(const RouxColumnEntry *entry)
{
    return entry->flags & ROUX_COLUMN_SPARSE ? entry->n_values * sizeof(uint16_t) : 0;
}

static inline size_t roux_buffer_size(const RouxColumnEntry *entry)
{
    return entry->dictionary.size + roux_row_list_size(entry) + entry->values.size;
}

static inline double roux_power_of_ten(unsigned decimals)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    return powers[decimals];
}

/* From base + number * step to the value, or a double's bits. */
static inline int64_t roux_column_unscale(const RouxColumnEntry *entry, uint64_t whole)
{
    if (entry->flags & ROUX_COLUMN_DECIMAL)
        return roux_datum_f64((double)(int64_t)whole / roux_power_of_ten(entry->decimals)).i64;
    return (int64_t)whole;
}

/* What a packed number stands for, in a column without a dictionary. */
static inline int64_t roux_column_word(const RouxColumnEntry *entry, uint64_t number)
{
    return roux_column_unscale(entry, entry->base + number * entry->step);
}

/* A column's buffer, once its checksum has been checked. */
const uint8_t *roux_column_buffer(const RouxBlock *block, const RouxBlockColumn *column,
                                  RouxError **err);
/* NULL if no row of the block has been thinned. */
const RouxBlockColumn *roux_block_thinned(const RouxBlock *block);

#endif
