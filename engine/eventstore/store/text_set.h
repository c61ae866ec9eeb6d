/* Distinct texts, numbered in the order that they came. Zeroed, it is empty. */
#ifndef ROUX_EVENTSTORE_STORE_TEXT_SET_H
#define ROUX_EVENTSTORE_STORE_TEXT_SET_H

#include "base/base.h"

typedef struct {
    uint32_t hash, place; /* the text's number plus one; 0 in an empty slot */
} RouxTextSlot;

typedef struct {
    uint32_t n_texts;
    uint32_t *offsets; /* into `bytes`; one more than there are texts */
    GString *bytes;    /* the texts, end to end */
    RouxTextSlot *slots;
    uint32_t n_slots;
    uint64_t seed;
} RouxTextSet;

/* The text's number, which is `n_texts` if it is new. */
uint32_t roux_text_set_add(RouxTextSet *set, const char *text, size_t length);
void roux_text_set_clear(RouxTextSet *set);

#endif
