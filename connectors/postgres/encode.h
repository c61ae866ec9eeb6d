/* Batches in the binary format of COPY. */
#ifndef ROUX_POSTGRES_ENCODE_H
#define ROUX_POSTGRES_ENCODE_H

#include "base/base.h"

/* At least as many bytes as roux_pg_encode_rows writes for the batch. */
size_t roux_pg_encoded_size(const RouxBatch *batch);
/* Returns the end of what it wrote. */
char *roux_pg_encode_rows(char *out, const RouxBatch *batch);

#endif
