/* A block: at most 65,536 events, a column to a checksummed buffer. Its bytes are the same on disk
 * and in memory, and are read in place. */
#ifndef ROUX_EVENTSTORE_STORE_BLOCK_H
#define ROUX_EVENTSTORE_STORE_BLOCK_H

#include "eventstore/datum.h"

enum {
    ROUX_BLOCK_ROWS = 65536,
    ROUX_CHUNK_ROWS = 2048, /* that are decoded at a time */
};

/* One field's values of one kind. A field that has several kinds has a column for each, and a row
 * has a value in at most one of them. */
typedef struct {
    const char *name;
    RouxDatumKind kind;
    uint32_t n_values;  /* the rows that have one; at least 1 */
    RouxDatum min, max; /* NULL for texts and lists */
} RouxBlockColumn;

/* Its directory, which has been checked. Read-only, so threads may share it. */
typedef struct {
    uint32_t n_rows;
    size_t n_columns;
    const RouxBlockColumn *columns; /* those of a field are together */
} RouxBlock;

/* Checks the directory, and keeps a reference to the bytes. ROUX_ERROR_DATA if it is damaged. */
RouxBlock *roux_block_open(GBytes *bytes, RouxError **err);
void roux_block_free(RouxBlock *block);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxBlock, roux_block_free)

/* Checks every column's checksum. */
bool roux_block_verify(const RouxBlock *block, RouxError **err);

enum { ROUX_N_ENCODINGS = 7 };
extern const char *const roux_encoding_names[ROUX_N_ENCODINGS];
/* A bit for each of those that a column has. */
unsigned roux_column_encodings(const RouxBlock *block, const RouxBlockColumn *column);
/* In bytes, with its part of the directory. */
size_t roux_column_size(const RouxBlock *block, const RouxBlockColumn *column);

/* The first of a field's `*n` columns; NULL if no row of the block has it. */
const RouxBlockColumn *roux_block_field(const RouxBlock *block, const char *name, size_t *n);

/* How a column looks to a query, whichever encodings it has. */
typedef enum {
    ROUX_LAYOUT_LISTED,  /* a code is a place in `dictionary`; texts and lists are always so */
    ROUX_LAYOUT_STEPPED, /* the value is base + code * step; a double, that over `divisor` */
    ROUX_LAYOUT_WIDE,    /* no codes, but 64 bits a value */
} RouxLayout;

/* A column that is being read, by one thread. It keeps its buffers from one column to the next. */
typedef struct {
    const RouxBlockColumn *column;
    RouxLayout layout;
    bool has_gaps;               /* some row has no value */
    uint32_t n_codes;            /* below 2^31. A row with no value has this as its code */
    const RouxDatum *dictionary; /* distinct, in no order; then a NULL at `n_codes` */
    int64_t base, step;
    double divisor;
} RouxColumnView;

RouxColumnView *roux_view_new(void);
void roux_view_free(RouxColumnView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxColumnView, roux_view_free)

/* Checks the column's checksum, and unpacks what is compressed. ROUX_ERROR_DATA if it is damaged.
 */
bool roux_view_open(RouxColumnView *view, const RouxBlock *block, const RouxBlockColumn *column,
                    RouxError **err);
/* These decode one chunk, into buffers with room for a whole one. No code is above `n_codes`. */
void roux_view_codes(const RouxColumnView *view, size_t chunk, uint32_t *codes);
/* For a wide column; a double comes as its bits. Only with gaps is `valid` filled, with 0 or 1, and
 * a gap's word is then that of some value between the column's least and greatest. */
void roux_view_words(const RouxColumnView *view, size_t chunk, int64_t *words, uint8_t *valid);
/* For any layout, slowly. It leaves the rows without a value as they are. */
void roux_view_data(const RouxColumnView *view, size_t chunk, RouxDatum *data);

/* A new array with a field's number in every row, and NULL where it has none. */
RouxDatum *roux_block_field_numbers(const RouxBlock *block, const char *name, RouxError **err);
/* The same from `n` of the field's columns. */
RouxDatum *roux_block_numbers(const RouxBlock *block, const RouxBlockColumn *columns, size_t n,
                              RouxError **err);

#endif
