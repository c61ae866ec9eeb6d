/* A batch copied into one run of bytes. It is for this program only, not a storage format. */
#ifndef ROUX_BASE_PACKED_H
#define ROUX_BASE_PACKED_H

#include "base/base.h"

/* Overwrites `record`. */
void roux_batch_pack(GString *record, const RouxBatch *batch);
/* The result borrows from `record`, and from `columns`, which has room for the schema's. */
RouxBatch roux_batch_unpack(const GString *record, const RouxSchema *schema, RouxColumn *columns);

/* For a record from another process, which must be aligned as malloc aligns. Whether it is safe to
 * unpack with that many columns, and to read every row. */
bool roux_record_is_sound(const GString *record, size_t n_columns);
/* Whether every value is one that its column's type allows. */
bool roux_batch_is_valid(const RouxBatch *batch);

#endif
