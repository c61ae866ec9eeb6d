/* A spool sets batches aside, to be read back once in order. It holds a few megabytes in memory,
 * and the rest in a nameless file in $TMPDIR. */
#ifndef ROUX_BASE_SPOOL_H
#define ROUX_BASE_SPOOL_H

#include <stdio.h>

#include "base/base.h"
#include "base/builder.h"

typedef struct RouxSpool RouxSpool;

/* Copies the schema. A batch's column types may differ from it. */
RouxSpool *roux_spool_new(const RouxSchema *schema);
bool roux_spool_add(RouxSpool *spool, const RouxBatch *batch, RouxError **err);
/* Moves a builder's rows, if it has any, to the spool. */
bool roux_spool_add_built(RouxSpool *spool, RouxBuilder *builder, RouxError **err);
bool roux_spool_add_all(RouxSpool *spool, RouxReader *rows, RouxError **err);
/* The reader is unsettled if some batch's types differed from the schema. */
RouxReader *roux_spool_read_take(RouxSpool *spool);
/* Reads `source` to its end and closes it, then yields the same rows. Passes NULL through. */
RouxReader *roux_spool_all_take(RouxReader *source, RouxError **err);
void roux_spool_free(RouxSpool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxSpool, roux_spool_free)

/* A temporary file that goes when it is closed. NULL, with errno set, if there can be none. */
FILE *roux_nameless_file_open(void);

#endif
