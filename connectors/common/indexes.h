/* The indexes that a stage request asks for. */
#ifndef ROUX_COMMON_INDEXES_H
#define ROUX_COMMON_INDEXES_H

#include "base/base.h"
#include "roux/connector.h"

/* The index's columns in SQL, as `schema` spells them. `length_limit` follows each text or blob,
 * and may be NULL. Fails on a column that is not there. */
char *roux_index_columns(const RouxIndex *index, const RouxSchema *schema,
                         const RouxDialect *dialect, const char *length_limit, RouxError **err);

/* Fails if the request is for a view with indexes. */
bool roux_check_indexable(const RouxStageRequest *request, RouxError **err);

#endif
