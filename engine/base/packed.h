/* A batch copied into one run of bytes. It is for this process only, not a storage format. */
#ifndef ROUX_BASE_PACKED_H
#define ROUX_BASE_PACKED_H

#include "base/base.h"

/* Overwrites `record`. */
void roux_batch_pack(GString *record, const RouxBatch *batch);
/* The result borrows from `record`, and from `columns`, which has room for the schema's. */
RouxBatch roux_batch_unpack(const GString *record, const RouxSchema *schema, RouxColumn *columns);

#endif
