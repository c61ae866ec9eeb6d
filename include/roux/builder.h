/* A builder owns the buffers that a batch borrows. It is used by one thread at a time. */
#ifndef ROUX_BUILDER_H
#define ROUX_BUILDER_H

#include "roux/batch.h"

ROUX_BEGIN_PUBLIC

typedef struct RouxBuilder RouxBuilder;

/* Copies the schema. */
RouxBuilder *roux_builder_new(const RouxSchema *schema);
void roux_builder_free(RouxBuilder *builder);

/* Copies one value for each column, converted to its type. If one does not fit, as 2.5 does not
 * fit an integer, it adds none of them. */
bool roux_builder_add_row(RouxBuilder *builder, const RouxValue *values, RouxError **err);
/* The batch's columns must be of the builder's types. */
void roux_builder_append_batch(RouxBuilder *builder, const RouxBatch *batch);

size_t roux_builder_rows(const RouxBuilder *builder);
/* Whether a streamed batch should end here. It looks at every column. */
bool roux_builder_is_full(const RouxBuilder *builder);
/* The rows so far, valid until the builder next changes. Fails if they ran out of memory, or past
 * 2 GB in one column. */
const RouxBatch *roux_builder_finish(RouxBuilder *builder, RouxError **err);
/* Drops the rows, and keeps the buffers and the columns' types. */
void roux_builder_reset(RouxBuilder *builder);

ROUX_END_PUBLIC

#endif
