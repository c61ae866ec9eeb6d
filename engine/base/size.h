/* Numbers of bytes, as options give them. */
#ifndef ROUX_BASE_SIZE_H
#define ROUX_BASE_SIZE_H

#include "base/base.h"

/* A positive number of bytes, or a text such as "500MB" or "2 GiB". */
bool roux_size_from_json(const json_t *json, int64_t *n_bytes, RouxError **err);

#endif
