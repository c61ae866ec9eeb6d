/* Choosing a column's encodings, and writing its buffer. */
#ifndef ROUX_EVENTSTORE_STORE_ENCODE_H
#define ROUX_EVENTSTORE_STORE_ENCODE_H

#include "eventstore/store/block_format.h"
#include "eventstore/store/text_set.h"

/* The values of a column, without its gaps. */
typedef struct {
    RouxDatumKind kind;
    uint32_t n_values, capacity;
    uint16_t *rows;  /* ascending */
    uint64_t *words; /* an integer, a double's bits, or a text's number */
    RouxTextSet texts;
} RouxDraftColumn;

/* Appends the buffer to `block`, and gives all of its entry but the name. Spoils `words`. */
RouxColumnEntry roux_column_encode(RouxDraftColumn *column, size_t n_rows, GString *block);

#endif
