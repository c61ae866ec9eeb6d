/* A block in the making, used by one thread. */
#ifndef ROUX_EVENTSTORE_STORE_DRAFT_H
#define ROUX_EVENTSTORE_STORE_DRAFT_H

#include "eventstore/store/block.h"

enum { ROUX_MAX_EVENT_FIELDS = 2000 }; /* in a table */

typedef struct RouxDraft RouxDraft;

RouxDraft *roux_draft_new(void);
void roux_draft_free(RouxDraft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxDraft, roux_draft_free)

/* A field's number, which lasts as long as the draft. The name is UTF-8, without a NUL. */
uint32_t roux_draft_field(RouxDraft *draft, const char *name, size_t length);

typedef struct {
    uint32_t field;
    RouxDatum value; /* of a kind that is stored; not NULL */
} RouxFieldValue;

/* Copies one event, which has a time, and no field twice. The draft must not be full. */
void roux_draft_add(RouxDraft *draft, const RouxFieldValue *values, size_t n);
/* The same a column at a time: roux_draft_extend adds empty rows and gives the first one's number,
 * and roux_draft_put fills them. A field's values of one kind must come in the order of their rows.
 */
size_t roux_draft_extend(RouxDraft *draft, size_t n_rows);
void roux_draft_put(RouxDraft *draft, size_t row, uint32_t field, RouxDatum value);
/* Adds the rows of a block for which `kept` is set. It leaves out the fields in
 * `left_out`, which is NULL-terminated or NULL. */
bool roux_draft_copy(RouxDraft *draft, const RouxBlock *block, const uint8_t *kept,
                     const char *const *left_out, RouxError **err);

size_t roux_draft_rows(const RouxDraft *draft);
/* In rows, or in bytes. */
bool roux_draft_is_full(const RouxDraft *draft);
/* Chooses each column's encodings, and gives the block's bytes. The draft is then empty. */
GBytes *roux_draft_encode(RouxDraft *draft, RouxError **err);

#endif
