/* The rows of a batch as events. */
#ifndef ROUX_EVENTSTORE_INTAKE_ROWS_H
#define ROUX_EVENTSTORE_INTAKE_ROWS_H

#include "eventstore/intake/packer.h"

/* Packs the rows, or rejects them, as roux_intake_add_rows says. Rows that are not traced are
 * numbered on from `n_before`. */
void roux_pack_rows(RouxPacker *packer, const RouxBatch *batch, const bool *wanted, bool is_traced,
                    int64_t n_before);

#endif
