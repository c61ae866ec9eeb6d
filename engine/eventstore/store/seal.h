/* The start of everything that is stored: what it is, its format's version, and a checksum. This
 * much stays the same in every version, so that a newer format is told apart from damage. */
#ifndef ROUX_EVENTSTORE_STORE_SEAL_H
#define ROUX_EVENTSTORE_STORE_SEAL_H

#include "base/base.h"

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "stored structs are copied as they lie in memory");

enum { ROUX_STORE_FORMAT = 1 };

typedef struct {
    uint64_t checksum; /* of the bytes after it, up to `size` */
    char magic[4];
    uint32_t size; /* from the start of the seal */
    uint32_t format;
    uint32_t unused;
} RouxSeal;

/* XXH3, 64 bits. */
uint64_t roux_checksum(const void *bytes, size_t size, uint64_t seed);

/* Fills the seal with which `size` bytes start. */
void roux_seal_write(void *bytes, size_t size, const char *magic);
/* Whether `room` bytes start with an intact seal of that kind, of any version. */
bool roux_seal_read(const void *bytes, size_t room, const char *magic, RouxSeal *seal);
/* ROUX_ERROR_REFUSED for a format that is newer than this program. */
bool roux_seal_check_format(const RouxSeal *seal, RouxError **err);

#endif
