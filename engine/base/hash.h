/* Hashes by which content is known again. They are stored, so they never change. */
#ifndef ROUX_BASE_HASH_H
#define ROUX_BASE_HASH_H

#include "base/base.h"

/* A 128-bit content hash, as 32 hex digits. */
char *roux_hash(const void *bytes, size_t length);
/* The same for JSON, whatever the order of its keys. */
char *roux_hash_json(const json_t *json);

#endif
