/* Writing by key: write = "merge" and write = "history". */
#ifndef ROUX_BUILD_MERGE_H
#define ROUX_BUILD_MERGE_H

#include "build/increment.h"

/* What may not happen within the table's transaction. */
bool roux_merge_prepare(RouxIncrement *self, RouxError **err);
/* Leaves in the batch only the rows that were new or changed. */
bool roux_merge(RouxIncrement *self, RouxError **err);

#endif
