/* The idempotency keys of a table's latest batches. They lie in a ring in a file of their own, so
 * that no reader pays for them. The table's state counts them, so a key that was written for a
 * commit that never came is not believed. */
#ifndef ROUX_EVENTSTORE_STORE_KEYS_H
#define ROUX_EVENTSTORE_STORE_KEYS_H

#include "eventstore/store/writer.h"

enum { ROUX_BATCH_KEYS_KEPT = 100000 }; /* at least */

typedef struct RouxBatchKeys RouxBatchKeys;

/* It is good for as long as the writer is open and its commits succeed. */
RouxBatchKeys *roux_batch_keys_open(RouxEventWriter *writer, RouxError **err);
void roux_batch_keys_close(RouxBatchKeys *self);

/* Also among those that are yet to be committed. */
bool roux_batch_keys_find(const RouxBatchKeys *self, const char *key, uint64_t *digest);
void roux_batch_keys_add(RouxBatchKeys *self, const char *key, uint64_t digest);
/* Syncs those that were added. They count once `state` is committed. */
bool roux_batch_keys_save(RouxBatchKeys *self, json_t *state, RouxError **err);

#endif
